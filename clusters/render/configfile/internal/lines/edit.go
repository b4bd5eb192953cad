package lines

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func (d *document) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(interface{ plain() *document }).plain()
	d.EOL = cmp.Or(d.EOL, o.EOL)
	// What the overlay sets in rival sections comes last, in the order in which its lines win.
	var alone, rivalled [][]*line
	for group := range o.groups {
		switch l := group[0]; {
		case onlyMissing && l.repeats != addsUp && l.repeats != loads && len(d.params[l.id()])+len(d.names.rivals(l)) > 0:
		case len(o.names.rivals(l)) > 0:
			rivalled = append(rivalled, group)
		default:
			alone = append(alone, group)
		}
	}
	lastOf := func(group []*line) int { return group[len(group)-1].number }
	slices.SortFunc(rivalled, func(a, b []*line) int { return cmp.Compare(lastOf(a), lastOf(b)) })
	for _, group := range append(alone, rivalled...) {
		l := group[0]
		heading := o.sections[l.section][0].text
		if l.repeats == loads || l.repeats == addsUp && onlyMissing {
			d.extend(group, heading)
			continue
		}
		d.set(group, heading, false, func(rival *line) bool {
			again := o.params[rival.id()]
			return len(again) > 0 && (l.repeats != lastWins || lastOf(again) > lastOf(group))
		})
	}
	for l := range o.all {
		if l.role == include && len(d.params[l.id()]) == 0 {
			d.append(d.adopt(l))
		}
	}
	return d.text(), nil
}

func (d *document) Update(updates []param.Update, _ func([]string) string) (string, error) {
	composed, updated := make([][]*line, len(updates)), map[id]bool{}
	for i, u := range updates {
		if err := cmp.Or(u.Check(), d.names.Reach(u.Name)); err != nil {
			return "", err
		}
		if u.Value == nil {
			continue
		}
		l, err := d.compose(u.Name, *u.Value)
		if err != nil {
			return "", param.Errorf(0, u.Name, "%v", err)
		}
		composed[i], updated[l.id()] = l.parameters(), true
	}
	for i, u := range updates {
		if u.Value == nil {
			d.remove(d.names.under(u.Name))
		}
		for _, l := range composed[i] {
			d.set([]*line{l}, "["+l.section+"]", true, func(rival *line) bool { return updated[rival.id()] })
		}
	}
	return d.text(), nil
}

// compose makes the line that an update stands for.
func (d *document) compose(name, value string) (*line, error) {
	if strings.ContainsAny(value, "\r\n") {
		return nil, errors.New("a line break cannot be written in this format")
	}
	section, key := d.names.locate(name)
	value = d.quote(key, value)
	text := d.spell(key) + value
	l, err := d.read(text)
	if err != nil {
		return nil, err
	}
	if d.dangles(text) {
		return nil, errors.New("the value ends in a backslash, which would continue the line; double it")
	}
	l.text, l.section = text, section
	if l.key == d.fold(key) {
		l.written = value
	}
	return l, nil
}

// set makes group the lines of its parameter, and sees to it that no rival undoes them. It leaves
// alone the rivals that the same edit sets too.
func (d *document) set(group []*line, heading string, given bool, setToo func(rival *line) bool) {
	l := group[0]
	present, rivals := d.params[l.id()], slices.DeleteFunc(d.names.rivals(l), setToo)
	if l.repeats != lastWins {
		d.remove(rivals)
		rivals = nil
	}
	switch place := d.placeOf(l); {
	case place != nil && slices.ContainsFunc(rivals, func(rival *line) bool { return rival.number > place.number }):
		d.remove(present)
		d.reopen(group, heading)
	case len(present) == 0:
		d.add(group, heading)
	case !d.change(group, given):
		d.replace(group)
	}
}

// extend adds the lines of group that the list which they add up to lacks.
func (d *document) extend(group []*line, heading string) {
	has := map[string]bool{}
	for _, l := range slices.Concat(d.params[group[0].id()], d.names.rivals(group[0])) {
		has[l.item] = true
	}
	d.add(slices.DeleteFunc(slices.Clone(group), func(l *line) bool { return has[l.item] }), heading)
}

