package verdict

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub writes the workflow commands that annotate the lines of a pull request. GitHub shows
// ten annotations of each kind. Of the others only the message is left, in the log, so each message
// repeats its file, line and rule.
func (v *Verdict) writeGitHub(w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for _, f := range v.errorsFirst() {
		message := f.Message
		if f.File != "" {
			message += " (" + place(f.File, f.Line) + ")"
		}
		annotate(out, string(f.Severity), f.File, f.Line, f.Rule, message)
	}
	for _, n := range v.notes() {
		annotate(out, "notice", "", 0, n.id, n.text)
	}
	verbatim := func(text string) string { return text }
	for _, r := range v.reasons() {
		message := v.sentence(r, verbatim, verbatim)
		if machines := r.machines(verbatim); machines != "" {
			message += ": " + machines
		}
		annotate(out, "notice", r.File, r.Line, "change", message)
	}
	return out.Flush()
}

func annotate(out io.Writer, kind, file string, line int, title, message string) {
	where := ""
	if file != "" && file != "-" {
		where = "file=" + printable(commandProperty.Replace(strings.TrimPrefix(file, "./"))) + ","
		if line > 0 {
			where += fmt.Sprintf("line=%d,", line)
		}
	}
	fmt.Fprintf(out, "::%s %stitle=%s::%s\n", kind, where, commandProperty.Replace(title), printable(commandData.Replace(message+" ["+title+"]")))
}
