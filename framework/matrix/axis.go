package matrix

import (
	"slices"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/cases"
)

// Dimension is an axis of a matrix, as [Axis] and [OpenAxis] make it.
type Dimension[C any] struct {
	name    string
	choices []Choice[C]
	open    func(value string) fill.Filler[C]
}

// Axis returns an axis with fixed values. Its variable is SEATRIAL_AXIS_ and the name in upper case, with _ for -.
func Axis[C any](name string, values ...Choice[C]) Dimension[C] {
	return Dimension[C]{name: name, choices: slices.Clone(values)}
}

// OpenAxis returns an axis that has the given values unless its variable names others, which may be any.
// The function with makes the filler of a value.
func OpenAxis[C any, V ~string](name string, with func(V) fill.Filler[C], values ...V) Dimension[C] {
	axis := Dimension[C]{name: name, open: func(value string) fill.Filler[C] { return with(V(value)) }}
	for _, value := range values {
		axis.choices = append(axis.choices, Value(string(value), with(value)))
	}
	return axis
}

func (d Dimension[C]) names() cases.Axis {
	axis := cases.Axis{Name: d.name, Open: d.open != nil}
	for _, choice := range d.choices {
		axis.Values = append(axis.Values, choice.name)
	}
	return axis
}

func (d Dimension[C]) choice(value string) Choice[C] {
	if choice, ok := find(d.choices, value); ok {
		return choice
	}
	return Value(value, d.open(value))
}

// Choice is a value of an axis, as [Value] makes it.
type Choice[C any] struct {
	name     string
	fillers  []fill.Filler[C]
	requires []string
}

// Value returns a value that applies the fillers. One without fillers spells out its type: Value[Config]("off").
// The name may be any text without a comma, a control character or a space at either end.
func Value[C any](name string, fillers ...fill.Filler[C]) Choice[C] {
	return Choice[C]{name: name, fillers: slices.Clone(fillers)}
}

// Requires returns a copy of the value whose cases need these environment variables, as with [Matrix.Requires].
func (c Choice[C]) Requires(variables ...string) Choice[C] {
	c.requires = slices.Concat(c.requires, variables)
	return c
}

func find[C any](choices []Choice[C], name string) (Choice[C], bool) {
	for _, choice := range choices {
		if choice.name == name {
			return choice, true
		}
	}
	return Choice[C]{}, false
}
