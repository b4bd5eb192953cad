// Package matrix turns a few named axes into many test cases.
//
// An [Axis] is one thing that varies, such as the operating system, and each of its values has fillers.
// A [Case] takes one value from every axis. [New] makes the matrix of all such cases.
//
// One definition yields go test subtests ([Matrix.Run]), Ginkgo specs with labels
// (suite.DescribeMatrix) and CI jobs ([Matrix.Jobs]). Environment variables choose among the cases:
//
//	SEATRIAL_AXIS_OS=ubuntu,redhat   narrows the axis "os"; an open axis also takes new values
//	SEATRIAL_SHARD=2/5               runs the second of five disjoint parts
//	SEATRIAL_RESULTS=/tmp/results    records the outcomes for "seatrial report"
//
// An unknown axis or value, and a selection that leaves no case, fail the test.
package matrix

import (
	"runtime"
	"slices"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/internal/settings"
)

// Matrix is a set of cases for a config of type C. Its methods return a changed copy, and
// mistakes in the definition are reported when the cases are asked for.
type Matrix[C any] struct {
	def    cases.Def
	axes   []Dimension[C]
	extras []Choice[C]
}

// New returns the full product of the axes. A name is a letter, then letters, digits, - or _.
//
// The variables apply to every matrix of a test binary, and an axis or value is unknown only if
// none of them has it. So give each matrix a name of its own, and declare it at package level.
func New[C any](name string, axes ...Dimension[C]) *Matrix[C] {
	_, file, _, _ := runtime.Caller(1)
	cases.Announce(file)
	m := &Matrix[C]{axes: slices.Clone(axes)}
	var names []cases.Axis
	for _, axis := range axes {
		names = append(names, axis.names())
	}
	m.def = cases.New(name, names)
	return m.Requires(Case[C].required)
}

func (m *Matrix[C]) with(change func(*Matrix[C])) *Matrix[C] {
	changed := *m
	change(&changed)
	cases.Matrices.Add(&changed.def)
	return &changed
}

// Where maps axes to values, as SEATRIAL_AXIS_<NAME> does: several values are separated by commas.
type Where map[string]string

// Exclude leaves out the cases that match on every axis that where names.
// On each of them, where must give a value that the axis lists.
func (m *Matrix[C]) Exclude(where Where) *Matrix[C] {
	return m.with(func(m *Matrix[C]) { m.def.Exclude(where) })
}

// ExcludeFunc leaves out the cases for which excluded returns true. Unlike [Matrix.Exclude], it
// can judge the new values of an open axis. Its answer must depend on nothing but the case.
func (m *Matrix[C]) ExcludeFunc(excluded func(Case[C]) bool) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		m.def.ExcludeFunc(func(p cases.Point) bool { return excluded(m.newCase(p)) })
	})
}

// Extra adds one named case, to which no exclusion applies. It has the values that where gives and
// the first value of every other axis; its own fillers come after theirs.
func (m *Matrix[C]) Extra(name string, where Where, fillers ...fill.Filler[C]) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		m.def.AddExtra(name, where)
		m.extras = append(slices.Clip(m.extras), Value(name, fillers...))
	})
}

// Pairwise runs, in place of the full product, few cases in which every two values of different
// axes meet, unless the exclusions keep them apart. The same definition always gives the same cases.
func (m *Matrix[C]) Pairwise() *Matrix[C] {
	return m.with(func(m *Matrix[C]) { m.def.Pairwise = true })
}

// Requires adds environment variables that a case needs, for names that depend on several axes
// or on none; see also [Choice.Requires]. If any is unset or blank, the case is skipped, or fails
// when CI is set, and all that are missing are named.
func (m *Matrix[C]) Requires(variables func(Case[C]) []string) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		m.def.Require(func(p cases.Point) []string { return variables(m.newCase(p)) })
	})
}

// Name returns the name that was given to [New].
func (m *Matrix[C]) Name() string { return m.def.Name }

// Cases returns the cases that SEATRIAL_AXIS_<NAME> and SEATRIAL_SHARD choose: at least one, or an error.
func (m *Matrix[C]) Cases() ([]Case[C], error) {
	cases.Excuse()
	s, err := settings.Load()
	if err != nil {
		return nil, err
	}
	points, err := cases.Matrices.Select(&m.def, s)
	var cases []Case[C]
	for _, p := range points {
		cases = append(cases, m.newCase(p))
	}
	return cases, err
}
