package lines

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// set makes group the lines of its parameter. It moves them to the end if their place is not after the
// line with the number floor and after their rivals. It leaves alone the rivals that are spared.
func (d *document) set(group []*line, heading string, given bool, floor int, spared func(rival) bool) {
	l := group[0]
	var included []*line
	for _, r := range slices.DeleteFunc(d.names.rivals(l), spared) {
		if l.repeats == lastWins {
			floor = max(floor, r.number)
		} else if r.included {
			included = append(included, r.line)
		}
	}
	d.remove(included)
	switch present, place := d.params[l.id()], d.placeOf(l); {
	case place != nil && place.number < floor:
		d.remove(present)
		d.reopen(group, heading)
	case len(present) == 0:
		d.add(group, heading)
	case !d.change(group, given):
		d.replace(group)
	}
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
	text := from.head + written
	if !given || strings.Trim(to.tail, blank) == "" { // or else the update brings its own comment
		text += from.tail
	}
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
	if section := group[0].section; section != "" && (d.lastHeader == nil || d.lastHeader.section != section) {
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
	c.text, c.eol, c.within, c.number, c.added = d.Endings(l.text), d.Endings("\n"), nil, 0, true
	return &c
}
