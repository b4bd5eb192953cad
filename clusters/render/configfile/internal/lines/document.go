package lines

import (
	"container/list"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// naming is how the names that users give lead to the lines of a file.
type naming interface {
	// locate splits a name into its section and the rest.
	locate(name string) (section, key string)
	// under returns the lines that the removal of a name takes away.
	under(name string) []*line
	// rivals returns the lines in other sections that set the same thing as l, for the same reader.
	rivals(l *line) []rival
	// settle is the last step of an edit, and gets the lines that updates have set.
	settle(updated []*line) error
	Reach(name string) error
}

// rival is a line that sets the same thing as another, from a different section.
type rival struct {
	*line
	// narrower says that only some of the other's readers read it, and included that a list in the other's
	// section takes the place of its own.
	narrower, included bool
}

// document is a file without sections. A format with more to its names embeds it.
type document struct {
	syntax
	param.Envelope
	names naming
	// sectioned says that a new parameter follows the last of its section, and not the end of the file.
	sectioned bool
	// refusesMark says that the server does not start on a file with a byte order mark.
	refusesMark bool

	lines  list.List
	params map[id][]*line
	// sections holds each section's headers and parameters, in order.
	sections                map[string][]*line
	firstHeader, lastHeader *line
	// last is the highest number of a line, and lastLoad that of a line that reads another file.
	last, lastLoad int
}

func parse(s syntax, text string) (*document, error) {
	envelope, rest, err := param.Open(text)
	if err != nil {
		return nil, err
	}
	d := &document{syntax: s, Envelope: envelope, params: map[id][]*line{}, sections: map[string][]*line{}}
	d.names = d
	section := ""
	for number := 1; rest != ""; {
		text := rest[:s.length(rest)]
		end := len(text) + strings.IndexByte(rest[len(text):], '\n') + 1
		l, err := s.read(text)
		if err != nil {
			return nil, param.Errorf(number, l.name, "%v", err)
		}
		if l.role == header {
			section = l.key
		}
		for _, part := range l.parts {
			part.within, part.eol = l, d.Endings("\n")
			d.place(part, section, number)
		}
		l.text, l.eol, rest = text, rest[len(text):end], rest[end:]
		d.place(l, section, number)
		number += 1 + strings.Count(text, "\n")
	}
	return d, nil
}

// place puts a parsed line at the end.
func (d *document) place(l *line, section string, number int) {
	l.section, l.number, d.last = section, number, number
	if l.value != nil {
		l.value.Line = number
	}
	d.record(l, d.lines.PushBack(l))
}

func (d *document) record(l *line, at *list.Element) {
	l.at = at
	if l.role == include {
		l.section = ""
	}
	if l.readsFile {
		d.lastLoad = max(d.lastLoad, l.number)
	}
	if l.role == parameter || l.role == include {
		d.params[l.id()] = append(d.params[l.id()], l)
	}
	if l.role == parameter || l.role == header {
		d.sections[l.section] = append(d.sections[l.section], l)
	}
	if l.role == header {
		if d.lastHeader = l; d.firstHeader == nil {
			d.firstHeader = l
		}
	}
}

func (d *document) all(yield func(*line) bool) {
	for e := d.lines.Front(); e != nil && yield(e.Value.(*line)); {
		e = e.Next()
	}
}

// groups yields the lines of each parameter, in the order of their first.
func (d *document) groups(yield func([]*line) bool) {
	for l := range d.all {
		if group := d.params[l.id()]; l.role == parameter && l == group[0] && !yield(group) {
			return
		}
	}
}

// text returns the file as it now stands.
func (d *document) text() string {
	var b strings.Builder
	b.WriteString(d.BOM)
	for l := range d.all {
		if l.within != nil && !l.within.removed {
			continue
		}
		b.WriteString(l.text)
		b.WriteString(l.eol)
		if l.at.Next() == nil {
			break
		}
		if l.eol == "" {
			b.WriteString(d.Endings("\n"))
		}
		// A backslash that ended the file must not take in the line that now follows.
		if d.dangles(l.text) {
			b.WriteString(d.Endings("\n"))
		}
	}
	return b.String()
}

func (d *document) plain() *document { return d }

func (d *document) RefusesMark() bool { return d.refusesMark }

func (d *document) Root() *param.Node {
	root := &param.Node{}
	for group := range d.groups {
		root.Declare(group[0].key, group[0].name, valueOf(group))
	}
	return root
}

func (d *document) Subject(func(string) bool) *param.Node { return d.Root() }

func (d *document) Find(name string) *param.Node { return found(d.names.under(name)) }

func (d *document) Reach(name string) error {
	_, key := d.names.locate(name)
	bare, err := d.read(d.spell(key) + d.quote(key, ""))
	if err != nil || bare.role != parameter || bare.key != d.fold(key) || strings.ContainsAny(name, "\r\n") {
		return param.Errorf(0, name, "this format cannot spell the name")
	}
	return nil
}

func (*document) locate(name string) (section, key string) { return "", name }

func (d *document) under(name string) []*line {
	section, key := d.names.locate(name)
	return d.params[id{section, d.fold(key)}]
}

func (*document) rivals(*line) []rival { return nil }
func (*document) settle([]*line) error { return nil }
