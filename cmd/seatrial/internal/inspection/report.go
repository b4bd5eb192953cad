package inspection

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/plural"
)

// Report is what seatrial verify prints.
type Report struct {
	Findings []Finding `json:"findings"`
	Checks   []Outcome `json:"checks"`
}

// Finding has the members of a finding of seatrial check, with the name of the check for the rule.
type Finding struct {
	finding.Finding
	ID     string `json:"id"`
	Object string `json:"object"`
	Replay string `json:"replay"`
}

// Outcome is how one check has ended.
type Outcome struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Reason says why the check was skipped, or what has kept it from telling.
	Reason string `json:"reason,omitempty"`
}

// Result is one word for an Outcome.
type Result string

// The results.
const (
	Passed       Result = "passed"
	Failed       Result = "failed"
	Skipped      Result = "skipped"
	Inconclusive Result = "inconclusive"
)

// Doubt returns why a report without findings is no pass, or nil if it is one. only are the checks that were asked for.
func (r *Report) Doubt(only []string) error {
	var errs []error
	proved := slices.Contains(only, converges)
	for _, c := range r.Checks {
		if c.Result != Skipped && c.Reason != "" || c.Name == converges && c.Result == Skipped {
			errs = append(errs, fmt.Errorf("%s could not tell: %s", c.Name, c.Reason))
		}
		proved = proved || c.Name != converges && c.Result != Skipped
	}
	if !proved && len(errs) == 0 && len(r.Findings) == 0 {
		return errors.New("every check that was asked for has been skipped")
	}
	return errors.Join(errs...)
}

// Formats are the ways to write a report, by name.
var Formats = map[string]func(*Report, io.Writer) error{"text": writeText, "json": writeJSON}

func writeJSON(r *Report, w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(Report{Findings: append([]Finding{}, r.Findings...), Checks: r.Checks})
}

func writeText(r *Report, w io.Writer) error {
	var out strings.Builder
	for _, f := range r.Findings {
		first, rest, _ := strings.Cut(f.Message, "\n")
		fmt.Fprintf(&out, "%s:%d: %s: %s [%s %s]\n", f.File, f.Line, f.Severity, first, f.Rule, f.ID)
		for line := range strings.Lines(rest) {
			fmt.Fprintln(&out, strings.TrimRight("  "+line, " \n"))
		}
		fmt.Fprintln(&out)
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CHECK\tRESULT")
	for _, c := range r.Checks {
		result := string(c.Result)
		if c.Result == Skipped {
			reason, _, _ := strings.Cut(c.Reason, "\n")
			result += ": " + reason
		}
		fmt.Fprintf(table, "%s\t%s\n", c.Name, result)
	}
	_ = table.Flush() // a Builder never fails
	total := plural.Of(len(r.Findings), "finding")
	if slices.ContainsFunc(r.Checks, func(c Outcome) bool { return c.Result == Inconclusive }) {
		total += ", but not every check could tell"
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", &out, total)
	return err
}
