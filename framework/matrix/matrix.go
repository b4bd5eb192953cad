// Package matrix turns a few named axes into many test cases.
//
// An [Axis] is one thing that varies, such as the operating system, and each of its values has fillers.
// A [Case] takes one value from every axis. [New] makes the matrix of all such cases.
//
// A value can also carry a flow: the steps that follow the first apply ([Choice.Then]). [Play] applies a case
// and plays them. A case is skipped before it starts if the fillers of any step miss an environment variable.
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
	"errors"
	"fmt"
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

	base  *C
	first []fill.Filler[C]
	last  []func(Case[C]) fill.Filler[C]

	exclusions []func(Case[C]) bool
	requires   []func(Case[C]) []string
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
	for _, axis := range axes {
		for _, choice := range axis.choices {
			m.def.Fault(choice.check(axis.name + "="))
		}
	}
	return m.Requires(Case[C].required)
}

func (m *Matrix[C]) with(change func(*Matrix[C])) *Matrix[C] {
	changed := *m
	change(&changed)
	// These functions get cases of the new matrix, so that the order of the calls that define it does not matter.
	changed.def.Exclusions, changed.def.Requires = nil, nil
	for _, excluded := range changed.exclusions {
		changed.def.ExcludeFunc(func(p cases.Point) bool { return excluded(changed.newCase(p)) })
	}
	for _, variables := range changed.requires {
		changed.def.Require(func(p cases.Point) []string { return variables(changed.newCase(p)) })
	}
	changed.def.Reads = func(p cases.Point) ([]string, error) { return changed.newCase(p).missing() }
	cases.Matrices.Add(&changed.def)
	return &changed
}

// Base gives the config to which [Play] applies each case, and fillers that come before those of the values.
// The config must not change afterwards. A second use replaces the first.
func (m *Matrix[C]) Base(config *C, fillers ...fill.Filler[C]) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		if config == nil {
			m.def.Fault(errors.New("its Base is nil"))
		}
		m.base, m.first = config, slices.Clone(fillers)
	})
}

// Last adds a filler that ends the first apply and every update. It is for one that follows
// from the rest of the config, as an image does from the version. A second use adds to the first.
func (m *Matrix[C]) Last(filler func(Case[C]) fill.Filler[C]) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		if filler == nil {
			m.def.Fault(errors.New("the function of its Last is nil"))
		}
		m.last = append(slices.Clip(m.last), filler)
	})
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
	return m.with(func(m *Matrix[C]) { m.exclusions = append(slices.Clip(m.exclusions), excluded) })
}

// Extra adds one named case, to which no exclusion applies. It has the values that where gives and
// the first value of every other axis; its own fillers come after theirs.
func (m *Matrix[C]) Extra(name string, where Where, fillers ...fill.Filler[C]) *Matrix[C] {
	return m.ExtraValue(where, Value(name, fillers...))
}

// ExtraValue is [Matrix.Extra] for a case that has more than fillers, such as steps. The value gives the case its name.
func (m *Matrix[C]) ExtraValue(where Where, value Choice[C]) *Matrix[C] {
	return m.with(func(m *Matrix[C]) {
		m.def.AddExtra(value.name, where)
		m.def.Fault(value.check("extra case "))
		m.extras = append(slices.Clip(m.extras), value)
	})
}

// Pairwise runs, in place of the full product, few cases in which every two values of different
// axes meet, unless the exclusions keep them apart. The same definition always gives the same cases.
func (m *Matrix[C]) Pairwise() *Matrix[C] {
	return m.with(func(m *Matrix[C]) { m.def.Pairwise = true })
}

// Requires adds environment variables that a case needs and that its fillers do not read; see also [Choice.Requires].
// If any of either kind is unset or blank, the case is skipped, or fails when CI is set, and all that are missing are named.
func (m *Matrix[C]) Requires(variables func(Case[C]) []string) *Matrix[C] {
	return m.with(func(m *Matrix[C]) { m.requires = append(slices.Clip(m.requires), variables) })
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
	var all []Case[C]
	for _, p := range points {
		c := m.newCase(p)
		progress := new(cases.Progress)
		if err := c.prepare(progress); err != nil {
			return nil, fmt.Errorf("matrix %s: case %s: %w", m.Name(), c.Name(), err)
		}
		c.sealed = cases.Seal(p, progress)
		all = append(all, c)
	}
	return all, err
}