// placeOf returns the line that l would take the place of or follow, or nil if its section is new.
func (d *document) placeOf(l *line) *line {
	present := d.params[l.id()]
	switch {
	case len(present) == 0:
		return d.lastOf(l.section)
	case l.repeats == lastWins && d.lastLoad > present[0].number:
		return present[len(present)-1] // a file that is read in between must not win
	}
	return present[0]
}

// change writes a new value between the head and the tail of the present line. It reports false where
// there is no such place, or where the value would read differently in it.
func (d *document) change(group []*line, given bool) bool {
	to, present := group[0], d.params[group[0].id()]
	from := present[0]
	if len(group) > 1 || len(present) > 1 || from.head == "" || to.head == "" {
		return false
	}
	written := d.Endings(to.written)
	if !given && from.written == written && param.Equal(from.value, to.value) {
		return true
	}
	text := from.head + written + from.tail
	if l, err := d.read(text); err != nil || l.key != to.key || !param.Equal(l.value, to.value) {
		return false
	}
	d.split(from)
	if from.text = text; strings.HasSuffix(text, "\n") { // the value continues into an empty line
		from.eol = d.Endings("\n")
	}
	return true
}

// replace puts group in the place of its parameter's lines.
func (d *document) replace(group []*line) {
	place, last := d.placeOf(group[0]), group[len(group)-1]
	d.remove(slices.DeleteFunc(slices.Clone(d.params[place.id()]), func(l *line) bool { return l == place }))
	d.split(place)
	texts := make([]string, len(group))
	for i, l := range group {
		texts[i] = d.Endings(l.text)
	}
	place.eol = d.Endings("\n")
	place.text = strings.Join(texts, place.eol)
	place.name, place.head, place.tail, place.value = last.name, last.head, last.tail, last.value
}

// split gives each part of the line that holds l a line of its own.
func (d *document) split(l *line) {
	if l.within != nil && !l.within.removed {
		l.within.removed = true
		d.lines.Remove(l.within.at)
	}
}

func (d *document) remove(lines []*line) {
	ids := map[id]bool{}
	for _, l := range lines {
		d.split(l)
		l.removed, ids[l.id()] = true, true
		d.lines.Remove(l.at)
	}
	for at := range ids {
		d.params[at] = slices.DeleteFunc(d.params[at], func(l *line) bool { return l.removed })
	}
}

// lastOf returns the last parameter of a section, or else its first header, or else nil.
func (d *document) lastOf(section string) *line {
	members := d.sections[section]
	for len(members) > 0 && (members[len(members)-1].removed || len(members) > 1 && members[len(members)-1].role == header) {
		members = members[:len(members)-1]
	}
	if d.sections[section] = members; len(members) == 0 {
		return nil
	}
	return members[len(members)-1]
}

// add puts new lines at the end of the file or of their section, which it opens with heading if need be.
func (d *document) add(group []*line, heading string) {
	for _, l := range group {
		switch last := d.lastOf(l.section); {
		case d.sectioned && last != nil:
			l = d.adopt(l)
			l.number = last.number
			d.record(l, d.lines.InsertAfter(l, last.at))
		case l.section == "" && d.firstHeader != nil:
			l = d.adopt(l)
			d.record(l, d.lines.InsertBefore(l, d.firstHeader.at))
		case l.section == "":
			d.append(d.adopt(l))
		default:
			d.reopen([]*line{l}, heading)
		}
	}
}

// reopen puts lines at the end of the file, under a header for their section.
func (d *document) reopen(group []*line, heading string) {
	if section := group[0].section; d.lastHeader == nil || d.lastHeader.section != section {
		d.append(d.adopt(&line{role: header, text: heading, key: section, section: section}))
	}
	for _, l := range group {
		d.append(d.adopt(l))
	}
}

func (d *document) append(l *line) {
	d.last++
	l.number = d.last
	d.record(l, d.lines.PushBack(l))
}

// adopt copies a line from elsewhere, with this file's line endings.
func (d *document) adopt(l *line) *line {
	c := *l
	c.text, c.eol, c.within, c.number = d.Endings(l.text), d.Endings("\n"), nil, 0
	return &c
}
