package secret

import (
	"regexp"
	"strings"
)

// view is a part of a text as a program would read it.
type view struct {
	text   []byte
	starts []int // where each byte begins in the original, and then where the last one ends
}

func (v *view) add(c byte, at int) { v.text, v.starts = append(v.text, c), append(v.starts, at) }

// find returns the secrets of the view, by their places in the original, in which the view ends at end.
func (v *view) find(end int) []Span {
	starts, spans := append(v.starts, end), Find(string(v.text))
	for i, span := range spans {
		spans[i].Start, spans[i].End = starts[span.Start], starts[span.End]
	}
	return spans
}

var continuation = regexp.MustCompile(`[ \t]*\\\r?\n[ \t]*`)

// inContinuedLines finds the secrets in commands that a backslash continues on the next line.
func inContinuedLines(text string) []Span {
	if !strings.Contains(text, "\\\n") && !strings.Contains(text, "\\\r\n") {
		return nil
	}
	var joined view
	done := 0
	keep := func(end int) {
		for ; done < end; done++ {
			joined.add(text[done], done)
		}
	}
	for _, at := range continuation.FindAllStringIndex(text, -1) {
		keep(at[0])
		joined.add(' ', at[0])
		done = at[1]
	}
	keep(len(text))
	return joined.find(len(text))
}

var (
	// quotedText may lack its end, since messages are cut.
	quotedText = regexp.MustCompile(`(?m)"((?:[^"\\\n]|\\.)*)(?:"|$)`)
	escapes    = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\'}
)

// inQuotedFiles finds the secrets in texts of several lines that a message or a log has printed on one, in quotes.
func inQuotedFiles(text string) (spans []Span) {
	if !strings.Contains(text, `\n`) {
		return nil
	}
	for _, at := range quotedText.FindAllStringSubmatchIndex(text, -1) {
		if !strings.Contains(text[at[2]:at[3]], `\n`) {
			continue
		}
		var file view
		for i := at[2]; i < at[3]; i++ {
			if text[i] == '\\' && escapes[text[i+1]] != 0 {
				file.add(escapes[text[i+1]], i)
				i++
			} else {
				file.add(text[i], i)
			}
		}
		spans = append(spans, file.find(at[3])...)
	}
	return spans
}
