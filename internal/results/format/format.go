// Package format writes a merged report as JUnit, JSON, Markdown and HTML.
package format

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/results"
)

func writeJSON(w io.Writer, report *results.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func verdict(report *results.Report) string {
	switch {
	case report.Status == results.Pass:
		return "Passed"
	case report.FailedJobs() > 0:
		return "Failed"
	}
	return "Failed, as no case ran"
}

func totals(report *results.Report) string {
	text := counts(report.Counts) + " in " + plural.Of(len(report.Jobs), "job")
	if failed := report.FailedJobs(); failed > 0 {
		text += fmt.Sprintf(", of which %d failed", failed)
	}
	if report.Flaky > 0 {
		text += "; " + plural.Of(report.Flaky, "flaky case")
	}
	return text
}

func counts(c results.Counts) string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", c.Passed, c.Failed, c.Skipped)
}

func share(t results.Tally) string {
	if t.Passed == 0 {
		return "(no case with it passed)"
	}
	return "(" + plural.Of(t.Passed, "case") + " with it passed)"
}

func title(suite results.Suite) string { return suite.Test + " / " + suite.Matrix }

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d >= time.Minute {
		return d.Round(time.Second).String()
	}
	return d.Round(10 * time.Millisecond).String()
}

// failures lists the cases that ran and failed. Those that never ran are told of by their job.
func failures(suite results.Suite) []results.Case {
	return casesOf(suite, func(c results.Case) bool { return c.Status == results.Fail && !c.NotRun })
}

// retried lists the flaky cases that are not among the failures.
func retried(suite results.Suite) []results.Case {
	return casesOf(suite, func(c results.Case) bool { return c.Flaky && c.Status != results.Fail })
}

func casesOf(suite results.Suite, member func(results.Case) bool) []results.Case {
	var cases []results.Case
	for _, c := range suite.Cases {
		if member(c) {
			cases = append(cases, c)
		}
	}
	return cases
}

// explanation is the text of a case that failed on any attempt.
func explanation(c results.Case) string {
	switch {
	case !c.Flaky:
		return c.Message
	case c.Status == results.Fail:
		return "This case is flaky: it failed in one run and passed in another.\n" + c.Message
	}
	return "This case is flaky: it failed, and then did not on a retry.\n" + c.Message
}

// group is the cases that did not run for one reason.
type group struct {
	Reason string
	Cases  []results.Case
}

func groups(suite results.Suite, member func(results.Case) bool) []*group {
	var all []*group
	byReason := map[string]*group{}
	for _, c := range casesOf(suite, member) {
		if byReason[c.Message] == nil {
			byReason[c.Message] = &group{Reason: c.Message}
			all = append(all, byReason[c.Message])
		}
		byReason[c.Message].Cases = append(byReason[c.Message].Cases, c)
	}
	return all
}

func skips(suite results.Suite) []*group {
	return groups(suite, func(c results.Case) bool { return c.Status == results.Skip && !c.Flaky })
}
