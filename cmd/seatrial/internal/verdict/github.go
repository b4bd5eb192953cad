package verdict

import (
	"bufio"
	"io"

	"github.com/seatrial/seatrial/internal/output"
)

// writeGitHub writes the workflow commands that annotate the lines of a pull request. GitHub shows
// ten annotations of each kind. Of the others only the message is left, in the log, so each message
// repeats its file, line and rule.
func (v *Verdict) writeGitHub(w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	annotate := func(kind, file string, line int, title, message string) {
		output.Annotate(out, kind, file, line, title, message+" ["+title+"]")
	}
	for _, f := range v.errorsFirst() {
		message := f.Message
		if f.File != "" {
			message += " (" + place(f.File, f.Line) + ")"
		}
		annotate(string(f.Severity), f.File, f.Line, f.Rule, message)
	}
	for _, n := range v.notes() {
		annotate("notice", "", 0, n.id, n.text)
	}
	verbatim := func(text string) string { return text }
	for _, r := range v.reasons() {
		message := v.sentence(r, verbatim, verbatim)
		if machines := r.machines(verbatim); machines != "" {
			message += ": " + machines
		}
		annotate("notice", r.File, r.Line, "change", message)
	}
	return out.Flush()
}
