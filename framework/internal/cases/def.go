// Package cases decides which cases of a matrix run, and in which process. The same definitions and settings
// always give the same cases, so separate processes can share the work without talking to each other.
//
// A [Def] holds a matrix's axes and exclusions, and a [Point] is one value for each axis. The package selects points
// from the product or from a pairwise cover of it, narrows them by the environment variables, and divides them into shards
// and jobs. A [Session] records which cases a process has to run. The package knows only names, and nothing of fillers.
package cases

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Def defines a matrix.
type Def struct {
	Name       string
	Axes       []Axis
	Patterns   []Pattern
	Exclusions []func(Point) bool
	Extras     []Extra
	Requires   []func(Point) []string
	// Reads returns the variables that a case's fillers miss, and a failure of theirs that those do not explain. It may be nil.
	Reads    func(Point) (missing []string, broken error)
	Pairwise bool
	// Faults are the mistakes in the definition. A Def that has any selects nothing.
	Faults []error
}

// Axis is one dimension. An open one takes any value, besides those that it lists.
type Axis struct {
	Name   string
	Values []string
	Open   bool
}

// Pattern is an exclusion by values: the lists, by the index of their axis, that must all hold a case's value.
type Pattern map[int][]string

// Extra is a case outside the product. Values has one entry for each axis.
type Extra struct {
	Name   string
	Values []string
}

var nameForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func checkName(what, name string) error {
	if !nameForm.MatchString(name) {
		return fmt.Errorf("%s name %q: want a letter, then letters, digits, - or _", what, name)
	}
	return nil
}

// New returns a Def with no exclusions or extra cases.
func New(name string, axes []Axis) Def {
	d := Def{Name: name, Axes: axes}
	d.Fault(checkName("matrix", name))
	if len(axes) == 0 {
		d.Fault(errors.New("it has no axis"))
	}
	for i, axis := range axes {
		d.Fault(checkName("axis", axis.Name))
		if d.index(axis.Name) != i {
			d.Fault(fmt.Errorf("two axes share the variable %s", axis.Variable()))
		}
		if len(axis.Values) == 0 {
			d.Fault(fmt.Errorf("axis %s has no value", axis.Name))
		}
		seen := map[string]bool{}
		for _, value := range axis.Values {
			d.Fault(axis.checkValue(value))
			if seen[fold(value)] {
				d.Fault(fmt.Errorf("axis %s has the value %q twice, letter case aside", axis.Name, value))
			}
			seen[fold(value)] = true
		}
	}
	return d
}

// Fault adds a mistake, unless err is nil. Like all methods that add to a Def, it leaves earlier copies of it as they are.
func (d *Def) Fault(err error) {
	if err != nil {
		d.Faults = append(slices.Clip(d.Faults), err)
	}
}

// Exclude leaves out the cases that have one of the listed values on every axis named.
func (d *Def) Exclude(where map[string]string) {
	lists, err := d.resolve(where)
	if err == nil && len(lists) == 0 {
		err = errors.New("it names no axis")
	}
	// An open axis resolves any value, so only this shows that an exclusion can match no case.
	for _, i := range slices.Sorted(maps.Keys(lists)) {
		if axis := d.Axes[i]; !slices.ContainsFunc(lists[i], func(value string) bool { return axis.index(value) >= 0 }) {
			err = errors.Join(err, fmt.Errorf("%s; ExcludeFunc can judge the values that only %s gives", suggest.Unknown(axis.Name, lists[i][0], axis.Values), axis.Variable()))
		}
	}
	if err != nil {
		d.Fault(fmt.Errorf("exclusion: %w", err))
		return
	}
	d.Patterns = append(slices.Clip(d.Patterns), lists)
}

// ExcludeFunc leaves out the cases for which excluded returns true.
func (d *Def) ExcludeFunc(excluded func(Point) bool) {
	d.Exclusions = append(slices.Clip(d.Exclusions), excluded)
}

// Require adds a source of the variables that a case needs.
func (d *Def) Require(variables func(Point) []string) {
	d.Requires = append(slices.Clip(d.Requires), variables)
}

// AddExtra adds a case. An axis that where leaves out has its first value.
func (d *Def) AddExtra(name string, where map[string]string) {
	lists, err := d.resolve(where)
	err = errors.Join(err, checkName("case", name))
	if slices.ContainsFunc(d.Extras, func(e Extra) bool { return e.Name == name }) {
		err = errors.Join(err, errors.New("the name is taken"))
	}
	extra := Extra{Name: name}
	for i, axis := range d.Axes {
		list, given := lists[i]
		if !given {
			list = axis.Values[:min(1, len(axis.Values))]
		}
		if len(list) > 1 {
			err = errors.Join(err, fmt.Errorf("want one value of axis %s, not %d", axis.Name, len(list)))
		}
		extra.Values = append(extra.Values, list...)
	}
	if err != nil {
		d.Fault(fmt.Errorf("extra case %s: %w", name, err))
		return
	}
	d.Extras = append(slices.Clip(d.Extras), extra)
}

// resolve turns axis names into indexes, and values separated by commas into lists.
func (d *Def) resolve(where map[string]string) (map[int][]string, error) {
	lists := map[int][]string{}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		i := d.index(name)
		if i < 0 {
			return nil, errors.New(suggest.Unknown("axis", name, d.axisNames()))
		}
		for value := range strings.SplitSeq(where[name], ",") {
			value, err := d.Axes[i].resolve(strings.TrimSpace(value))
			if err != nil {
				return nil, err
			}
			lists[i] = append(lists[i], value)
		}
	}
	return lists, nil
}

// find is index for a name that is most likely spelt as in the definition. A search asks millions of times.
func (d *Def) find(axis string) int {
	for i := range d.Axes {
		if d.Axes[i].Name == axis {
			return i
		}
	}
	return d.index(axis)
}

func (d *Def) index(axis string) int {
	return slices.IndexFunc(d.Axes, func(a Axis) bool { return settings.AxisKey(a.Name) == settings.AxisKey(axis) })
}

func (d *Def) axisNames() []string {
	var names []string
	for _, axis := range d.Axes {
		names = append(names, axis.Name)
	}
	return names
}

// Variable is the environment variable that narrows the axis.
func (a Axis) Variable() string { return settings.AxisVariable(a.Name) }

func (a Axis) index(value string) int {
	return slices.IndexFunc(a.Values, func(v string) bool { return strings.EqualFold(v, value) })
}

// resolve returns a value as the axis spells it.
func (a Axis) resolve(value string) (string, error) {
	if i := a.index(value); i >= 0 {
		return a.Values[i], nil
	}
	if a.Open {
		return value, a.checkValue(value)
	}
	return "", errors.New(suggest.Unknown(a.Name, value, a.Values))
}

// checkValue refuses what the axis's variable could not name, as no command could rerun such a case.
func (a Axis) checkValue(value string) error {
	if value == "" || value != strings.TrimSpace(value) || strings.Contains(value, ",") || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("axis %s: value %q is empty, or has a comma, a control character or a space at either end", a.Name, value)
	}
	return nil
}

// fold gives the same text for values that differ only in letter case.
func fold(value string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, value)
}
