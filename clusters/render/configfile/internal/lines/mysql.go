package lines

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// MySQL is the syntax of MySQL's and MariaDB's option files. Options of Section go by their bare names.
type MySQL struct {
	singleLines
	Section string
}

// Fold implements [param.Format]. It keeps a switch, which makes another value of the same option.
func (MySQL) Fold(name string) string {
	name = strings.ToLower(INI{}.Fold(name))
	if !strings.Contains(name, ".") {
		return trimPrefixes(name)
	}
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = trimPrefixes(part)
	}
	return strings.Join(parts, ".")
}

func (f MySQL) fold(name string) string {
	key, _ := f.option(name)
	return key
}

// Names implements [param.Format].
func (f MySQL) Names(path []string) []string {
	scope, key, _ := strings.Cut(path[0], param.Join)
	var names []string
	for _, group := range f.groupsFor(scope) {
		prefix := ""
		if group != "" {
			prefix = INI{}.Fold(group) + "."
			names = append(names, prefix[:len(prefix)-1])
		}
		names = append(names, prefix+f.Fold(key))
		for _, sw := range switches {
			names = append(names, prefix+sw+key)
		}
	}
	return names
}

func (MySQL) spell(name string) string { return name + "=" }

// quote protects a value in which a # would start a comment, unless a space sets the comment apart.
func (MySQL) quote(_, value string) string {
	end := hashComment(value, 0)
	if end == len(value) || end > 0 && strings.IndexByte(blank, value[end-1]) >= 0 {
		return value
	}
	var b strings.Builder
	for i := 0; i < len(value); i++ {
		if value[i] == '\\' && i+1 < len(value) {
			b.WriteByte(value[i])
			i++
		} else if value[i] == '\\' || value[i] == '"' {
			b.WriteByte('\\')
		}
		b.WriteByte(value[i])
	}
	return `"` + b.String() + `"`
}

func (f MySQL) read(text string) (*line, error) {
	content := strings.Trim(text, blank)
	switch {
	case content == "" || content[0] == '#' || content[0] == ';':
		return &line{}, nil
	case content[0] == '[':
		return readGroup(content)
	case content[0] == '!':
		if words := strings.Fields(content[1:]); len(words) < 2 || words[0] != "include" && words[0] != "includedir" {
			return &line{}, nil
		}
		return includeLine("!" + content[skip(content, 1):]), nil
	}
	l, err := readAssignment(text, 0, hashComment)
	if err != nil {
		return l, err
	}
	if l.head == "" && strings.ContainsAny(l.name, blank) {
		return &line{name: strings.Fields(l.name)[0]}, errors.New("an = must stand between an option and its value")
	}
	if strings.Contains(l.value.Text, `\`) {
		l.value.Text = optionEscapes.Replace(l.value.Text)
	}
	f.interpret(l)
	return l, nil
}

var optionEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, "'", `\\`, `\`)

func readGroup(content string) (*line, error) {
	written, err := readHeader(content)
	name := strings.Trim(written, blank)
	switch {
	case err != nil:
		return &line{}, err
	case name == "":
		return &line{}, errors.New("the group has no name")
	case !strings.HasPrefix(written, name):
		return &line{}, fmt.Errorf("MySQL passes over a group with a space before its name; write [%.100s]", name)
	}
	return &line{role: header, key: strings.ToLower(name)}, nil
}

// hashComment returns where the comment in text[from:] begins: at the first # outside quotes.
func hashComment(text string, from int) int {
	var quote byte
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && c == '#':
			return i
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		}
	}
	return len(text)
}
