package lines

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// INI is the syntax of MySQL option files. Keys of Section go by their bare names.
type INI struct{ Section string }

// Parse implements [param.Format].
func (f INI) Parse(text string) (param.Document, error) {
	return parseINI(iniSyntax{mysql: isMySQL(f.Section, text)}, f.Section, text)
}

// Fold implements [param.Format].
func (f INI) Fold(name string) string {
	name = strings.ReplaceAll(name, "-", "_")
	group := ""
	if strings.Contains(name, ".") {
		group = groupPrefix.FindString(name)
	}
	if group != "" || onlyMySQLs(f.Section) {
		name = strings.ToLower(name)
	}
	return name[:len(group)] + trimLoose(name[len(group):])
}

// Names implements [param.Format].
func (f INI) Names(path []string) []string {
	scope, key, _ := strings.Cut(path[0], param.Join)
	var names []string
	for _, prefix := range f.prefixes(scope) {
		name := f.Fold(prefix + key)
		names = append(names, name)
		if group := name[:max(0, len(name)-len(key))]; f.hasSwitches(scope) {
			for _, sw := range switches {
				names = append(names, group+sw+key)
			}
		}
	}
	return names
}

// prefixes returns what may stand before a key of a scope in its name: a section and a dot, or nothing.
func (f INI) prefixes(scope string) []string {
	main, server := strings.ToLower(f.Section), scope == serverScope || versioned.MatchString(scope)
	var prefixes []string
	switch {
	case scope == serverScope:
		prefixes = []string{"mysqld.", "server.", "mariadb.", "mariadbd.", "client-server.", "galera."}
	case server:
		prefixes = []string{scope + ".", "mysqld."}
	case scope != "":
		prefixes = []string{scope + "."}
	}
	if scope == "" || scope == f.Section || scope == main || server && serverGroups[main] {
		prefixes = append(prefixes, "")
	}
	return prefixes
}

func (f INI) hasSwitches(scope string) bool {
	return scope == serverScope || scope == "client" || scope == "mysql" || onlyMySQLs(scope) || onlyMySQLs(f.Section)
}

// iniSyntax is the grammar of option files. The rules for names that only MySQL has need mysql.
type iniSyntax struct {
	singleLines
	mysql bool
}

func (s iniSyntax) fold(name string) string {
	key, _ := s.option(name)
	return key
}

func (iniSyntax) spell(name string) string { return name + "=" }

// quote protects a value in which a # would start a comment, unless a space sets the comment apart.
func (iniSyntax) quote(_, value string) string {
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

func (s iniSyntax) read(text string) (*line, error) {
	content := strings.Trim(text, blank)
	switch {
	case content == "" || content[0] == '#' || content[0] == ';':
		return &line{}, nil
	case content[0] == '[':
		return s.header(content)
	case content[0] == '!':
		words := strings.Fields(content[1:])
		if len(words) < 2 || words[0] != "include" && words[0] != "includedir" {
			return &line{}, nil
		}
		name := "!" + strings.Join(words, " ")
		return &line{role: include, key: name, name: name, value: &param.Node{Kind: param.Valueless}}, nil
	}
	l, err := readAssignment(text, 0, hashComment)
	if err != nil {
		return l, err
	}
	if strings.Contains(l.value.Text, `\`) {
		l.value.Text = optionEscapes.Replace(l.value.Text)
	}
	s.interpret(l)
	return l, nil
}

var optionEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, "'", `\\`, `\`)

func (s iniSyntax) header(content string) (*line, error) {
	written, err := readHeader(content)
	name := strings.Trim(written, blank)
	switch {
	case err != nil:
		return &line{}, err
	case name == "":
		return &line{}, errors.New("the section has no name")
	case s.mysql && !strings.HasPrefix(written, name):
		return &line{}, fmt.Errorf("MySQL passes over a group with a space before its name; write [%.100s]", name)
	}
	return &line{role: header, key: s.group(name)}, nil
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
