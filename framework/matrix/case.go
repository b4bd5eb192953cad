package matrix

import (
	"errors"
	"fmt"
	"runtime/debug"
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

// prepare says what the case has for Play to do, and returns a mistake that shows only in the case as a whole.
func (c Case[C]) prepare(progress *cases.Progress) error {
	// The function of an open axis may panic at a new value. It does so again in the case, and then fails no other.
	defer func() { _ = recover() }()
	progress.Steps, progress.HasOptions = c.Steps(), len(c.options()) > 0
	switch {
	case c.matrix.base == nil && len(progress.Steps) > 0:
		return errors.New("it has steps, so the matrix needs a Base to play them on")
	case c.matrix.base == nil && progress.HasOptions:
		return errors.New("it has options, so the matrix needs a Base for Play to apply it to")
	}
	return checkSteps(c.steps())
}

// required returns the variables that the values name.
func (c Case[C]) required() []string {
	return gather(c, func(choice Choice[C]) []string { return choice.requires })
}

// missing returns the variables that the fillers of any step would miss. If there are some, the case will not run,
// so it also returns a failure that they do not explain. Only the first apply's is certain: an update may count on a planner.
func (c Case[C]) missing() (variables []string, broken error) {
	fillers := []fill.Filler[C]{safely(c.Filler)}
	for _, step := range c.steps() {
		if step.filler != nil {
			fillers = append(fillers, safely(func() fill.Filler[C] { return c.update(step) }))
		}
	}
	if variables, _ = fill.MissingEnv(c.matrix.base, fillers...); len(variables) > 0 {
		_, broken = fill.MissingEnv(c.matrix.base, fillers[0])
	}
	return variables, broken
}

// safely turns a panic of the function that makes a filler into the filler's error. It may lack a variable that the case requires.
func safely[C any](makeFiller func() fill.Filler[C]) (filler fill.Filler[C]) {
	defer func() {
		if value := recover(); value != nil {
			err := fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			filler = fill.Func(func(*C) error { return err })
		}
	}()
	return makeFiller()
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
