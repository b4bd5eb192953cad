// Package lines reads the formats that have a parameter a line, and edits them in place.
package lines

import (
	"container/list"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

const blank = " \t\f"

type role int

const (
	comment role = iota // or an empty line
	parameter
	header
	include
)

// line is a line of a file, together with the lines that continue it.
type line struct {
	role      role
	text, eol string
	// key is the folded name, and name the name as spelt. A header has only a name.
	key, name string
	// A parameter with a value is head + written + tail, and keeps head and tail when it changes.
	head, written, tail string
	value               *param.Node

	section string
	removed bool
	at      *list.Element
}

func (l *line) id() id { return id{l.section, l.key} }

type id struct{ section, key string }

// syntax is what one line format has of its own.
type syntax interface {
	Fold(name string) string
	// read parses a line without its ending.
	read(text string) (*line, error)
	// continued reports whether a line goes on in the next; first says that it continues no other.
	continued(text string, first bool) bool
	// spell returns the start of a new line for name, up to where the value goes.
	spell(name string) string
}

// singleLines is for a syntax in which no line continues.
type singleLines struct{}

func (singleLines) continued(string, bool) bool { return false }

type document struct {
	syntax
	param.Envelope
	// main is the section whose keys go by their bare names.
	main      string
	sectioned bool

	lines  list.List
	params map[id][]*line
	// sections holds each section's headers and parameters, in order.
	sections    map[string][]*line
	firstHeader *line
}

func parse(s syntax, text string) (*document, error) {
	envelope, rest, err := param.Open(text)
	if err != nil {
		return nil, err
	}
	d := &document{syntax: s, Envelope: envelope, params: map[id][]*line{}, sections: map[string][]*line{}}
	section := ""
	for number := 1; rest != ""; {
		text, eol := cut(s, rest)
		rest = rest[len(text)+len(eol):]
		l, err := s.read(text)
		if err != nil {
			return nil, param.Errorf(number, l.name, "%v", err)
		}
		if l.role == header {
			section = l.name
		}
		if l.value != nil {
			l.value.Line = number
		}
		l.text, l.eol, l.section = text, eol, section
		d.record(l, d.lines.PushBack(l))
		number += 1 + strings.Count(text, "\n")
	}
	return d, nil
}

// cut returns the first line of rest, with those that continue it, and its ending.
func cut(s syntax, rest string) (text, eol string) {
	end := 0
	for physical := range strings.Lines(rest) {
		content := strings.TrimRight(physical, "\r\n")
		text, eol = rest[:end+len(content)], physical[len(content):]
		if !s.continued(content, end == 0) {
			break
		}
		end += len(physical)
	}
	return text, eol
}

func (d *document) record(l *line, at *list.Element) {
	l.at = at
	if l.role == include {
		l.section = ""
	}
	if l.role == parameter || l.role == include {
		d.params[l.id()] = append(d.params[l.id()], l)
	}
	if l.role == parameter || l.role == header {
		d.sections[l.section] = append(d.sections[l.section], l)
	}
	if l.role == header && d.firstHeader == nil {
		d.firstHeader = l
	}
}

func (d *document) all(yield func(*line) bool) {
	for e := d.lines.Front(); e != nil && yield(e.Value.(*line)); {
		e = e.Next()
	}
}

// name is how users spell a parameter.
func (d *document) name(l *line) string {
	if l.section == d.main || l.section == "" {
		return l.name
	}
	return l.section + "." + l.name
}

func (d *document) Root() *param.Node {
	root := &param.Node{}
	for l := range d.all {
		if l.role == include && l != d.params[l.id()][0] {
			continue
		}
		if l.value != nil && d.sectioned {
			root.Declare(l.section+param.Join+l.key, d.name(l), l.value)
		} else if l.value != nil {
			root.Declare(l.key, l.name, l.value)
		}
	}
	return root
}

func (d *document) Subject(func(string) bool) *param.Node {
	subject := &param.Node{}
	for l := range d.all {
		if l.role == parameter && (d.main == "" || l.section == d.main) {
			subject.Declare(d.Fold(d.name(l)), d.name(l), l.value)
		}
	}
	return subject
}

func (d *document) Find(name string) *param.Node {
	section, key := d.locate(name)
	found := &param.Node{}
	for _, l := range d.params[id{section, d.Fold(key)}] {
		found.Declare(name, name, l.value)
	}
	return found.Get(name)
}

// text returns the file as it now stands.
func (d *document) text() string {
	var b strings.Builder
	b.WriteString(d.BOM)
	for l := range d.all {
		b.WriteString(l.text + l.eol)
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

func (d *document) dangles(text string) bool {
	last := strings.LastIndexByte(text, '\n')
	return d.continued(text[last+1:], last < 0)
}

// unquote strips one pair of quotes.
func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

// skip returns the index of the first byte of s, at or after i, that is not blank.
func skip(s string, i int) int { return len(s) - len(strings.TrimLeft(s[i:], blank)) }
