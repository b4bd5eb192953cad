package nightly

import (
	"regexp"
	"strings"
)

const (
	// An excerpt is the last lastLines lines, unless the process crashes. Then it goes on for crashLines lines,
	// because the cause is at the start of a crash, and the rest is the stacks of other goroutines.
	lastLines, crashLines = 60, 30
	maxLineBytes          = 2000
)

var (
	crash = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: )`)
	// framing is what go test says around the tests' own output.
	framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME|ATTR) .*|\s*--- (PASS|FAIL|SKIP): .* \([\d.]+s\)|PASS|FAIL|FAIL\t.*)$`)
)

// excerpt keeps the part of an output that is most likely to say why it failed. Its memory is bounded.
type excerpt struct {
	lines      []string
	open       string // a line without its end
	cut        bool
	sinceCrash int
}

func (e *excerpt) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		text, ended := strings.CutSuffix(line, "\n")
		e.open += text[:min(len(text), maxLineBytes-len(e.open))]
		if ended {
			e.add(e.open)
			e.open = ""
		}
	}
	return len(p), nil
}

func (e *excerpt) add(line string) {
	switch {
	case framing.MatchString(line):
		return
	case e.sinceCrash > 0 || crash.MatchString(line):
		if e.sinceCrash++; e.sinceCrash > crashLines {
			return
		}
	}
	if e.lines = append(e.lines, line); len(e.lines) > lastLines {
		e.lines, e.cut = e.lines[1:], true
	}
}

func (e *excerpt) String() string {
	text := strings.Trim(strings.Join(e.lines, "\n")+"\n"+e.open, "\n")
	if e.cut {
		text = "… (the start is in the job's output)\n" + text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
