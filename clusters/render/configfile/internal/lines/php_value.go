package lines

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

const phpOperators = "&|^~!()"

// phpWords holds what PHP makes of the words that it knows.
var phpWords = map[string]string{"on": "1", "yes": "1", "true": "1", "off": "", "no": "", "false": "", "none": "", "null": ""}

var (
	// phpConstant matches the constants that PHP has while it reads the file.
	phpConstant = regexp.MustCompile(`^(?:E|PHP)_[A-Z_]+$`)
	phpOperand  = regexp.MustCompile(`^(?:-?\d+|(?:E|PHP)_[A-Z_]+|\$\{.*\})$`)
)

// phpValue is a value as far as it has been scanned.
type phpValue struct {
	// end is where the comment or the line ending starts.
	end  int
	text []byte
	// shape has the operators, and an x for each run of other things.
	shape []byte
	// tokens are what a value is compared by if it is open, which means that it has constants or variables.
	tokens []string
	open   bool
	// reserved is a word of phpWords that stands outside quotes.
	reserved string
	// textInSum says that there are operators, and beside them something that is no number or constant.
	textInSum bool
}

// scanPHP reads the value at text[from:].
func scanPHP(text string, from int) (*phpValue, error) {
	v := &phpValue{end: skip(text, from)}
	space, hasText := "", false
	for !endsPHPValue(text[v.end:]) {
		start, c := v.end, text[v.end]
		if c != '"' { // double quotes take the space around them away
			v.text = append(v.text, space...)
		}
		if err := v.token(text); err != nil {
			return v, err
		}
		token := text[start:v.end]
		v.tokens = append(v.tokens, token)
		isOperator := strings.IndexByte(phpOperators, c) >= 0
		if isOperator {
			v.shape = append(v.shape, c)
		} else if !bytes.HasSuffix(v.shape, []byte("x")) {
			v.shape = append(v.shape, 'x')
		}
		hasText = hasText || !isOperator && !phpOperand.MatchString(token)
		next := skip(text, v.end)
		if space = text[v.end:next]; c == '"' {
			space = ""
		}
		v.end = next
	}
	isSum := len(v.shape) > 1 || len(v.shape) == 1 && v.shape[0] != 'x'
	v.open, v.textInSum = v.open || isSum, isSum && hasText
	switch {
	case v.reserved != "" && len(v.tokens) > 1:
		return v, fmt.Errorf("the word %s can only be a whole value; put the value in quotes", v.reserved)
	case isSum && !wellFormed(v.shape):
		return v, fmt.Errorf("PHP takes any of %s for an operator; put the value in quotes", phpOperators)
	}
	return v, nil
}

// token reads what stands at end.
func (v *phpValue) token(text string) error {
	rest := text[v.end:]
	length := 1
	switch c := rest[0]; {
	case c == '=':
		return errors.New("a value with = needs quotes around it")
	case c == '"':
		return v.doubleQuoted(text)
	case c == '\'':
		return v.singleQuoted(text)
	case strings.HasPrefix(rest, "${"):
		return v.variable(text)
	case strings.IndexByte(phpOperators, c) < 0:
		var err error
		if length, err = phpWordLength(rest); err != nil {
			return err
		}
		if _, ok := phpWords[strings.ToLower(rest[:length])]; ok {
			v.reserved = rest[:length]
		}
		v.open = v.open || phpConstant.MatchString(rest[:length])
	}
	v.text, v.end = append(v.text, rest[:length]...), v.end+length
	return nil
}

// phpWordLength measures unquoted text, in which a $ takes the next character along, whatever it is.
func phpWordLength(text string) (int, error) {
	i := 0
	for ; i < len(text) && strings.IndexByte(phpOperators+blank+"=;'\"\r\n", text[i]) < 0 && !strings.HasPrefix(text[i:], "${"); i++ {
		if text[i] != '$' {
			continue
		}
		if i++; strings.HasPrefix(text[i:], `\`) {
			i++
		}
		if i >= len(text) || text[i] == '\r' || text[i] == '\n' {
			return 0, errors.New("a value that ends in $ needs quotes around it")
		}
	}
	return i, nil
}

func (v *phpValue) variable(text string) error {
	length := strings.IndexAny(text[v.end:], "}\n") + 1
	if length == 0 || text[v.end+length-1] != '}' {
		return errors.New("the ${ is not closed")
	}
	v.text, v.end, v.open = append(v.text, text[v.end:v.end+length]...), v.end+length, true
	return nil
}

// singleQuoted reads text without escapes. PHP drops the rest of a value from two quotes in a row on.
func (v *phpValue) singleQuoted(text string) error {
	inner, after, closed := strings.Cut(text[v.end+1:], "'")
	if !closed || inner == "" && !endsPHPValue(after[skip(after, 0):]) {
		return errors.New("the quote is not closed; put a value with ' in double quotes")
	}
	v.text, v.end = append(v.text, inner...), v.end+len(inner)+2
	return nil
}

func endsPHPValue(rest string) bool { return rest == "" || strings.IndexByte(";\r\n", rest[0]) >= 0 }

func (v *phpValue) doubleQuoted(text string) error {
	for v.end++; v.end < len(text); {
		switch c, rest := text[v.end], text[v.end+1:]; {
		case c == '"':
			v.end++
			return nil
		case c == '$' && strings.HasPrefix(rest, "{"):
			if err := v.variable(text); err != nil {
				return err
			}
		// A quote that ends the line closes the value even after a backslash, as in "C:\php\".
		case c == '\\' && rest != "" && strings.IndexByte(`\$"`, rest[0]) >= 0 && (rest[0] != '"' || len(rest) > 1 && rest[1] != '\r' && rest[1] != '\n'):
			v.text, v.end = append(v.text, rest[0]), v.end+2
		default:
			v.text, v.end = append(v.text, c), v.end+1
		}
	}
	return errors.New("the quote is not closed")
}

// wellFormed reports whether a shape is an expression.
func wellFormed(shape []byte) bool {
	depth, complete := 0, false
	for _, c := range shape {
		if follows := strings.IndexByte("&|^)", c) >= 0; follows != complete {
			return false
		}
		switch complete = c == 'x' || c == ')'; c {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return complete && depth == 0
}

// node returns the value. It keeps a word for a boolean as it is written, and compares it by its meaning.
func (v *phpValue) node(written string) *param.Node {
	text := strings.ReplaceAll(string(v.text), "\r\n", "\n")
	switch {
	case v.open && len(v.tokens) == 1:
		return &param.Node{Kind: param.Expression, Text: text, Words: []string{text}}
	case v.open:
		return &param.Node{Kind: param.Expression, Text: written, Words: v.tokens}
	case strings.EqualFold(v.reserved, "none") || strings.EqualFold(v.reserved, "null"):
		text = ""
	case v.reserved != "":
		return &param.Node{Kind: param.Text, Text: text, Words: []string{phpWords[strings.ToLower(text)]}}
	}
	return &param.Node{Kind: param.Text, Text: text, Words: []string{text}}
}
