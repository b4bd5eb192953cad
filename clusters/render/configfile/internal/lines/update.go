package lines

import (
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Update makes the removals first, so that one spelling of a name can take the place of another.
func (d *document) Update(updates []param.Update, _ func([]string) string) (string, error) {
	var lines []*line
	var removals []string
	by := map[id]string{}
	for _, u := range updates {
		if err := d.admit(u); err != nil {
			return "", err
		}
		if u.Value == nil {
			removals = append(removals, u.Name)
			continue
		}
		l, err := d.compose(u.Name, *u.Value)
		if err != nil {
			return "", param.Errorf(0, u.Name, "%v", err)
		}
		for _, l := range l.parameters() {
			if other, twice := by[l.id()]; twice && other != u.Name {
				return "", param.Errorf(0, u.Name, "another update sets the same parameter as %.200q", other)
			}
			lines, by[l.id()] = append(lines, l), u.Name
		}
	}
	for _, name := range removals {
		gone, one := d.item(name)
		if !one {
			gone = d.names.under(name)
		}
		d.remove(gone)
	}
	for _, l := range lines {
		d.set([]*line{l}, "["+l.section+"]", true, 0, func(r rival) bool { return by[r.id()] != "" })
	}
	if err := d.names.settle(lines); err != nil {
		return "", err
	}
	return d.text(), nil
}

// admit refuses an update whose name can stand for nothing. Only a removal may name one line of a list.
func (d *document) admit(u param.Update) error {
	if err := u.Check(); err != nil {
		return err
	}
	if u.Value == nil {
		if _, one := d.item(u.Name); one {
			return nil
		}
	}
	return d.names.Reach(u.Name)
}

// item reports whether a name is a whole line of a list, such as "include /a.conf", and returns the lines like it.
func (d *document) item(name string) (lines []*line, ok bool) {
	if strings.ContainsAny(name, "\r\n") || !strings.ContainsAny(name, "= ") {
		return nil, false
	}
	if l, err := d.read(name); err == nil && l.role == include {
		return slices.Clone(d.params[l.id()]), true
	}
	_, key := d.names.locate(name)
	l, err := d.read(key)
	if err != nil || l.repeats != addsUp && l.repeats != loads || l.head == "" {
		return nil, false
	}
	list := d.names.under(strings.TrimSuffix(name, key) + l.name)
	return slices.DeleteFunc(slices.Clone(list), func(other *line) bool { return other.item != l.item }), true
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
	switch {
	case err != nil:
		return nil, err
	case l.parameters()[0].role != parameter:
		return nil, errors.New("this format cannot spell the name")
	case d.dangles(text):
		return nil, errors.New("the value ends in a backslash, which would continue the line; double it")
	}
	l.text, l.section = text, section
	if l.key == d.fold(key) {
		l.written = value
	}
	return l, nil
}
