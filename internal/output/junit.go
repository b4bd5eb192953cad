package output

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// JUnit is a document in the format of Maven Surefire. Its zero value has no suite.
type JUnit struct {
	XMLName xml.Name `xml:"testsuites"`
	Counts
	Suites []Suite `xml:"testsuite"`
}

// Counts are the totals of a suite or a document.
type Counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

// Suite is a group of cases.
type Suite struct {
	Name string `xml:"name,attr"`
	Counts
	Time  Seconds `xml:"time,attr"`
	Cases []Case  `xml:"testcase"`
	Notes string  `xml:"system-out,omitempty"`
}

// Case is one test. It has passed if it has no Failure, Error or Skipped.
type Case struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Time    Seconds  `xml:"time,attr"`
	Failure *Message `xml:"failure"`
	// Error is for a test that could not tell.
	Error   *Message `xml:"error"`
	Skipped *Message `xml:"skipped"`
	// Flaky is a failed attempt of a test that did not fail in the end.
	Flaky *Message `xml:"flakyFailure"`
}

// Message is what a case has to say.
type Message struct {
	Summary string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// NewMessage takes the first line of a text for its summary.
func NewMessage(text string) *Message {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return &Message{Summary: first, Text: text}
}

// Seconds is a duration, which is written to the millisecond.
type Seconds float64

// MarshalText implements [encoding.TextMarshaler].
func (s Seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

// Add appends a suite, and counts its cases.
func (j *JUnit) Add(name string, time Seconds, cases []Case) {
	suite := Suite{Name: name, Time: time, Cases: cases}
	for _, c := range cases {
		suite.count(c)
		j.count(c)
	}
	j.Suites = append(j.Suites, suite)
}

func (n *Counts) count(c Case) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	}
	if c.Error != nil {
		n.Errors++
	}
	if c.Skipped != nil {
		n.Skipped++
	}
}

// Write writes the document. A character that XML cannot hold becomes U+FFFD.
func (j *JUnit) Write(w io.Writer) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(j); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}
