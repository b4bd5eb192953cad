package lines

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// mysqlDocument is an option file, in which a program reads several groups as one.
type mysqlDocument struct {
	*sectionedDocument
	format MySQL
	// versions are the groups for one version of the server, in this file or in its overlay.
	versions []string
}

// Parse implements [param.Format].
func (f MySQL) Parse(text string) (param.Document, error) {
	sectioned, err := parseSections(f, f.Section, text, strings.ToLower)
	if err != nil {
		return nil, err
	}
	d := &mysqlDocument{sectionedDocument: sectioned, format: f}
	d.names, d.refusesMark = d, true
	d.versions = slices.DeleteFunc(slices.Sorted(maps.Keys(d.sections)), func(group string) bool { return !versioned.MatchString(group) })
	if len(d.versions) > mostSections {
		return nil, param.Errorf(d.lastHeader.number, "", "the file has groups for more than %d versions", mostSections)
	}
	if err := d.strays(); err != nil && d.main != "" {
		return nil, err
	}
	return d, nil
}

// strays refuses an option that no group holds.
func (d *mysqlDocument) strays() error {
	if stray := d.sections[""]; len(stray) > 0 {
		return param.Errorf(stray[0].number, stray[0].name, "MySQL refuses an option before the first group; put [%s] above it", cmp.Or(d.main, "mysqld"))
	}
	return nil
}

func (d *mysqlDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(*mysqlDocument)
	if err := o.strays(); err != nil && d.strays() == nil {
		return "", err
	}
	d.versions = slices.Compact(slices.Sorted(slices.Values(append(d.versions, o.versions...))))
	return d.document.Merge(o, onlyMissing)
}

// in returns the lines for a key in some groups, in the order of the file.
func (d *mysqlDocument) in(groups []string, key string) []*line {
	var lines []*line
	for _, group := range groups {
		lines = append(lines, d.params[id{group, key}]...)
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(a.number, b.number) })
	return lines
}

// inForce returns the lines for a key that the reader of a scope acts on.
func (d *mysqlDocument) inForce(scope, key string) []*line {
	lines := d.in(readBy(scope), key)
	if key != pluginLoadAdd {
		return lines
	}
	resets := d.in(readBy(scope), pluginLoad)
	return slices.DeleteFunc(lines, func(l *line) bool { return len(resets) > 0 && l.number < resets[len(resets)-1].number })
}

// everyVersion returns the groups of a scope, and for the server those of each version too.
func (d *mysqlDocument) everyVersion(scope string) []string {
	if scope == serverScope {
		return slices.Concat(serverGroups, d.versions)
	}
	return readBy(scope)
}

// standsForServer reports whether the names in a group stand for the server's options in any group.
func (d *mysqlDocument) standsForServer(group string) bool {
	return group == serverScope || group == d.main && slices.Contains(serverGroups, group)
}

func (d *mysqlDocument) rivals(l *line) []rival {
	var rivals []rival
	for _, other := range d.in(d.everyVersion(scopesOf(l.section)[0]), l.key) {
		if other.section != l.section {
			narrower := slices.Contains(d.versions, other.section)
			rivals = append(rivals, rival{line: other, narrower: narrower, included: slices.Contains(serverGroups, l.section)})
		}
	}
	return rivals
}

// plugin-load empties the list that plugin-load-add adds to.
const pluginLoad, pluginLoadAdd = "plugin_load", "plugin_load_add"

// settle puts a new plugin-load before the lines of its group that it would void.
func (d *mysqlDocument) settle([]*line) error {
	for _, reset := range d.in(d.everyVersion(serverScope), pluginLoad) {
		if adds := d.params[id{reset.section, pluginLoadAdd}]; reset.added && len(adds) > 0 && adds[0].number <= reset.number {
			d.lines.MoveBefore(reset.at, adds[0].at)
		}
	}
	return nil
}

// Root has each option as each of its readers ends up with it.
func (d *mysqlDocument) Root() *param.Node {
	root, seen := &param.Node{}, map[id]bool{}
	for l := range d.all {
		if l.value == nil {
			continue
		}
		for _, scope := range scopesOf(l.section) {
			if seen[id{scope, l.key}] {
				continue
			}
			seen[id{scope, l.key}] = true
			lines := d.inForce(scope, l.key)
			if l.role == include {
				lines = lines[:1]
			}
			if len(lines) > 0 {
				root.Declare(scope+param.Join+l.key, d.name(l), valueOf(lines))
			}
		}
	}
	return root
}

// Subject has every line that is read with the main group, or all if there is none, and the others that
// the schema names. Each stands under all the names for it that the schema has.
func (d *mysqlDocument) Subject(described func(string) bool) *param.Node {
	subject := &param.Node{}
	prefixes := map[string][]string{} // for each group, those that the schema may use
	for section := range d.sections {
		for _, scope := range scopesOf(section) {
			for _, group := range d.format.groupsFor(scope) {
				if group == "" || described(group) {
					prefixes[section] = append(prefixes[section], strings.TrimPrefix(group+".", "."))
				}
			}
		}
	}
	for l := range d.all {
		if l.role != parameter {
			continue
		}
		keys, named := []string{l.key}, false
		if _, sw := d.format.option(l.name); sw != "" {
			keys = append(keys, sw+l.key)
		}
		for _, key := range keys {
			for _, prefix := range prefixes[l.section] {
				if described(prefix + key) {
					named = true
					subject.Declare(d.format.Fold(prefix+key), prefix+key, d.format.as(key, l))
				}
			}
		}
		switch {
		case named:
		case slices.Contains(prefixes[l.section], ""):
			subject.Declare(d.format.Fold(l.name), l.name, d.format.as(l.name, l))
		case d.main == "":
			subject.Declare(d.format.Fold(d.name(l)), d.name(l), d.format.as(l.name, l))
		}
	}
	return subject
}

func (d *mysqlDocument) Find(name string) *param.Node {
	group, key := d.locate(name)
	option, sw := d.format.option(key)
	if d.standsForServer(group) {
		group = serverScope
	}
	lines := d.inForce(group, option)
	if sw != "" && len(lines) > 0 {
		return d.format.as(key, lines[len(lines)-1])
	}
	return found(lines)
}

// under takes a name with a switch for the lines that have that switch, and any other for all of its option.
func (d *mysqlDocument) under(name string) []*line {
	group, key := d.locate(name)
	option, sw := d.format.option(key)
	groups := []string{group}
	if d.standsForServer(group) {
		groups = d.everyVersion(serverScope)
	}
	return slices.DeleteFunc(d.in(groups, option), func(l *line) bool {
		_, own := d.format.option(l.name)
		return sw != "" && (own == "" || (own == "enable_") != (sw == "enable_"))
	})
}

func (d *mysqlDocument) Reach(name string) error {
	if group, _ := d.locate(name); group == "" && d.strays() == nil && !d.knows(strings.ToLower(name)) && !strings.HasPrefix(name, "!") {
		return param.Errorf(0, name, "the name has no group; write mysqld.%.200s, or give the constraint a section", name)
	}
	return d.sectionedDocument.Reach(name)
}
