package lines

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Properties is the syntax of Java properties files. Separator goes into the lines that updates add.
type Properties struct {
	flat
	asGiven
	Separator string
}

// Parse implements [param.Format].
func (f Properties) Parse(text string) (param.Document, error) { return parse(f, text) }

var keyEscapes = strings.NewReplacer(`\`, `\\`, " ", `\ `, "\t", `\t`, "\f", `\f`, "=", `\=`, ":", `\:`)

func (f Properties) spell(name string) string { return keyEscapes.Replace(name) + f.Separator }

func isPropertiesComment(text string) bool {
	start := skip(text, 0)
	return start == len(text) || text[start] == '#' || text[start] == '!'
}

func (Properties) length(text string) int {
	start, end := 0, 0
	for physical := range strings.Lines(text) {
		content := strings.TrimRight(physical, "\r\n")
		if end = start + len(content); !continued(content, start == 0) {
			break
		}
		start += len(physical)
	}
	return end
}

func (Properties) dangles(text string) bool {
	last := strings.LastIndexByte(text, '\n')
	return continued(text[last+1:], last < 0)
}

// continued reports whether a line goes on in the next; first says that it continues no other.
func continued(text string, first bool) bool {
	backslashes := len(text) - len(strings.TrimRight(text, `\`))
	return backslashes%2 == 1 && (!first || !isPropertiesComment(text))
}

func (Properties) read(text string) (*line, error) {
	start := skipContinued(text, 0)
	if isPropertiesComment(text) || start == len(text) {
		return &line{}, nil
	}
	end := start
	for end < len(text) && strings.IndexByte(blank+"=:", text[end]) < 0 {
		if next := continuation(text, end); next > end {
			end = next
		} else if text[end] == '\\' {
			end += 2
		} else {
			end++
		}
	}
	key := unescape(text[start:end])
	l := &line{role: parameter, key: key, name: key, value: &param.Node{Kind: param.Valueless}}
	from := skipContinued(text, end)
	if from == len(text) {
		return l, nil
	}
	if text[from] == '=' || text[from] == ':' {
		from = skip(text, from+1)
	}
	l.head, l.written = text[:from], text[from:]
	value := strings.TrimRight(l.written, blank)
	if continued(value, false) && value != l.written {
		value = l.written[:len(value)+1] // an escaped space
	}
	l.value = &param.Node{Kind: param.Text, Text: unquote(unescape(value))}
	return l, nil
}

// continuation returns the index after the line break that text[i] escapes and its indentation, or else i.
func continuation(text string, i int) int {
	for _, escape := range []string{"\\\n", "\\\r\n"} {
		if strings.HasPrefix(text[i:], escape) {
			return skip(text, i+len(escape))
		}
	}
	if text[i:] == `\` {
		return len(text)
	}
	return i
}

func skipContinued(text string, i int) int {
	for i = skip(text, i); continuation(text, i) > i; {
		i = continuation(text, i)
	}
	return i
}

var escape = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+|\\\r?\n[ \t\f]*|\\.?`)

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	return escape.ReplaceAllStringFunc(s, func(e string) string {
		switch {
		case len(e) == 1 || e[1] == '\r' || e[1] == '\n':
			return ""
		case e[1] == 'u' && len(e) > 2:
			var units []uint16
			for digits := range strings.SplitSeq(e[2:], `\u`) {
				unit, _ := strconv.ParseUint(digits, 16, 16)
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		}
		if i := strings.IndexByte("tnrf", e[1]); i >= 0 {
			return "\t\n\r\f"[i : i+1]
		}
		return e[1:]
	})
}
