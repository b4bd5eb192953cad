package lines

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/suggest"
)

// iniDocument is an option file, whose parameters go by section.key.
type iniDocument struct {
	*document
	grammar iniSyntax
	source  string
	// main is the section whose keys go by their bare names, and meant the one that it is a slip for.
	main, meant string
	// server lists the groups that the server reads and that the file has or may get.
	server []string
}

// maxServerGroups bounds the work of looking for an option in all the groups that the server reads.
const maxServerGroups = 100

func parseINI(s iniSyntax, main, text string) (*iniDocument, error) {
	plain, err := parse(s, text)
	if err != nil {
		return nil, err
	}
	d := &iniDocument{document: plain, grammar: s, source: text, main: s.group(main)}
	d.names, d.sectioned, d.refusesMark = d, true, s.mysql
	sections := slices.Sorted(maps.Keys(d.sections))
	if main != "" && d.sections[d.main] == nil && !usualGroups[d.main] && !versioned.MatchString(d.main) {
		if i := slices.IndexFunc(sections, func(section string) bool { return suggest.Slip(main, section) }); i >= 0 {
			d.meant = sections[i]
		}
	}
	if !s.mysql {
		return d, nil
	}
	if err := d.strays(); err != nil && main != "" {
		return nil, err
	}
	d.server = append(slices.Sorted(maps.Keys(serverGroups)), slices.DeleteFunc(sections, func(section string) bool { return !versioned.MatchString(section) })...)
	if len(d.server) > maxServerGroups {
		return nil, param.Errorf(d.lastHeader.number, "", "the file has more than %d groups for the server", maxServerGroups)
	}
	return d, nil
}

// strays refuses an option that no group holds.
func (d *iniDocument) strays() error {
	if stray := d.sections[""]; len(stray) > 0 && d.grammar.mysql {
		return param.Errorf(stray[0].number, stray[0].name, "MySQL refuses an option before the first group; put [%s] above it", cmp.Or(d.main, "mysqld"))
	}
	return nil
}

// Merge reads both sides as MySQL's if one is.
func (d *iniDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(*iniDocument)
	if d.grammar != o.grammar {
		var errBase, errOverlay error
		d, errBase = parseINI(iniSyntax{mysql: true}, d.main, d.source)
		o, errOverlay = parseINI(iniSyntax{mysql: true}, o.main, o.source)
		if err := cmp.Or(errOverlay, errBase); err != nil {
			return "", err
		}
	}
	if err := o.strays(); err != nil && d.strays() == nil {
		return "", err
	}
	d.server = slices.Compact(slices.Sorted(slices.Values(append(d.server, o.server...))))
	return d.document.Merge(o, onlyMissing)
}

// scope returns serverScope for a group that the server reads in every version, and any other as it is.
func (d *iniDocument) scope(section string) string {
	if d.grammar.mysql && serverGroups[section] {
		return serverScope
	}
	return section
}

// standsForServer reports whether the names in a section stand for the server's options in any group.
func (d *iniDocument) standsForServer(section string) bool {
	return d.scope(section) == serverScope && (section == d.main || section == "mysqld")
}

// name is how users spell a parameter.
func (d *iniDocument) name(l *line) string {
	if l.section == d.main || l.section == "" {
		return l.name
	}
	return l.section + "." + l.name
}

// inServer returns the lines for a key in all the groups that the server may read, in order.
func (d *iniDocument) inServer(key string) []*line {
	var lines []*line
	for _, group := range d.server {
		lines = append(lines, d.params[id{group, key}]...)
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(a.number, b.number) })
	return lines
}

// inScope returns the lines for a key that every reader of a section reads.
func (d *iniDocument) inScope(section, key string) []*line {
	if d.scope(section) != serverScope {
		return d.params[id{section, key}]
	}
	return slices.DeleteFunc(d.inServer(key), func(l *line) bool { return !serverGroups[l.section] })
}

func (d *iniDocument) rivals(l *line) []*line {
	if !d.grammar.mysql || !serverGroups[l.section] && !versioned.MatchString(l.section) {
		return nil
	}
	return slices.DeleteFunc(d.inServer(l.key), func(other *line) bool {
		return other.section == l.section || !serverGroups[l.section] && !serverGroups[other.section]
	})
}

