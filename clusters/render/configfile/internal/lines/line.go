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
	comment role = iota // or any other line that sets nothing
	parameter
	header
	include
)

// repetition is what a reader makes of several lines for one parameter.
type repetition int

const (
	// listed is one value to which every line counts, and the choice for a reader that is not known.
	listed repetition = iota
	lastWins
	// addsUp is a list with an item a line. A patch replaces it, and adding appends what it lacks.
	addsUp
	// loads is a list of things to read or load, to which a patch also only appends.
	loads
)

// line is a line of a file, together with the lines that continue it.
type line struct {
	role      role
	text, eol string
	// key is the parameter that the line sets, and name the name as spelt. A header's key is its section.
	key, name string
	// A parameter with a value is head + written + tail, and keeps head and tail when it changes.
	head, written, tail string
	value               *param.Node
	repeats             repetition
	// item identifies the line among those that add up.
	item string
	// clears says that the line voids those before it, and counts only if no other follows.
	clears bool
	// readsFile marks a line that includes another file.
	readsFile bool
	// parts are the parameters of a line that sets several. They stay within it until one is edited.
	parts  []*line
	within *line

	section string
	// number orders the lines. One that is added has the number of the line that it follows.
	number         int
	added, removed bool
	at             *list.Element
}

type id struct{ section, key string }

func (l *line) id() id { return id{l.section, l.key} }

// parameters returns the parts of a line, or else the line itself.
func (l *line) parameters() []*line {
	if l.parts != nil {
		return l.parts
	}
	return []*line{l}
}

// syntax is what one line format has of its own.
type syntax interface {
	// fold returns the key for a name.
	fold(name string) string
	// length measures the first line of text, with those that continue it and without its ending.
	length(text string) int
	// dangles reports whether a line would take in the one after it.
	dangles(text string) bool
	// read parses a line without its ending.
	read(text string) (*line, error)
	// spell returns the start of a new line for name, up to where the value goes.
	spell(name string) string
	// quote returns an update's value as it must be written.
	quote(name, value string) string
}

// singleLines is for a syntax in which no line continues.
type singleLines struct{}

func (singleLines) length(text string) int {
	first, _, _ := strings.Cut(text, "\n")
	return len(strings.TrimSuffix(first, "\r"))
}

func (singleLines) dangles(string) bool { return false }

// flat is for a format whose names are compared as they are and have no levels.
type flat struct{}

func (flat) Fold(name string) string      { return name }
func (flat) fold(name string) string      { return name }
func (flat) Names(path []string) []string { return path }

// asGiven is for a format in which an update's value needs no quotes.
type asGiven struct{}

func (asGiven) quote(_, value string) string { return value }

// valueOf returns what a reader makes of the lines of one parameter, or nil if there are none.
func valueOf(group []*line) *param.Node {
	var values []*param.Node
	for i, l := range group {
		if l.repeats == lastWins || l.clears || i > 0 && group[i-1].clears {
			values = values[:0]
		}
		values = append(values, l.value)
	}
	return repeated(values)
}

// found is valueOf for a search. If later lines void earlier ones, the Items of the value are those of all.
func found(group []*line) *param.Node {
	value := valueOf(group)
	if len(group) < 2 || group[0].repeats != lastWins {
		return value
	}
	last := *value
	for _, l := range group {
		last.Items = append(last.Items, l.value)
	}
	return &last
}

func repeated(values []*param.Node) *param.Node {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return &param.Node{Kind: param.Repeated, Items: values, Line: values[0].Line}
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

// setOf returns the words of a text as a set.
func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
