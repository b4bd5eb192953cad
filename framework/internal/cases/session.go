package cases

import (
	"errors"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// Session is one test's run of one matrix: what the go test and the Ginkgo adapter have in common.
type Session struct {
	*results.Log
	settings settings.Settings
	filter   func(Point) []string
}

// Begin records what a test is about to run, under the process if that is watched. The points and selectErr are the outcome
// of its selection; filter gives the arguments of go test that leave one case of this test, and no other test.
// The error is selectErr, joined with any of its own.
func Begin(process *results.Process, matrix, test string, points []Point, selectErr error, filter func(Point) []string) (*Session, error) {
	s := &Session{filter: filter}
	s.settings, _ = settings.Load() // the selection has met the same error; the variables that parse are still set
	plan := newPlan(s.settings)
	plan.Test, plan.Matrix = test, matrix
	if len(points) > 0 && s.settings.Results != "" {
		plan.Axes = points[0].def.axisNames()
		if whole := points[0].whole; whole != nil {
			plan.Whole = *whole
		}
		for _, p := range points {
			plan.Cases = append(plan.Cases, results.Planned{Name: p.Name(), Values: p.values, Extra: p.extra, Rerun: s.Rerun(p)})
		}
	}
	var err error
	if s.Log, err = process.Create(s.settings.Results, plan); err != nil {
		return nil, err
	}
	if selectErr != nil && !errors.Is(selectErr, ErrElsewhere) {
		return nil, errors.Join(selectErr, s.Problem(selectErr.Error()))
	}
	return s, selectErr
}

// Rerun returns the shell command that runs one case alone, from any directory of the module.
// It pins every axis, which brings the case back whatever was narrowed, new or chosen pairwise.
func (s *Session) Rerun(p Point) string {
	var axes []variable
	for i, axis := range p.def.Axes {
		axes = append(axes, variable{axis.Variable(), p.At(i)})
	}
	return shellLine(s.settings, axes, goTest(s.filter(p)))
}
