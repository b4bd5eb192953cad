package matrix

import (
	"errors"
	"slices"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/cases"
)

type sealed = cases.Sealed

// Case is one combination of values.
type Case[C any] struct {
	sealed
	matrix *Matrix[C]
}

func (m *Matrix[C]) newCase(p cases.Point) Case[C] { return Case[C]{cases.Seal(p, nil), m} }

// Name is "os=ubuntu,version=1.34", followed by ",NAME" for an extra case. It depends on nothing but
// the case's own values, which are escaped as in a URL's query.
func (c Case[C]) Name() string { return cases.Unseal(c).Name() }

// Value returns the case's value on an axis. It panics if the matrix has no such axis.
func (c Case[C]) Value(axis string) string { return cases.Unseal(c).Value(axis) }

// Extra returns the name that [Matrix.Extra] gave the case, or "" for any other case.
func (c Case[C]) Extra() string { return cases.Unseal(c).Extra() }

// Filler chains the fillers of the first apply: those of [Matrix.Base], those of the case's values
// in the order of the axes, and that of [Matrix.Last].
func (c Case[C]) Filler() fill.Filler[C] {
	own := gather(c, func(choice Choice[C]) []fill.Filler[C] { return choice.fillers })
	return fill.Chain(slices.Concat(c.matrix.first, own, c.last())...)
}

// Steps returns the names of the case's steps, which begin with the first apply. It returns none if nothing follows that.
func (c Case[C]) Steps() []string {
	var names []string
	for _, step := range c.steps() {
		names = append(names, step.name)
	}
	if names == nil {
		return nil
	}
	return slices.Insert(names, 0, "apply the config")
}

func (c Case[C]) steps() []Step[C] {
	return gather(c, func(choice Choice[C]) []Step[C] { return choice.steps })
}

func (c Case[C]) options() []framework.Option {
	return gather(c, func(choice Choice[C]) []framework.Option { return choice.options })
}

// update chains the fillers of a step that is an update.
func (c Case[C]) update(step Step[C]) fill.Filler[C] {
	return fill.Chain(slices.Insert(c.last(), 0, step.filler(c))...)
}

func (c Case[C]) last() []fill.Filler[C] {
	var fillers []fill.Filler[C]
	for _, last := range c.matrix.last {
		fillers = append(fillers, last(c))
	}
	return fillers
}

// check returns a mistake that shows only in the case as a whole.
func (c Case[C]) check() error {
	steps := c.steps()
	if len(steps) > 0 && c.matrix.base == nil {
		return errors.New("it has steps, so the matrix needs a Base to play them on")
	}
	return checkSteps(steps)
}

// required returns the variables that the values name, and those that the fillers of any step would miss.
func (c Case[C]) required() []string {
	fillers := []fill.Filler[C]{c.Filler()}
	for _, step := range c.steps() {
		if step.filler != nil {
			fillers = append(fillers, c.update(step))
		}
	}
	named := gather(c, func(choice Choice[C]) []string { return choice.requires })
	read, _ := fill.MissingEnv(c.matrix.base, fillers...)
	return append(named, read...)
}

// gather joins one part of each of a case's values.
func gather[C, P any](c Case[C], part func(Choice[C]) []P) []P {
	var all []P
	for _, choice := range c.choices() {
		all = append(all, part(choice)...)
	}
	return all
}

func (c Case[C]) choices() []Choice[C] {
	var choices []Choice[C]
	for i, axis := range c.matrix.axes {
		choices = append(choices, axis.choice(cases.Unseal(c).At(i)))
	}
	if extra, ok := find(c.matrix.extras, c.Extra()); ok {
		choices = append(choices, extra)
	}
	return choices
}
