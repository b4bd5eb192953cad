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
