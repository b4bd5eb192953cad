package format

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time  string      `xml:"time,attr"`
	Cases []junitCase `xml:"testcase"`
	Notes string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	// Flaky is Maven Surefire's element for a failed attempt of a test that did not fail in the end.
	Flaky *junitMessage `xml:"flakyFailure"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test suite for each job. What fails the run and is no case becomes a
// failed test too, as the readers of JUnit see nothing else.
func writeJUnit(w io.Writer, report *results.Report) error {
	var root junitSuites
	byJob := map[results.Place][]junitCase{}
	for _, suite := range report.Suites {
		for _, c := range suite.Cases {
			byJob[c.Place] = append(byJob[c.Place], newJUnitCase(suite, c))
		}
	}
	for _, job := range report.Jobs {
		cases := byJob[job.Place]
		if len(job.Problems) > 0 {
			cases = append(cases, junitProblem(job.Name, strings.Join(job.Problems, "\n")))
		}
		root.add(job.Name, job.Seconds, cases)
	}
	if report.Status == results.Fail && root.Failures == 0 {
		root.add("seatrial", 0, []junitCase{junitProblem("seatrial", "No case ran.")})
	}
	if len(root.Suites) > 0 {
		root.Suites[0].Notes = strings.Join(report.Notes, "\n")
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	return encoder.Encode(root)
}

func (root *junitSuites) add(name string, seconds float64, cases []junitCase) {
	suite := junitSuite{Name: name, Time: junitTime(seconds), Cases: cases}
	for _, c := range cases {
		suite.count(c)
		root.count(c)
	}
	root.Suites = append(root.Suites, suite)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	}
	if c.Skipped != nil {
		n.Skipped++
	}
}

func newJUnitCase(suite results.Suite, c results.Case) junitCase {
	// The job is part of the class, as many readers tell tests apart by class and name alone.
	out := junitCase{Name: title(suite) + " / " + c.Name, Class: c.Job + " " + suite.Package, Time: junitTime(c.Seconds)}
	failure := func() *junitMessage { return junitFailure(explanation(c) + "\n\nRerun this case alone:\n" + c.Rerun) }
	if c.Status == results.Fail {
		out.Failure = failure()
	} else if c.Flaky {
		out.Flaky = failure()
	}
	if c.Status == results.Skip {
		out.Skipped = &junitMessage{Message: c.Message}
	}
	return out
}

func junitProblem(job, text string) junitCase {
	return junitCase{Name: "the job as a whole", Class: job, Time: junitTime(0), Failure: junitFailure(text)}
}

func junitFailure(text string) *junitMessage {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return &junitMessage{Message: first, Text: text}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
