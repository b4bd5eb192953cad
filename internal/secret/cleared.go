package secret

import (
	"slices"
	"strings"
	"sync"
)

// cleared holds the lines of seatrial's own reports in which [Find] takes something for a secret that the trial knew to be
// none, such as the name of a Secret. It is process-wide because a test runner passes a failure on as nothing but text.
var cleared sync.Map

// Clear notes that a report has been redacted, so that [Uncleared] finds nothing more in its lines.
func Clear(report string) {
	for _, span := range Find(report) {
		start := strings.LastIndexByte(report[:span.Start], '\n') + 1
		cleared.Store(strings.TrimSpace(report[start:span.End]+restOfLine(report[span.End:])), true)
	}
}

// Uncleared is Find for a message that may quote reports of this process.
func Uncleared(message string) []Span {
	spans := Find(message)
	for line := range cleared.Range {
		spans = Outside(spans, message, line.(string))
	}
	return spans
}

// Outside removes the spans of a text that lie within an occurrence of part.
func Outside(spans []Span, text, part string) []Span {
	if len(spans) == 0 || part == "" {
		return spans
	}
	for _, start := range occurrences(text, part) {
		spans = slices.DeleteFunc(spans, func(s Span) bool { return start <= s.Start && s.End <= start+len(part) })
	}
	return spans
}
