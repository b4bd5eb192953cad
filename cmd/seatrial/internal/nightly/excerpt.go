package nightly

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// An excerpt is the last lastLines lines. In a crash the cause is at the start, and the rest is the stacks of other
	// goroutines. So it then goes on for crashLines lines, and adds only the last afterCrash, in case the tests went on.
	lastLines, crashLines, afterCrash = 60, 30, 10
	maxLineBytes                      = 2000
)

var (
	crash = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: )`)
	// framing is what go test says around the tests' own output.
	framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME|ATTR) .*|\s*--- (PASS|FAIL|SKIP): .* \([\d.]+s\)|PASS|FAIL|FAIL\t.*)$`)
)

// excerpt keeps the part of an output that is most likely to say why it failed. Its memory is bounded.
type excerpt struct {
	lines, after []string
	cut          bool
	sinceCrash   int
}

func (e *excerpt) add(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line[:min(len(line), maxLineBytes)], "\n")
		if framing.MatchString(line) {
			continue
		}
		if e.sinceCrash > 0 || crash.MatchString(line) {
			e.sinceCrash++
		}
		if line = strings.Clone(line); e.sinceCrash > crashLines {
			e.after = append(e.after[max(0, len(e.after)+1-afterCrash):], line)
		} else if e.lines = append(e.lines, line); len(e.lines) > lastLines {
			e.lines, e.cut = e.lines[1:], true
		}
	}
}

func (e *excerpt) String() string {
	const more = "… (the job's output has more)"
	lines := e.lines
	if e.cut {
		lines = append([]string{more}, lines...)
	}
	if e.sinceCrash > crashLines+afterCrash {
		lines = append(slices.Clip(lines), more)
	}
	return strings.ToValidUTF8(strings.Trim(strings.Join(slices.Concat(lines, e.after), "\n"), "\n"), "\uFFFD")
}
