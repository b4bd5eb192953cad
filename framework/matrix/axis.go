package matrix

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/cases"
)

// Dimension is an axis of a matrix, as [Axis], [OpenAxis] and [OpenAxisFunc] make it.
type Dimension[C any] struct {
	name    string
	choices []Choice[C]
	open    func(value string) Choice[C]
}

// Axis returns an axis with fixed values. Its variable is SEATRIAL_AXIS_ and the name in upper case, with _ for -.
func Axis[C any](name string, values ...Choice[C]) Dimension[C] {
	return Dimension[C]{name: name, choices: slices.Clone(values)}
}

// OpenAxis returns an axis that has the given values unless its variable names others, which may be any.
// The function with makes the filler of a value.
func OpenAxis[C any, V ~string](name string, with func(V) fill.Filler[C], values ...V) Dimension[C] {
	return OpenAxisFunc(name, func(value V) Choice[C] { return Value(string(value), with(value)) }, values...)
}

// OpenAxisFunc is [OpenAxis] for values that have more than a filler, such as steps. The function
// choice makes a whole value, whose name is then replaced by the text that it was made from.
func OpenAxisFunc[C any, V ~string](name string, choice func(V) Choice[C], values ...V) Dimension[C] {
	axis := Dimension[C]{name: name, open: func(value string) Choice[C] {
		made := choice(V(value))
		made.name = value
		return made
	}}
	for _, value := range values {
		axis.choices = append(axis.choices, axis.open(string(value)))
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
	return d.open(value)
}

// Choice is a value of an axis, as [Value] makes it.
type Choice[C any] struct {
	name     string
	fillers  []fill.Filler[C]
	steps    []Step[C]
	options  []framework.Option
	requires []string
}

// Value returns a value that applies the fillers. One without fillers spells out its type: Value[Config]("off").
// The name may be any text without a comma, a control character or a space at either end.
func Value[C any](name string, fillers ...fill.Filler[C]) Choice[C] {
	return Choice[C]{name: name, fillers: slices.Clone(fillers)}
}

// Then returns a copy of the value whose cases go on with these steps, after any that it has.
// A case plays the steps of its values in the order of the axes, and those of an extra case last.
//
//	matrix.Value("grow", WithSize(1)).Then(
//		matrix.Update("add two members", WithSize(3)),
//		matrix.Expect("all are ready", allReady),
//	)
func (c Choice[C]) Then(steps ...Step[C]) Choice[C] {
	c.steps = slices.Concat(c.steps, steps)
	return c
}

// Options returns a copy of the value for whose cases [Play] adds these options to the trial, such as [framework.Needs].
// As with steps, such a case fails if it is not played.
func (c Choice[C]) Options(options ...framework.Option) Choice[C] {
	c.options = slices.Concat(c.options, options)
	return c
}

// check returns a mistake in the value's own steps. The owner is what the message puts before the value's name.
func (c Choice[C]) check(owner string) error {
	if err := checkSteps(c.steps); err != nil {
		return fmt.Errorf("%s%s: %w", owner, c.name, err)
	}
	return nil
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