func (d *iniDocument) Root() *param.Node {
	root := &param.Node{}
	for l := range d.all {
		if key := d.scope(l.section) + param.Join + l.key; l.value != nil && root.Get(key) == nil {
			group := d.inScope(l.section, l.key)
			if l.role == include {
				group = group[:1]
			}
			root.Declare(key, d.name(group[len(group)-1]), valueOf(group))
		}
	}
	return root
}

// Subject has every line of the main section and of the groups that are read with it, and the other
// lines that the schema names. Each stands under all the names for it that the schema has.
func (d *iniDocument) Subject(described func(string) bool) *param.Node {
	subject, format := &param.Node{}, INI{d.main}
	prefixes := map[string][]string{} // for each section, those that the schema uses
	for section := range d.sections {
		prefixes[section] = slices.DeleteFunc(format.prefixes(d.scope(section)), func(prefix string) bool {
			return prefix != "" && !described(strings.TrimSuffix(prefix, "."))
		})
	}
	for l := range d.all {
		if l.role != parameter {
			continue
		}
		named := false
		for _, key := range d.grammar.spellings(l.key) {
			for _, prefix := range prefixes[l.section] {
				if described(prefix + key) {
					named = true
					subject.Declare(format.Fold(prefix+key), prefix+key, d.grammar.as(key, l))
				}
			}
		}
		switch main := l.section == d.main || d.standsForServer(d.main) && slices.Contains(d.server, l.section); {
		case named:
		case main:
			subject.Declare(format.Fold(l.name), l.name, d.grammar.as(l.name, l))
		case d.main == "":
			subject.Declare(format.Fold(d.name(l)), d.name(l), d.grammar.as(l.name, l))
		}
	}
	return subject
}

func (d *iniDocument) Find(name string) *param.Node {
	section, key := d.locate(name)
	group := d.params[id{section, d.fold(key)}]
	if d.standsForServer(section) {
		group = d.inScope(section, d.fold(key))
	}
	if _, sw := d.grammar.option(key); sw != "" && len(group) > 0 {
		return d.grammar.as(key, group[len(group)-1])
	}
	return found(group)
}

// under takes a name with a switch for the lines that have that switch, and any other for all of its option.
func (d *iniDocument) under(name string) []*line {
	section, key := d.locate(name)
	option, sw := d.grammar.option(key)
	group := slices.Clone(d.params[id{section, option}])
	if d.standsForServer(section) {
		group = d.inServer(option)
	}
	return slices.DeleteFunc(group, func(l *line) bool {
		_, own := d.grammar.option(l.name)
		return sw != "" && (own == "" || (own == "enable_") != (sw == "enable_"))
	})
}

func (d *iniDocument) Reach(name string) error {
	switch section, _ := d.locate(name); {
	case section == d.main && d.meant != "":
		return param.Errorf(0, name, "the file has no section %q; did you mean %q?", d.main, d.meant)
	case section == "" && d.grammar.mysql && d.strays() == nil:
		return param.Errorf(0, name, "the name has no group; write mysqld.%.200s, or give the constraint a section", name)
	case strings.Contains(section, "]"):
		return param.Errorf(0, name, "this format cannot spell the name")
	}
	return d.document.Reach(name)
}

// locate splits a name into section and key. As both may hold dots, it prefers a parameter that exists,
// then the longest section that is known, then the main section.
func (d *iniDocument) locate(name string) (section, key string) {
	exists := func(section, key string) bool { return len(d.params[id{section, d.fold(key)}]) > 0 }
	if !strings.Contains(name, ".") || exists(d.main, name) {
		return d.main, name
	}
	section, key = d.main, name
	for i := len(name) - 1; i >= 0; i-- {
		if name[i] != '.' {
			continue
		}
		prefix, rest := d.grammar.group(name[:i]), name[i+1:]
		if exists(prefix, rest) {
			return prefix, rest
		}
		known := prefix == d.main || len(d.sections[prefix]) > 0 || usualGroups[prefix] || versioned.MatchString(prefix)
		if known && key == name {
			section, key = prefix, rest
		}
	}
	if first, rest, _ := strings.Cut(name, "."); section == "" {
		return d.grammar.group(first), rest
	}
	return section, key
}
