package format

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/results"
)

// GitHub drops a job summary of more than 1 MiB. The page has all that is cut here.
const (
	maxSummaryBytes = 900 << 10
	maxFailures     = 30
	maxTextRunes    = 4000
)

var marks = map[results.Status]string{results.Pass: "✅", results.Fail: "❌", results.Skip: "⏭️"}

// markdown takes whole blocks while there is room for them.
type markdown struct {
	strings.Builder
	cut bool
}

func (m *markdown) printf(format string, args ...any) {
	block := fmt.Sprintf(format, args...)
	if m.cut = m.cut || m.Len()+len(block) > maxSummaryBytes; !m.cut {
		m.WriteString(block)
	}
}

func writeMarkdown(w io.Writer, report *results.Report) error {
	var m markdown
	m.printf("## %s %s\n\n%s.\n\n", marks[report.Status], verdict(report), totals(report))
	if report.Compared {
		m.changes(changes(report))
	}
	if len(report.Notes) > 0 {
		m.printf("%s\n", fence(shorten(strings.Join(report.Notes, "\n"))))
	}
	for _, suite := range report.Suites {
		for _, t := range suite.Suspects {
			m.printf("> In %s, all %d cases that ran and failed have **%s** %s.\n\n", code(title(suite)), t.Failed, code(t.Axis+"="+t.Value), share(t))
		}
	}
	m.printf("| Job | Result | Passed | Failed | Skipped | Time in cases |\n|---|---|--:|--:|--:|--:|\n")
	for _, job := range report.Jobs {
		m.printf("| %s | %s %s | %d | %d | %d | %s |\n",
			cell(job.Name), marks[job.Status], job.Status, job.Passed, job.Failed, job.Skipped, duration(job.Seconds))
	}
	for _, job := range report.Jobs {
		if len(job.Problems) > 0 {
			m.printf("\n### ❌ Job %s\n\n%s", code(job.Name), fence(shorten(strings.Join(job.Problems, "\n"))))
		}
	}
	for _, suite := range report.Suites {
		m.suite(suite)
	}
	if m.cut {
		m.WriteString("\nThe rest is in " + PageFile + ".\n")
	}
	_, err := io.WriteString(w, m.String())
	return err
}

func (m *markdown) changes(groups []changeGroup) {
	m.printf("%s\n\n", since(groups))
	if len(groups) == 0 {
		return
	}
	m.printf("| Change | Case | Job | Latest runs |\n|---|---|---|---|\n")
	for _, group := range groups {
		for _, c := range group.Cases[:min(len(group.Cases), maxFailures)] {
			var runs string
			for _, state := range trail(c.Case) {
				runs += mark(state)
			}
			m.printf("| %s | %s | %s | %s |\n", group.Name, cell(title(c.Suite)+" / "+c.Name), cell(c.Job), strings.TrimSpace(runs+" "+c.Detail))
		}
		if n := len(group.Cases) - maxFailures; n > 0 {
			m.printf("| %s | %d more in %s | | |\n", group.Name, n, PageFile)
		}
	}
	m.printf("\n")
}

func (m *markdown) suite(suite results.Suite) {
	m.printf("\n### %s\n\n| Axis | Value | Passed | Failed | Skipped |\n|---|---|--:|--:|--:|\n", code(title(suite)))
	for _, axis := range suite.Tallies() {
		for _, t := range axis {
			m.printf("| %s | %s | %d | %d | %d |\n", cell(t.Axis), cell(t.Value), t.Passed, t.Failed, t.Skipped)
		}
	}
	m.cases("❌", "more failure", failures(suite))
	m.cases("⚠️", "more flaky case", retried(suite))
	for _, skip := range skips(suite) {
		m.printf("\n⏭️ %s skipped:\n\n%s", plural.Of(len(skip.Cases), "case"), fence(shorten(skip.Reason)))
	}
}

func (m *markdown) cases(mark, more string, cases []results.Case) {
	for _, c := range cases[:min(len(cases), maxFailures)] {
		m.printf("\n#### %s %s in %s%s\n\n%s\n%s", mark, code(c.Name), code(c.Job), marked(c), fence(shorten(explanation(c))), fence(c.Rerun))
	}
	if n := len(cases) - maxFailures; n > 0 {
		m.printf("\n%s has %s.\n", PageFile, plural.Of(n, more))
	}
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxTextRunes {
		return string(runes[:maxTextRunes]) + "\n… (the rest is in " + PageFile + ")"
	}
	return text
}

var backticks = regexp.MustCompile("`+")

// delimiter is a run of backticks that text does not hold, so that nothing in it is read as markup.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func fence(text string) string {
	d := delimiter(text, 3)
	return d + "\n" + text + "\n" + d + "\n"
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func code(text string) string {
	d := delimiter(text, 1)
	if text = oneLine.Replace(text); len(d) > 1 || text == "" {
		text = " " + text + " "
	}
	return d + text + d
}

// cell is code in a table, where a bar ends the cell even inside backticks.
func cell(text string) string { return strings.ReplaceAll(code(text), "|", `\|`) }
