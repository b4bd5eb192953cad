package lines

import (
	"errors"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Dotenv is the syntax of .env files.
type Dotenv struct {
	flat
	asGiven
	singleLines
}

// Parse implements [param.Format].
func (f Dotenv) Parse(text string) (param.Document, error) { return parse(f, text) }

func (Dotenv) spell(name string) string { return name + "=" }

func (Dotenv) read(text string) (*line, error) {
	start := skip(text, 0)
	if start == len(text) || text[start] == '#' || text[start] == ';' {
		return &line{}, nil
	}
	if end := start + len("export"); strings.HasPrefix(text[start:], "export") {
		if next := skip(text, end); next > end && next < len(text) && !strings.Contains("=#;", text[next:next+1]) {
			start = next
		}
	}
	l, err := readAssignment(text, start, commentStart)
	l.key = l.name
	switch {
	case err != nil:
		return l, err
	case strings.ContainsAny(l.name, blank+"\"'"):
		return &line{}, errors.New("expected KEY=value")
	case l.written != "" && strings.Contains("\"'", l.written[:1]) && !strings.Contains(l.written[1:], l.written[:1]):
		return l, errors.New("the quote is not closed on this line")
	}
	return l, nil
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
