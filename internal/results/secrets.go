package results

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/secret"
)

// harmless is a command that reruns a case or replays a run, or the line in which go test says PASS, which is no password.
var harmless = regexp.MustCompile(`\bSEATRIAL_\w+=.*\bgo test .*|--- PASS: \S+ \([\d.]+s\)`)

// Scrub hides the secrets that a text gives away, as they are hidden in the records.
func Scrub(text string) string { return scrub(text, nil) }

// scrub hides the secrets that a message gives away. An axis may be named like a secret, as in token=jwt,
// so the names of cases, seatrial's variables and its commands stay as they are.
func scrub(message string, cases []Planned) string {
	spans := slices.DeleteFunc(secret.Uncleared(message), func(s secret.Span) bool { return strings.HasPrefix(s.Name, "SEATRIAL_") })
	if len(spans) == 0 {
		return message
	}
	for _, line := range harmless.FindAllString(message, -1) {
		spans = secret.Outside(spans, message, line)
	}
	for _, c := range cases {
		spans = secret.Outside(spans, message, c.Name)
	}
	return secret.Replace(message, spans, secret.Hide)
}
