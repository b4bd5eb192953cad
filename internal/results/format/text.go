package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/results"
)

// These bound the text for a terminal: each of its lists, the failed cases that are quoted, and the lines of each.
const (
	maxListed      = 30
	maxQuoted      = 5
	maxQuotedLines = 15
)

// Text is a few lines for a terminal: the notes, the flaky and the failed cases, the failed jobs,
// what the failures share, what has changed, and the totals.
func Text(report *results.Report) string {
	var notes, flaky, jobs, suspects []string
	for _, note := range report.Notes {
		notes = append(notes, shorten(note))
	}
	for _, job := range report.Jobs {
		if job.Status != results.Fail {
			continue
		}
		var problems []string
		for _, problem := range job.Problems {
			problems = append(problems, shorten(problem))
		}
		jobs = append(jobs, indented(fmt.Sprintf("FAIL %s: %s", job.Name, counts(job.Counts)), some(problems)))
	}
	for _, suite := range report.Suites {
		for _, c := range casesOf(suite, func(c results.Case) bool { return c.Flaky || c.Is(results.Flaky) }) {
			flaky = append(flaky, "FLAKY "+caseLine(suite, c))
		}
		for _, t := range suite.Suspects {
			suspects = append(suspects, fmt.Sprintf("%s: all %d cases that ran and failed have %s=%s %s", title(suite), t.Failed, t.Axis, t.Value, share(t)))
		}
	}
	lines := slices.Concat(some(notes), some(flaky), some(failedLines(report)), some(jobs), some(suspects),
		changedLines(report), []string{verdict(report) + ": " + totals(report)})
	return output.Lines(strings.Join(lines, "\n")) + "\n"
}

// failedLines puts the newly failing cases first, and quotes the start of the first few messages.
func failedLines(report *results.Report) []string {
	var fresh, others []changedCase
	for _, suite := range report.Suites {
		for _, c := range failures(suite) {
			if c.Is(results.NewlyFailing) {
				fresh = append(fresh, changedCase{Suite: suite, Case: c})
			} else {
				others = append(others, changedCase{Suite: suite, Case: c})
			}
		}
	}
	var lines []string
	for i, c := range append(fresh, others...) {
		var quoted []string
		if i < maxQuoted {
			if quoted = strings.Split(shorten(c.Message), "\n"); len(quoted) > maxQuotedLines {
				quoted = append(quoted[:maxQuotedLines], "… (the rest is in "+PageFile+")")
			}
		}
		lines = append(lines, indented("FAILED "+caseLine(c.Suite, c.Case)+marked(c.Case), quoted))
	}
	return lines
}

func changedLines(report *results.Report) []string {
	if !report.Compared {
		return nil
	}
	var all []string
	groups := changes(report)
	for _, group := range groups {
		var lines []string
		for _, c := range group.Cases {
			switch group.Change {
			case results.Mended:
				lines = append(lines, "MENDED "+caseLine(c.Suite, c.Case))
			case results.Slower:
				lines = append(lines, "SLOWER "+caseLine(c.Suite, c.Case)+" ("+c.Detail+")")
			}
		}
		all = append(all, some(lines)...)
	}
	return append(all, since(groups))
}

func caseLine(suite results.Suite, c results.Case) string {
	return fmt.Sprintf("%s: %s / %s", c.Job, title(suite), c.Name)
}

func indented(heading string, lines []string) string {
	return strings.ReplaceAll(strings.Join(append([]string{heading}, lines...), "\n"), "\n", "\n    ")
}

func some(lines []string) []string {
	if more := len(lines) - maxListed; more > 0 {
		return append(lines[:maxListed], fmt.Sprintf("… and %d more in %s", more, PageFile))
	}
	return lines
}
