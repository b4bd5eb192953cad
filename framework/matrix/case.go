package matrix

import (
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/cases"
)

type sealed = cases.Sealed

// Case is one combination of values.
type Case[C any] struct {
	sealed
	matrix *Matrix[C]
}

func (m *Matrix[C]) newCase(p cases.Point) Case[C] { return Case[C]{cases.Seal(p), m} }

// Name is "os=ubuntu,version=1.34", followed by ",NAME" for an extra case. It depends on nothing but
// the case's own values, which are escaped as in a URL's query.
func (c Case[C]) Name() string { return cases.Unseal(c).Name() }

// Value returns the case's value on an axis. It panics if the matrix has no such axis.
func (c Case[C]) Value(axis string) string { return cases.Unseal(c).Value(axis) }

// Extra returns the name that [Matrix.Extra] gave the case, or "" for any other case.
func (c Case[C]) Extra() string { return cases.Unseal(c).Extra() }

// Filler chains the fillers of the case's values, in the order of the axes.
func (c Case[C]) Filler() fill.Filler[C] {
	var fillers []fill.Filler[C]
	for _, choice := range c.choices() {
		fillers = append(fillers, choice.fillers...)
	}
	return fill.Chain(fillers...)
}

func (c Case[C]) required() []string {
	var variables []string
	for _, choice := range c.choices() {
		variables = append(variables, choice.requires...)
	}
	return variables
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
