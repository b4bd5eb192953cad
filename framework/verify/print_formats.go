package verify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/seatrial/seatrial/internal/output"
)

func (p printout) text(out *bytes.Buffer) error {
	var b strings.Builder
	entry := func(f placed, severity, text string) {
		if f.file != "" {
			fmt.Fprintf(&b, "%s:%d: ", output.Line(f.file), f.line)
		}
		indent := severity + ": "
		for line := range strings.Lines(text) {
			fmt.Fprintln(&b, strings.TrimRight(indent+line, " \n"))
			indent = "  "
		}
		fmt.Fprintln(&b)
	}
	for _, f := range p.findings {
		entry(f, "error", f.lines())
	}
	for _, f := range p.known {
		entry(f, "known", f.excused())
	}
	if len(p.Checks) > 0 {
		table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "CHECK\tRESULT")
		for _, o := range p.Checks {
			result := string(o.Verdict)
			if o.Verdict == Skipped {
				result += ": " + output.Line(headline(o.Reason))
			}
			fmt.Fprintf(table, "%s\t%s\n", o.Name, result)
		}
		_ = table.Flush() // a Builder never fails
		fmt.Fprintln(&b)
	}
	for _, o := range p.doubts() {
		fmt.Fprintln(&b, headline(doubtText(o)))
	}
	_, err := fmt.Fprintln(out, output.Lines(b.String()+p.total()))
	return err
}

// jsonFinding begins with the members of a finding of seatrial check.
type jsonFinding struct {
	Rule        string   `json:"rule"`
	Severity    string   `json:"severity"`
	File        string   `json:"file"`
	Line        int      `json:"line"`
	Message     string   `json:"message"`
	ID          string   `json:"id"`
	Object      string   `json:"object"`
	Replay      string   `json:"replay"`
	Command     string   `json:"command"`
	Write       string   `json:"write"`
	Differences []string `json:"differences"`
	Seen        int      `json:"seen"`
	Runs        int      `json:"runs"`
	Also        []string `json:"also"`
	Reason      string   `json:"reason,omitempty"`
}

type jsonOutcome struct {
	Name    string  `json:"name"`
	Result  Verdict `json:"result"`
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds"`
}

func (p printout) json(out *bytes.Buffer) error {
	list := func(findings []placed, severity string) []jsonFinding {
		all := []jsonFinding{}
		for _, f := range findings {
			all = append(all, jsonFinding{
				Rule: f.Check, Severity: severity, File: f.file, Line: f.line, Message: f.body(), ID: f.ID, Object: f.Object,
				Replay: f.Replay, Command: f.Command, Write: f.Write, Differences: append([]string{}, f.Differences...),
				Seen: f.Seen, Runs: f.Runs, Also: append([]string{}, f.Also...), Reason: f.Reason,
			})
		}
		return all
	}
	report := struct {
		Findings []jsonFinding `json:"findings"`
		Known    []jsonFinding `json:"known"`
		Error    string        `json:"error,omitempty"`
		Checks   []jsonOutcome `json:"checks"`
	}{Findings: list(p.findings, "error"), Known: list(p.known, "warning"), Checks: []jsonOutcome{}}
	if p.Err != nil {
		report.Error = p.Err.Error()
	}
	for _, o := range p.Checks {
		report.Checks = append(report.Checks, jsonOutcome{o.Name, o.Verdict, o.Reason, float64(o.Took.Milliseconds()) / 1000})
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// junit has a case for each finding, and one for each check that those do not stand for.
func (p printout) junit(out *bytes.Buffer) error {
	const suite = "seatrial verify"
	var cases []output.Case
	var total output.Seconds
	message := func(text string) *output.Message { return output.NewMessage(output.Lines(text)) }
	caseOf := func(f placed) output.Case {
		return output.Case{Name: f.ID, Class: f.Check, File: f.file, Line: f.line}
	}
	for _, o := range p.Checks {
		c := output.Case{Name: o.Name, Class: o.Name, Time: output.Seconds(o.Took.Seconds())}
		switch total += c.Time; {
		case o.Verdict == Skipped:
			c.Skipped = message(o.Reason)
		case o.Verdict == Inconclusive || o.Reason != "":
			c.Error = message(o.Reason)
		case o.Verdict != Failed:
		case slices.ContainsFunc(p.findings, func(f placed) bool { return f.Check == o.Name }):
			continue
		default:
			c.Failure = message("It shows the same as a finding of another check.")
		}
		cases = append(cases, c)
	}
	for _, f := range p.findings {
		c := caseOf(f)
		c.Failure = message(f.lines())
		cases = append(cases, c)
	}
	for _, f := range p.known {
		c := caseOf(f)
		c.Skipped = message("known: " + f.Reason + "\n\n" + f.lines())
		cases = append(cases, c)
	}
	for _, o := range p.doubts() {
		if o.Name == "" {
			cases = append(cases, output.Case{Name: "the run as a whole", Class: suite, Error: message(o.Reason)})
		}
	}
	var document output.JUnit
	document.Add(suite, total, cases)
	return document.Write(out)
}

// github repeats the place in the message, as the log shows nothing else of an annotation.
func (p printout) github(out *bytes.Buffer) error {
	annotate := func(kind string, f placed, text string) {
		if f.file != "" {
			text = fmt.Sprintf("%s:%d: %s", f.file, f.line, text)
		}
		output.Annotate(out, kind, f.file, f.line, f.Check, text)
	}
	for _, f := range p.findings {
		annotate("error", f, f.lines())
	}
	for _, o := range p.doubts() {
		output.Annotate(out, "error", "", 0, cmp.Or(o.Name, "seatrial"), doubtText(o))
	}
	for _, f := range p.known {
		annotate("notice", f, "known: "+f.excused())
	}
	_, err := fmt.Fprintln(out, p.total())
	return err
}
