package results

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// history is all that the records of one job say of one case. Every parallel process lists all
// cases and has outcomes for some, and go test -count or a second run adds more.
type history struct {
	planned   Planned
	outcome   event
	began     time.Time // of the record that gave the outcome
	first     bool      // in that record
	passed    bool
	artifacts []string
}

// add takes the records in the order in which they began. The worst outcome counts, except that
// a pass in an earlier run does not stand in for a case that a later run skipped.
func (h *history) add(r *record, planned Planned) {
	outcome := r.outcomes[planned.Name]
	h.passed = h.passed || outcome.Status == Pass
	h.artifacts = append(h.artifacts, r.artifacts[planned.Name]...)
	skippedSince := outcome.Status == Skip && h.outcome.Status == Pass && r.Began.After(h.began)
	if weight(outcome.Status) < weight(h.outcome.Status) && !skippedSince {
		return
	}
	if h.outcome.Flaky && outcome.Status == Pass && !outcome.Flaky {
		return
	}
	h.planned, h.outcome, h.began, h.first = planned, outcome, r.Began, r.first[planned.Name] && !r.predatesWholes()
}

// mergeSuites also counts, by job, the cases that the test runner's filters left out.
func mergeSuites(records []record) (suites []Suite, filtered map[Place]int) {
	type suiteKey struct{ pkg, test, matrix, axes string }
	type caseKey struct {
		place Place
		name  string
	}
	type merged struct {
		plan  Plan
		cases map[caseKey]*history
	}
	all := map[suiteKey]merged{}
	for _, r := range records {
		key := suiteKey{r.Package, r.Test, r.Matrix, strings.Join(r.Axes, ",")}
		m, ok := all[key]
		if !ok {
			m = merged{r.Plan, map[caseKey]*history{}}
			all[key] = m
		}
		for _, c := range r.Cases {
			key := caseKey{r.Place, c.Name}
			if m.cases[key] == nil {
				m.cases[key] = &history{}
			}
			m.cases[key].add(&r, c)
		}
	}

	suites, filtered = []Suite{}, map[Place]int{}
	for _, m := range all {
		suite := Suite{Package: m.plan.Package, Test: m.plan.Test, Matrix: m.plan.Matrix, Axes: m.plan.Axes}
		for key, h := range m.cases {
			if h.outcome.Status == unselected {
				filtered[key.place]++
				continue
			}
			c := h.newCase(key.place, suite.Axes)
			suite.Cases = append(suite.Cases, c)
			suite.Add(c.Status)
		}
		if len(suite.Cases) == 0 {
			continue
		}
		slices.SortFunc(suite.Cases, func(a, b Case) int {
			if a.Name == b.Name {
				return comparePlaces(a.Place, b.Place)
			}
			return CompareNaturally(a.Name, b.Name)
		})
		suite.Suspects = suite.suspects()
		suites = append(suites, suite)
	}
	slices.SortFunc(suites, func(a, b Suite) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test),
			cmp.Compare(a.Matrix, b.Matrix), slices.Compare(a.Axes, b.Axes))
	})
	return suites, filtered
}

func (h *history) newCase(place Place, axes []string) Case {
	planned, outcome := h.planned, h.outcome
	c := Case{
		Name: planned.Name, Job: place.JobName(), Place: place, Values: map[string]string{}, Extra: planned.Extra,
		Status: outcome.Status, Seconds: outcome.Seconds, Message: outcome.Message, Rerun: planned.Rerun,
		Flaky: outcome.Flaky || (outcome.Status == Fail && h.passed), First: h.first, Artifacts: h.artifacts,
	}
	for i, axis := range axes {
		c.Values[axis] = planned.Values[i]
	}
	switch outcome.Status {
	case started:
		c.Status, c.Message = Fail, "The process ended while this case was running."
	case "", paused:
		c.Status, c.Message, c.NotRun = Fail, "The job ended before this case ran.", true
	}
	return c
}
