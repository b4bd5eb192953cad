package lines

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/suggest"
)

// sectionedDocument is a file whose parameters go by section.key.
type sectionedDocument struct {
	*document
	// main is the section whose keys go by their bare names.
	main string
	// group returns the form in which a section's name is compared.
	group func(section string) string
	// byFolded finds a section of the file by its name with _ for -.
	byFolded map[string]string
}

// usualSections are taken for sections even in a file that lacks them.
var usualSections = setOf("client mariadb mysql mysqladmin mysqld mysqld_safe mysqldump server")

// longestSection bounds how much of a name is tried as a section, and mostSections how many are tried for a slip.
const longestSection, mostSections = 1000, 100

func parseSections(s syntax, main, text string, group func(string) string) (*sectionedDocument, error) {
	plain, err := parse(s, text)
	if err != nil {
		return nil, err
	}
	d := &sectionedDocument{document: plain, main: group(main), group: group, byFolded: map[string]string{}}
	d.names, d.sectioned = d, true
	for _, section := range slices.Sorted(maps.Keys(d.sections)) {
		d.byFolded[INI{}.Fold(section)] = section
	}
	return d, nil
}

// name is how users spell a parameter.
func (d *sectionedDocument) name(l *line) string {
	if l.section == d.main || l.section == "" {
		return l.name
	}
	return l.section + "." + l.name
}

func (d *sectionedDocument) Root() *param.Node {
	root := &param.Node{}
	for l := range d.all {
		if l.value != nil && (l.role != include || l == d.params[l.id()][0]) {
			root.Declare(l.section+param.Join+l.key, d.name(l), l.value)
		}
	}
	return root
}

// Subject has the lines of the main section, or of all if there is none, and those that the schema names.
func (d *sectionedDocument) Subject(described func(string) bool) *param.Node {
	subject := &param.Node{}
	for l := range d.all {
		if l.role != parameter {
			continue
		}
		full := l.section + "." + l.name
		named := l.section != "" && described(full)
		if named {
			subject.Declare(d.fold(full), full, l.value)
		}
		if l.section == d.main && (!named || described(l.name)) || d.main == "" && !named {
			subject.Declare(d.fold(d.name(l)), d.name(l), l.value)
		}
	}
	return subject
}

func (d *sectionedDocument) Reach(name string) error {
	section, key := d.locate(name)
	if strings.HasPrefix(name, "!include") || len(d.params[id{section, d.fold(key)}]) > 0 {
		return nil
	}
	typed := section
	if first, _, dotted := strings.Cut(key, "."); dotted && d.sections[section] != nil {
		typed = d.group(first)
	}
	if meant := d.slipFor(typed); meant != "" {
		return param.Errorf(0, name, "the file has no section %.200q; did you mean %.200q?", typed, meant)
	}
	if strings.Contains(section, "]") {
		return param.Errorf(0, name, "this format cannot spell the name")
	}
	return d.document.Reach(name)
}

// slipFor returns the section of the file that an unknown one is a slip for, or "".
func (d *sectionedDocument) slipFor(typed string) string {
	if len(typed) < 4 || d.knows(typed) || len(d.sections) > mostSections {
		return ""
	}
	for _, section := range slices.Sorted(maps.Keys(d.sections)) {
		if len(section) > 3 && len(typed) < longestSection && suggest.Slip(typed, section) {
			return section
		}
	}
	return ""
}

func (d *sectionedDocument) knows(section string) bool {
	return d.sections[section] != nil || usualSections[section] || onlyMySQLs(section)
}

// locate splits a name into section and key. As both may hold dots, it prefers a parameter that exists,
// then the longest section that is known, then the main section.
func (d *sectionedDocument) locate(name string) (section, key string) {
	exists := func(section, key string) bool {
		return d.sections[section] != nil && len(d.params[id{section, d.fold(key)}]) > 0
	}
	if !strings.Contains(name, ".") || exists(d.main, name) {
		return d.main, name
	}
	section, key = d.main, name
	for i := min(len(name)-1, longestSection); i >= 0; i-- {
		if name[i] != '.' {
			continue
		}
		prefix, rest := d.group(name[:i]), name[i+1:]
		if spelt, ok := d.byFolded[INI{}.Fold(prefix)]; ok && d.sections[prefix] == nil {
			prefix = spelt
		}
		if exists(prefix, rest) {
			return prefix, rest
		}
		if (prefix == d.main || d.knows(prefix)) && key == name {
			section, key = prefix, rest
		}
	}
	if first, rest, _ := strings.Cut(name, "."); section == "" {
		return d.group(first), rest
	}
	return section, key
}
