// Package logs finds errors and panics in the output of an operator. It knows the lines that
// controller-runtime writes, whether zap, slog or klog has formatted them, and the way a Go program dies.
package logs

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Error is one that a reconciler has returned.
type Error struct{ Controller, Name, Text string }

// Errors returns the errors of reconcilers, oldest first.
func Errors(log string) (found []Error) {
	for line := range strings.Lines(log) {
		if _, rest, ok := strings.Cut(line, "Reconciler error"); ok {
			// Some formats have the message last.
			rest += " " + line
			found = append(found, Error{Controller: controller.in(rest), Name: name.in(rest), Text: errorText.in(rest)})
		}
	}
	return found
}

// Panic returns the value of the first panic that a controller has recovered from, with the operator's own calls that led to it.
func Panic(log string) (text string, found bool) {
	_, rest, found := strings.Cut(log, "Observed a panic")
	if !found {
		return "", false
	}
	line, _, _ := strings.Cut(rest, "\n")
	if text = panicValue.in(line); text == "" { // older versions have it in the message
		text, _, _ = strings.Cut(strings.TrimPrefix(line, " in reconciler"), `"`)
		text, _, _ = strings.Cut(strings.TrimLeft(text, ": "), "\t")
	}
	if trace := stacktrace.in(line); strings.Contains(trace, "\n") {
		rest = trace
	}
	return strings.Join(append([]string{text}, ownFrames(rest)...), "\n"), true
}

var (
	frame   = regexp.MustCompile(`(?m)^\s*(\S+?)(?:\([^()]*\))?\n\s+(\S+\.go:\d+)`)
	library = regexp.MustCompile(`^(panic$|runtime[./]|k8s\.io/|sigs\.k8s\.io/controller-runtime/)`)
)

// ownFrames returns the calls of the first stack trace, less those of Go and of Kubernetes' libraries.
func ownFrames(trace string) (lines []string) {
	for _, call := range frame.FindAllStringSubmatch(trace, 32) {
		if !library.MatchString(call[1]) {
			lines = append(lines, "  "+call[1], "    "+call[2])
		} else if len(lines) > 0 && strings.Contains(call[1], "/internal/controller.") {
			break
		}
	}
	return lines
}

const endingLines = 12

// Ending returns the lines that say why a program has ended: its last or, if Go has ended it, those from the panic on.
func Ending(log string) []string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	})
	if first >= 0 {
		return append(lines[first:first+1:first+1], ownFrames(strings.Join(lines[first:], "\n"))...)
	}
	return slices.DeleteFunc(lines[max(0, len(lines)-endingLines):], func(line string) bool { return line == "" })
}

// field finds the value of a key, written as "key":"value", key="value" or key=value.
type field struct{ *regexp.Regexp }

func key(names string) field {
	return field{regexp.MustCompile(`(?:"(?:` + names + `)": ?|(?:^|\s)"?(?:` + names + `)"?=)("(?:[^"\\]|\\.)*"|[^\s,{}]+)`)}
}

var controller, name, errorText, panicValue, stacktrace = key("controller"), key("name"), key("error|err"), key("panic"), key("stacktrace")

func (f field) in(line string) string {
	match := f.FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	text, err := strconv.Unquote(match[1])
	if err != nil && json.Unmarshal([]byte(match[1]), &text) != nil {
		return match[1]
	}
	return text
}
