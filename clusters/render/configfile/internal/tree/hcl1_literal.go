package tree

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// hcl1Word returns the identifier that text starts with.
func hcl1Word(text string) string {
	for i, c := range text {
		if c != '_' && !unicode.IsLetter(c) && (i == 0 || c != '-' && c != '.' && !unicode.IsDigit(c)) {
			return text[:i]
		}
	}
	return text
}

// isASCIIName reports whether word is an identifier to both versions of HCL, in ASCII.
func isASCIIName(word string) bool {
	return word != "" && hcl1Word(word) == word && !strings.ContainsFunc(word, func(c rune) bool { return c == '.' || c > unicode.MaxASCII })
}

func (r *hcl1Reader) literal(n *param.Node) (err error) {
	start := r.at
	switch word := hcl1Word(r.text[start:]); {
	case r.sees('"'):
		n.Text, err = r.quoted()
	case strings.HasPrefix(r.text[start:], "<<"):
		n.Text, err = r.heredoc()
	case word == "true", word == "false":
		n.Kind, n.Text = param.Bool, word
		r.advance(start + len(word))
		return nil
	default:
		return r.number(n)
	}
	if err == nil {
		n.Kind, n.Spelling = param.String, r.text[start:r.done]
	}
	return err
}

var hcl1Number = regexp.MustCompile(`^(?:-?0[xX][[:xdigit:]]+|(?:-?\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`)

func (r *hcl1Reader) number(n *param.Node) error {
	rest := r.text[r.at:]
	// The pattern's cost depends on the length of its input, so it gets no more than could be a number.
	rest = rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdefABCDEFxX.+-"))]
	n.Kind, n.Text = param.Int, hcl1Number.FindString(rest)
	switch digits := strings.TrimPrefix(n.Text, "-"); {
	case digits == "":
		return r.unexpected("a quoted string, a number, true, false, a list or an object")
	case strings.IndexAny(rest[len(n.Text):], "eE") == 0:
		return param.Errorf(r.line, "", "the exponent of a number has no digits")
	case strings.ContainsAny(digits, "xX"):
		r.common = false
	case strings.ContainsAny(digits, ".eE"):
		n.Kind = param.Float
		r.commonIf(digits[0] != '.' && !strings.HasSuffix(digits, ".") && !strings.ContainsAny(digits, "eE"))
	case digits[0] == '0' && strings.ContainsAny(digits, "89"):
		return param.Errorf(r.line, "", "a number that starts with 0 is octal, and has no digit above 7")
	}
	r.advance(r.at + len(n.Text))
	return nil
}

// quoted reads a string. What stands in ${ } is kept as written, and may hold quotes and line breaks.
func (r *hcl1Reader) quoted() (string, error) {
	var b strings.Builder
	braces := 0
	for i := r.at + 1; i < len(r.text) && (r.text[i] != '\n' || braces > 0); {
		c, size := r.text[i], 1
		switch {
		case c == '"' && braces == 0:
			r.commonIf(isCommonString(r.text[r.at:i]))
			r.advance(i + 1)
			return b.String(), nil
		case c == '\\':
			value, multibyte, rest, err := strconv.UnquoteChar(r.text[i:], '"')
			if err != nil {
				return "", param.Errorf(r.line, "", "a string has an unknown escape; write a backslash twice")
			}
			r.commonIf(strings.Contains(`nrt"\`, r.text[i+1:i+2]))
			size = len(r.text) - len(rest) - i
			if braces > 0 {
				break
			}
			if i += size; multibyte {
				b.WriteRune(value)
			} else {
				b.WriteByte(byte(value))
			}
			continue
		case braces == 0 && strings.HasPrefix(r.text[i:], "${"):
			braces, size = 1, len("${")
		case braces > 0 && c == '{':
			braces++
		case braces > 0 && c == '}':
			braces--
		}
		b.WriteString(r.text[i : i+size])
		i += size
	}
	return "", param.Errorf(r.line, "", "a string is not closed")
}

// isCommonString reports whether a string has neither the template marks of HCL 2 nor characters
// that HCL 2 might normalise.
func isCommonString(raw string) bool {
	for i := range len(raw) {
		c := raw[i]
		if c < ' ' || c > '~' || (c == '$' || c == '%') && i+1 < len(raw) && strings.IndexByte("{$%\\", raw[i+1]) >= 0 {
			return false
		}
	}
	return true
}

// heredoc reads the lines between <<MARK and MARK. After <<-MARK they lose the indentation of the last MARK.
func (r *hcl1Reader) heredoc() (string, error) {
	r.common = false
	start := lineEnd(r.text, r.at)
	opener := r.text[r.at+len("<<") : start-1]
	mark, indented := strings.CutPrefix(opener, "-")
	if mark == "" || strings.ContainsFunc(mark, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		return "", param.Errorf(r.line, "", "a word and the end of the line must follow <<")
	}
	for at := start; at < len(r.text); at = lineEnd(r.text, at) {
		line := r.text[at : lineEnd(r.text, at)-1]
		// HCL 1 does not take a line that is shorter than the opener, dash included, for the end.
		if strings.TrimLeft(line, " \t\v\f") != mark || len(line) < len(opener) {
			continue
		}
		r.advance(at + len(line))
		body, indent := r.text[start:at], strings.TrimSuffix(line, mark)
		if indented {
			return unindented(body, indent), nil
		}
		return body + indent, nil
	}
	return "", param.Errorf(r.line, "", "no line closes the heredoc")
}

// unindented takes indent off the lines of text, if all of them have it.
func unindented(text, indent string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		rest, ok := strings.CutPrefix(line, indent)
		if !ok {
			return text
		}
		b.WriteString(rest)
	}
	return b.String()
}

// hcl1String quotes s for HCL 1, which reads no escapes inside ${ } and has none for its start.
func hcl1String(s string) string {
	quoted := strconv.Quote(s)
	r := hcl1Reader{text: quoted + "\n"}
	if read, err := r.quoted(); err == nil && read == s {
		return quoted
	}
	return strings.ReplaceAll(quoted, "${", `$\u007b`)
}
