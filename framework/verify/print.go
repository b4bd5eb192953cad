package verify

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/plural"
)

// Print writes the result in one of the formats "text", "json", "junit" and "github", as seatrial verify does.
// The last gives a workflow's annotations, if it goes to standard output. Each finding is placed at the call of Print.
func (r Result) Print(w io.Writer, format string) error {
	_, file, line, _ := runtime.Caller(1)
	if root := os.Getenv("GITHUB_WORKSPACE"); root != "" { // GitHub knows a file by its path in the repository
		file = strings.TrimPrefix(file, filepath.Clean(root)+"/")
	}
	return r.PrintAt(w, format, func(Finding) (string, int) { return file, line })
}

// PrintAt is [Result.Print] with a function that gives the file and line of each finding. The file may be empty.
func (r Result) PrintAt(w io.Writer, format string, place func(Finding) (file string, line int)) error {
	write, known := formats[format]
	if !known {
		return fmt.Errorf("there is no output format %q; use text, json, junit or github", format)
	}
	p := printout{Result: r}
	for _, f := range r.Findings {
		file, line := place(f)
		p.findings = append(p.findings, placed{f, file, line})
	}
	for _, f := range r.Known {
		file, line := place(f)
		p.known = append(p.known, placed{f, file, line})
	}
	var out bytes.Buffer
	if err := write(p, &out); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

var formats = map[string]func(printout, *bytes.Buffer) error{
	"text": printout.text, "json": printout.json, "junit": printout.junit, "github": printout.github,
}

// printout is a Result whose findings have their places.
type printout struct {
	Result
	findings, known []placed
}

type placed struct {
	Finding
	file string
	line int
}

// body is the whole report of a finding, less the name of its check, which every format gives apart.
func (f placed) body() string { return strings.TrimPrefix(f.Message, f.Check+": ") }

// lines has a first line like that of a compiler's error, and the rest of the report below it.
func (f placed) lines() string {
	first, rest, _ := strings.Cut(f.body(), "\n")
	return strings.TrimRight(fmt.Sprintf("%s [%s %s]\n%s", first, f.Check, f.ID, rest), "\n")
}

// excused is the one line of a finding that [Known] has let pass.
func (f placed) excused() string {
	return fmt.Sprintf("%s: %s [%s %s]", headline(f.body()), f.Reason, f.Check, f.ID)
}

// doubts returns what has kept the checks from telling. One that is not of a single check has no name.
func (p printout) doubts() (doubts []Outcome) {
	for _, o := range p.Checks {
		if o.Verdict == Inconclusive || o.Verdict == Failed && o.Reason != "" {
			doubts = append(doubts, o)
		}
	}
	for _, err := range joined(p.Err) {
		if !slices.ContainsFunc(doubts, func(o Outcome) bool { return o.Reason != "" && strings.HasSuffix(err.Error(), o.Reason) }) {
			doubts = append(doubts, Outcome{Verdict: Inconclusive, Reason: err.Error()})
		}
	}
	return doubts
}

func doubtText(o Outcome) string {
	if o.Name == "" {
		return o.Reason
	}
	return o.Name + " could not tell: " + o.Reason
}

// total is the last line of a report.
func (p printout) total() string {
	total := plural.Of(len(p.findings), "finding")
	if len(p.known) > 0 {
		total += fmt.Sprintf(" and %d known", len(p.known))
	}
	if len(p.doubts()) > 0 {
		total += ", but not every check could tell"
	}
	return total
}

func headline(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}
