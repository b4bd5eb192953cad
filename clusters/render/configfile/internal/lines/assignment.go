package lines

import (
	"errors"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// readHeader returns what stands between the brackets of a line that starts with one.
func readHeader(content string) (string, error) {
	name, rest, closed := strings.Cut(content[1:], "]")
	switch rest = strings.TrimLeft(rest, blank); {
	case !closed:
		return "", errors.New("the section header has no closing ]")
	case rest != "" && rest[0] != '#' && rest[0] != ';':
		return "", errors.New("only a comment may follow a section header")
	}
	return name, nil
}

// readAssignment reads "key" or "key=value", and a comment, from text[start:]. commentStart returns
// where the comment at or after an index begins, or else len(text).
func readAssignment(text string, start int, commentStart func(text string, from int) int) (*line, error) {
	equals := strings.IndexByte(text[start:], '=') + start
	if end := commentStart(text, start); equals < start || equals > end {
		return &line{role: parameter, name: strings.Trim(text[start:end], blank), value: &param.Node{Kind: param.Valueless}}, nil
	}
	l := &line{role: parameter, name: strings.Trim(text[start:equals], blank)}
	if l.name == "" {
		return l, errors.New("there is no name before the =")
	}
	l.divide(text, equals, commentStart(text, equals+1))
	l.value = &param.Node{Kind: param.Text, Text: unquote(l.written)}
	return l, nil
}

// divide finds the head, the value and the tail of a line from where its = stands and its comment starts.
func (l *line) divide(text string, equals, end int) {
	from := skip(text, equals+1)
	l.written = strings.TrimRight(text[from:end], blank)
	l.head, l.tail = text[:from], text[from+len(l.written):]
	if l.written == "" && end < len(text) {
		// The comment keeps its distance, and the = gets as much room after it as it has before.
		before := text[len(strings.TrimRight(text[:equals], blank)):equals]
		l.head, l.tail = text[:equals+1]+before[max(0, len(before)-1):], text[equals+1:]
	}
}

// commentStart returns where the comment in text[from:] begins, or else len(text). A quote that is
// never closed, or that stands inside a word as in it's, is an ordinary character.
func commentStart(text string, from int) int {
	unclosed := ""
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case (c == '#' || c == ';') && i > 0 && strings.IndexByte(blank, text[i-1]) >= 0:
			return i
		case c == '"' || c == '\'' && (i == from || !isWordByte(text[i-1])):
			if strings.IndexByte(unclosed, c) >= 0 {
				continue
			}
			if end := closingQuote(text, i); end >= 0 {
				i = end
			} else if end := strings.IndexByte(text[i+1:], c); end >= 0 {
				i += 1 + end // as in "C:\data\"
				unclosed += string(c)
			} else {
				unclosed += string(c)
			}
		}
	}
	return len(text)
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// closingQuote returns the index of the quote that closes text[open], or -1.
func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[open]:
			return i
		}
	}
	return -1
}
