// Package report lays out what a person reads when a trial fails. A report names what failed, each field that
// differs with the filler that set it, and why the wait ended, in that order and without secrets.
//
// A [Failure] keeps these parts apart until it is printed, so that the engine can add the state of the trial
// and redact each part, and so that two failures can be compared while shrinking.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// Miss says how the state differs from what was waited for.
type Miss struct {
	// Summary completes a sentence about the thing waited for: "does not exist".
	Summary    string
	Mismatches []diff.Mismatch
	// Details are further lines, such as the message of a matcher that lists no mismatches.
	Details []string
}

// Section is a list of facts under a title. An empty one is not shown.
type Section struct {
	Title string
	Lines []string
}

// Failure is an error with its circumstances.
type Failure struct {
	// What failed, such as `StatefulSet "db"`, and how. Both are empty for a failure that Cause describes alone.
	What string
	Miss Miss
	// Cause is why the wait ended.
	Cause error
	// Origins holds, by the path of a mismatch, lines on the fillers that have to do with it.
	Origins  map[string][]string
	Sections []Section
	// Explained is set once the circumstances have been added and the secrets taken out.
	Explained bool
}

func (f *Failure) Unwrap() error { return f.Cause }

func (f *Failure) Error() string {
	var b strings.Builder
	line := func(depth int, text string) {
		indent := strings.Repeat("  ", depth)
		b.WriteString(indent + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+indent) + "\n")
	}
	if f.What != "" {
		line(0, f.What+" "+f.Miss.Summary)
	}
	for _, m := range f.Miss.Mismatches {
		line(1, m.String())
		for _, origin := range f.Origins[m.Path] {
			line(2, origin)
		}
	}
	for _, detail := range f.Miss.Details {
		line(1, detail)
	}
	if f.Cause != nil && f.What != "" {
		line(0, "Stopped waiting: "+f.Cause.Error())
	} else if f.Cause != nil {
		line(0, f.Cause.Error())
	}
	for _, section := range f.Sections {
		if len(section.Lines) > 0 {
			line(0, "\n"+section.Title+":")
		}
		for _, text := range section.Lines {
			line(1, text)
		}
	}
	return strings.TrimRight(b.String(), "\n")
}

// Redact takes the secrets out of every part but the names: what failed, and the paths of the mismatches.
func (f *Failure) Redact(r *redact.Redactor) {
	all := func(lines []string) []string {
		out := make([]string, len(lines))
		for i, line := range lines {
			out[i] = r.Text(line)
		}
		return out
	}
	f.KeepNames(r)
	f.Miss.Mismatches = slices.Clone(f.Miss.Mismatches)
	for i, m := range f.Miss.Mismatches {
		f.Miss.Mismatches[i] = diff.Mismatch{Path: m.Path, Want: r.Text(m.Want), Got: r.Text(m.Got), Note: r.Text(m.Note)}
	}
	f.Miss.Summary, f.Miss.Details, f.Cause = r.Text(f.Miss.Summary), all(f.Miss.Details), r.Error(f.Cause)
	for path, lines := range f.Origins {
		f.Origins[path] = all(lines)
	}
	for i, section := range f.Sections {
		f.Sections[i].Lines = all(section.Lines)
	}
}

// KeepNames has the redactor leave readable what failed, and the paths of the mismatches.
func (f *Failure) KeepNames(r *redact.Redactor) {
	r.Keep(namesIn(f.What)...)
	for _, m := range f.Miss.Mismatches {
		r.Keep(namesIn(m.Path)...)
	}
}

func namesIn(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return strings.ContainsRune(`[]" :`, c) })
}

// Signature is what two failures share when they are the same one: not the circumstances.
func (f *Failure) Signature() string {
	if f.What == "" {
		return fmt.Sprint(f.Cause)
	}
	return fmt.Sprint(f.What, f.Miss.Summary, f.Miss.Mismatches)
}

// Last returns the last n lines, after one that says how many came before them.
func Last(n int, lines []string) []string {
	if len(lines) <= n {
		return lines
	}
	return append([]string{fmt.Sprintf("(%d earlier)", len(lines)-n)}, lines[len(lines)-n:]...)
}

// First returns the first n lines, and one that says how many more there are.
func First(n int, lines []string) []string {
	if len(lines) <= n {
		return lines
	}
	return append(lines[:n:n], fmt.Sprintf("(%d more)", len(lines)-n))
}

// GomegaString keeps Gomega from printing the fields below the error's text.
func (f *Failure) GomegaString() string { return "as above" }
