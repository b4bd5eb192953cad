package lines

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Redis is the syntax of redis.conf and sentinel.conf.
type Redis struct{ singleLines }

// Parse implements [param.Format].
func (f Redis) Parse(text string) (param.Document, error) {
	plain, err := parse(f, text)
	if err != nil {
		return nil, err
	}
	d := &redisDocument{document: plain, families: map[string][]*line{}}
	d.names, d.refusesMark = d, true
	for l := range d.all {
		if l.role == parameter {
			for _, name := range f.Names([]string{l.key})[1:] {
				d.families[name] = append(d.families[name], l)
			}
		}
	}
	return d, nil
}

// Fold implements [param.Format].
func (Redis) Fold(name string) string { return redisKey(strings.Fields(name)) }

func (f Redis) fold(name string) string { return f.Fold(name) }

// Names implements [param.Format]. It gives the longest first.
func (Redis) Names(path []string) []string {
	names := []string{path[0]}
	for words := strings.SplitN(path[0], " ", longestName); len(words) > 1; {
		words = words[:len(words)-1]
		names = append(names, strings.Join(words, " "))
	}
	return names
}

func (Redis) spell(name string) string { return name + " " }

// quote writes an empty value as one, except where a name needs no arguments.
func (f Redis) quote(name, value string) string {
	if directive, _, _ := strings.Cut(f.Fold(name), " "); value == "" && !slices.Contains([]string{"user", "loadmodule", "sentinel", bufferLimit}, directive) {
		return `""`
	}
	return value
}

func (f Redis) read(text string) (*line, error) {
	if start := skip(text, 0); start == len(text) || text[start] == '#' {
		return &line{}, nil
	}
	var words []string
	var starts []int
	end := 0
	for i := skip(text, 0); i < len(text); i = skip(text, end) {
		word, next, err := readWord(text, i)
		if err != nil {
			return &line{name: strings.Join(words[:nameLength(words)], " ")}, err
		}
		words, starts, end = append(words, word), append(starts, i), next
	}
	if strings.TrimSpace(words[0]) == "" {
		return &line{}, errors.New("the directive has no name")
	}
	length := nameLength(words)
	name, args := words[:length], words[length:]
	l := &line{role: parameter, key: redisKey(name), name: strings.Join(name, " "), value: &param.Node{Kind: param.Valueless}}
	if len(args) > 0 {
		l.head, l.written, l.tail = text[:starts[length]], text[starts[length]:end], text[end:]
		l.value = &param.Node{Kind: param.Text, Text: strings.Join(args, " "), Words: args}
	}
	l.repeats, l.item, l.clears = redisRepetition(l.key), l.value.Text, l.key == "save" && l.value.Text == ""
	l.readsFile = l.key == "include"
	if class, isLimit := strings.CutPrefix(l.key, bufferLimit+" "); isLimit && !clientClasses[class] {
		return l, fmt.Errorf("%.100q is none of the classes normal, replica and pubsub", class)
	} else if isLimit && len(args) > 3 && len(words)%4 == 1 {
		return f.readClasses(text, append(starts, len(text)))
	}
	return l, nil
}

// readClasses reads a line that limits the buffers of several classes of clients, with four words each.
func (f Redis) readClasses(text string, starts []int) (*line, error) {
	whole := &line{}
	for i := 1; i+4 < len(starts); i += 4 {
		own := text[:starts[1]] + strings.TrimRight(text[starts[i]:starts[i+4]], blank)
		part, err := f.read(own)
		if err != nil {
			return part, err
		}
		part.text = own
		whole.parts = append(whole.parts, part)
	}
	return whole, nil
}

// readWord reads the argument at text[i] as Redis does: a quote may open anywhere in it, and ends it.
func readWord(text string, i int) (word string, end int, err error) {
	length := strings.IndexAny(text[i:], blank+`"'`)
	if length < 0 {
		return text[i:], len(text), nil
	}
	word, end = text[i:i+length], i+length
	quote := text[end]
	if quote != '"' && quote != '\'' {
		return word, end, nil
	}
	b := []byte(word)
	for end++; end < len(text); end++ {
		c, rest := text[end], text[end+1:]
		switch {
		case c == quote && rest != "" && skip(rest, 0) == 0:
			return "", 0, errors.New("a space must follow a closing quote")
		case c == quote:
			return string(b), end + 1, nil
		case c == '\\' && rest != "" && (quote == '"' || rest[0] == quote):
			var length int
			c, length = redisEscape(rest)
			end += length
		}
		b = append(b, c)
	}
	return "", 0, errors.New("the quote is not closed")
}

// redisEscape decodes what follows a backslash.
func redisEscape(s string) (c byte, length int) {
	if len(s) >= 3 && s[0] == 'x' {
		if code, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return byte(code), 3
		}
	}
	if i := strings.IndexByte("nrtba", s[0]); i >= 0 {
		return "\n\r\t\b\a"[i], 1
	}
	return s[0], 1
}
