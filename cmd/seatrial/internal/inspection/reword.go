package inspection

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/internal/output"
)

// The framework's advice names Go options. These are the flags that stand for them.
var (
	flags = strings.NewReplacer(
		"verify.Ignoring", "--ignore", "verify.WithoutRollback", "--no-rollback", "process.Quiet", "--quiet-period",
		"verify.Known", "--known", "verify.UpgradingFrom", "--upgrade-from", "take the line out", "take the flag out",
		"add its CRD with framework.WithCRDPaths", "add its CRD with --install",
		"it is named among those to skip", "--skip names it", "it is not named among those to run", "--check does not name it",
		"the subject has had no Update", "there is only one step", "run only the test that printed it", "run the command that came with it",
	)
	known  = regexp.MustCompile(`verify\.Known\(("(?:[^"\\]|\\.)*")(?:, "(?:[^"\\]|\\.)*")?\)`)
	goOnly = regexp.MustCompile(` \(if the test means it to[^)]*\)|; process\.NeedsSandbox skips a trial that has none|\n *in Go: .*`)
)

// Reword fits a report of the framework to the command line.
func Reword(text string) string {
	return flags.Replace(known.ReplaceAllString(goOnly.ReplaceAllString(text, ""), "--known $1"))
}

// RewordError is [Reword] for each of the errors that err joins.
func RewordError(err error) error {
	switch err := err.(type) { //nolint:errorlint // a wrapper is reworded as a whole
	case nil:
		return nil
	case interface{ Unwrap() []error }:
		var parts []error
		for _, part := range err.Unwrap() {
			parts = append(parts, RewordError(part))
		}
		return errors.Join(parts...)
	}
	return errors.New(Reword(err.Error()))
}

func reword(r *verify.Result) {
	r.Err = RewordError(r.Err)
	for i, o := range r.Checks {
		r.Checks[i].Reason = Reword(o.Reason)
	}
	for _, findings := range [][]verify.Finding{r.Findings, r.Known} {
		for i, f := range findings {
			report := strings.TrimSuffix(f.Message, f.Command) // which is the user's own text
			findings[i].Message = Reword(report) + f.Message[len(report):]
		}
	}
}

// Rewording is a writer for progress. It applies [Reword] to each write, and keeps an operator's text from steering the terminal.
type Rewording struct{ To io.Writer }

func (w Rewording) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.To, output.Lines(Reword(string(p))))
	return len(p), err
}
