package tree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// dotted is for a format whose names are case-sensitive paths, written as TOML writes a dotted key.
type dotted struct{}

// Fold takes the quotes off a name's segments, and the spaces from around its dots. It leaves a
// malformed name as it is.
func (dotted) Fold(name string) string {
	if !strings.ContainsAny(name, "\"' \t") {
		return name
	}
	all, err := segments(name)
	if err != nil {
		return name
	}
	return joined(all)
}

func (f dotted) Names(path []string) []string {
	names := strings.Split(strings.Join(path, param.Join), param.Join)
	for i := 1; i < len(names); i++ {
		names[i] = names[i-1] + "." + names[i]
	}
	// A key that has quotes or spaces of its own also goes by what Fold makes of it.
	for _, name := range names {
		if folded := f.Fold(name); folded != name {
			names = append(names, folded)
		}
	}
	return names
}

// segment is a part of a name.
type segment struct {
	text   string // without quotes and escapes
	quoted bool
	end    int // the offset of the dot after it, or of the name's end
}

// isIndex reports whether the segment looks like the position of an item in a list.
func (s segment) isIndex() bool {
	return !s.quoted && s.text != "" && strings.Trim(s.text, "0123456789") == ""
}

func joined(all []segment) string {
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = s.text
	}
	return strings.Join(texts, ".")
}

// segments splits a name. With an error it returns the segments before the malformed one.
func segments(name string) ([]segment, error) {
	var all []segment
	for start := 0; start <= len(name); start = all[len(all)-1].end + 1 {
		s, err := segmentAt(name, start)
		if err != nil {
			return all, err
		}
		all = append(all, s)
	}
	return all, nil
}

func segmentAt(name string, start int) (segment, error) {
	start = skipBlanks(name, start)
	if start == len(name) || name[start] != '"' && name[start] != '\'' {
		text, _, _ := strings.Cut(name[start:], ".")
		if strings.Contains(text, `"`) {
			return segment{}, errors.New(`a quote stands inside a part of the name; quote the whole part, as in a."b.c".d`)
		}
		return segment{text: strings.TrimRight(text, " \t"), end: start + len(text)}, nil
	}
	text, rest, err := cutQuoted(name[start:])
	if err != nil {
		return segment{}, err
	}
	end := skipBlanks(name, len(name)-len(rest))
	if end < len(name) && name[end] != '.' {
		return segment{}, errors.New("a dot must follow the closing quote")
	}
	return segment{text: text, quoted: true, end: end}, nil
}

// cutQuoted reads the string that s starts with. Only double quotes have escapes.
func cutQuoted(s string) (text, rest string, err error) {
	var b strings.Builder
	for mark, rest := s[0], s[1:]; rest != ""; {
		switch {
		case rest[0] == mark:
			return b.String(), rest[1:], nil
		case rest[0] != '\\' || mark == '\'':
			b.WriteByte(rest[0])
			rest = rest[1:]
		case strings.HasPrefix(rest, `\e`):
			b.WriteByte('\x1b')
			rest = rest[2:]
		default:
			r, _, tail, err := strconv.UnquoteChar(rest, '"')
			if err != nil || r == 0 {
				return "", "", fmt.Errorf("%.2s is not a valid escape here; single quotes keep a backslash as it is", rest)
			}
			b.WriteRune(r)
			rest = tail
		}
	}
	return "", "", errors.New("a quote is not closed")
}
