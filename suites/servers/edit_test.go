package servers_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

const fileName = "server.conf"

// editsPerBase is how many edits in a row share a base, which the server then reads only once.
const editsPerBase = 4

// An edit is an overlay or some updates, with the file that they apply to.
type edit struct {
	base    string
	policy  configfile.Policy
	overlay string
	updates []update
}

// An update sets a parameter under one of its names, or removes it if the value is nil.
type update struct {
	parameter, name string
	value           *string
	meaning         string // a file that sets only this
}

// newBase writes the base of the edit with this number, and returns the parameters that it was given.
func newBase(s server, seed uint64, index int) (string, []parameter) {
	d := newDice(seed, uint64(index/editsPerBase)<<1)
	var stock string
	if d.oneIn(3) {
		stock = d.pick(s.stock...)
	}
	// Drawing from a few parameters makes repeats common.
	parameters := d.some(d.some(s.parameters, 12), 10)
	return s.base(d, stock, parameters), parameters
}

// newEdit makes the edit with this number, which depends on nothing but the number and the seed.
func newEdit(s server, seed uint64, index int) edit {
	base, present := newBase(s, seed, index)
	d := newDice(seed, uint64(index)<<1|1)
	targets := d.some(slices.Concat(d.some(present, 4), d.some(s.parameters, 3)), 4)
	e := edit{base: base}
	switch d.IntN(6) {
	case 0, 1:
		e.policy, e.overlay = configfile.PolicyPatch, s.overlay(d, targets)
	case 2:
		e.policy, e.overlay = configfile.PolicyAdd, s.overlay(d, targets)
	case 3, 4:
		for _, p := range targets {
			name := s.spell(d, p)
			value, meaning := s.update(d, p, name)
			e.include(update{p.name, name, &value, meaning})
		}
	default:
		for _, p := range d.some(present, 2) {
			if !p.required {
				e.include(update{parameter: p.name, name: s.spell(d, p)})
			}
		}
	}
	return e
}

// include adds an update, unless the edit has one for that parameter.
func (e *edit) include(u update) {
	if !slices.ContainsFunc(e.updates, func(other update) bool { return other.parameter == u.parameter }) {
		e.updates = append(e.updates, u)
	}
}

// sort names the sort of edit.
func (e edit) sort() string {
	switch {
	case e.policy != "":
		return string(e.policy)
	case len(e.updates) > 0 && e.updates[0].value != nil:
		return "update"
	}
	return "removal"
}

// change returns a file that holds only what the edit sets.
func (e edit) change() string {
	change := e.overlay
	for _, u := range e.updates {
		change += u.meaning
	}
	return change
}

func (e edit) removes(name string) bool {
	return slices.ContainsFunc(e.updates, func(u update) bool { return u.parameter == name && u.value == nil })
}

func (e edit) render(c configfile.Constraint) (string, error) {
	in := configfile.Input{Constraint: c, Policy: e.policy, Base: template(e.base)}
	if e.policy != "" {
		in.Overlay = template(e.overlay)
	} else {
		in.Updates = map[string]map[string]*string{fileName: e.updatesByName()}
	}
	result, err := configfile.Render(in)
	return result.Files[fileName], err
}

func (e edit) updatesByName() map[string]*string {
	byName := map[string]*string{}
	for _, u := range e.updates {
		byName[u.name] = u.value
	}
	return byName
}

// template returns the template that expands to the text.
func template(text string) configfile.Template {
	return configfile.Template{Files: files(strings.ReplaceAll(text, "{{", `{{"{{"}}`))}
}

func files(text string) map[string]string { return map[string]string{fileName: text} }

// String writes the edit as the inputs of a case under testdata/cases.
func (e edit) String() string {
	inputs := fmt.Sprintf("base: {%s: %q}", fileName, e.base)
	if e.policy != "" {
		return inputs + fmt.Sprintf("\npolicy: %s\noverlay: {%s: %q}", e.policy, fileName, e.overlay)
	}
	var pairs []string
	byName := e.updatesByName()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		value := "null"
		if byName[name] != nil {
			value = fmt.Sprintf("%q", *byName[name])
		}
		pairs = append(pairs, fmt.Sprintf("%q: %s", name, value))
	}
	return inputs + fmt.Sprintf("\nupdates: {%s: {%s}}", fileName, strings.Join(pairs, ", "))
}
