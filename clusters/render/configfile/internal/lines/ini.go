package lines

import (
	"errors"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// INI is the syntax of INI files other than MySQL's. Keys of Section go by their bare names.
type INI struct {
	singleLines
	asGiven
	Section string
}

// Parse implements [param.Format].
func (f INI) Parse(text string) (param.Document, error) {
	return parseSections(f, f.Section, text, func(section string) string { return section })
}

// Fold implements [param.Format].
func (INI) Fold(name string) string { return strings.ReplaceAll(name, "-", "_") }

func (f INI) fold(name string) string { return f.Fold(name) }

// Names implements [param.Format].
func (f INI) Names(path []string) []string {
	section, key, _ := strings.Cut(path[0], param.Join)
	names := []string{f.Fold(section + "." + key), f.Fold(section)}
	if section == f.Section || section == "" {
		names = append(names, f.Fold(key))
	}
	return names
}

func (INI) spell(name string) string { return name + "=" }

func (f INI) read(text string) (*line, error) {
	content := strings.Trim(text, blank)
	switch {
	case content == "" || content[0] == '#' || content[0] == ';':
		return &line{}, nil
	case content[0] == '[':
		name, err := readHeader(content)
		if name = strings.Trim(name, blank); err == nil && name == "" {
			err = errors.New("the section has no name")
		}
		return &line{role: header, key: name}, err
	case strings.HasPrefix(content, "!include"):
		return includeLine(content[:commentStart(content, 0)]), nil
	}
	l, err := readAssignment(text, 0, commentStart)
	l.key = f.Fold(l.name)
	return l, err
}

func includeLine(content string) *line {
	name := strings.Join(strings.Fields(content), " ")
	return &line{role: include, key: name, name: name, readsFile: true, value: &param.Node{Kind: param.Valueless}}
}
