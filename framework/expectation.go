package framework

import (
	"cmp"
	"errors"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
	"github.com/seatrial/seatrial/internal/wanted"
)

// expectation is what a wait asks of a value: that all matchers match, or that none does.
type expectation struct {
	matchers []types.GomegaMatcher
	negated  bool
	// inPassing takes a status at its word, although the spec has moved on. Every update makes such a version.
	inPassing bool
	// staying is for the matchers of a staying wait.
	staying bool
}

func allOf(matchers []types.GomegaMatcher) expectation { return expectation{matchers: matchers} }

func negationOf(matcher types.GomegaMatcher) expectation {
	return expectation{matchers: []types.GomegaMatcher{matcher}, negated: true}
}

func (e expectation) needsPods() bool {
	return anyWithin(e.matchers, func(matcher types.GomegaMatcher) bool {
		needer, ok := matcher.(mismatch.PodNeeder)
		return ok && needer.NeedsPods()
	})
}

// negative reports whether the expectation denies something, however it is written.
func (e expectation) negative() bool {
	return e.negated || anyWithin(e.matchers, func(matcher types.GomegaMatcher) bool {
		not, ok := matcher.(*matchers.NotMatcher)
		if !ok {
			return false
		}
		switch not.Matcher.(type) {
		case *matchers.BeEmptyMatcher, *matchers.BeNilMatcher, *matchers.BeZeroMatcher:
			return false // this says that something is there
		}
		return true
	})
}

// deniedHosts returns the hostnames in an expectation that denies something.
func (e expectation) deniedHosts() (hostnames []string) {
	if !e.negative() {
		return nil
	}
	anyWithin(e.matchers, func(matcher types.GomegaMatcher) bool {
		if named, ok := matcher.(interface{ Hostnames() []string }); ok {
			hostnames = append(hostnames, named.Hostnames()...)
		}
		return false
	})
	return hostnames
}

var errFinal = errors.New("a matcher says that its verdict is final")

// judge returns nil when the value is as expected. As in Gomega's Eventually, a matcher's
// error is a miss like any other, since a later version may have the field that it lacked.
func (e expectation) judge(actual any) (engine.Explainer, error) {
	var explanations []func(*report.Miss)
	var final error
	for _, matcher := range e.matchers {
		if matcher == nil {
			return nil, errors.New("a matcher is nil")
		}
		matched, err := matcher.Match(actual)
		if _, stale := errors.AsType[*mismatch.StaleError](err); stale && e.inPassing {
			current := actual.(Object).DeepCopyObject().(Object)
			current.SetGeneration(0)
			matched, err = matcher.Match(current)
		}
		if err == nil && matched != e.negated {
			// It may have passed only because it could not fail, as one that compares an int32 with an int.
			if err = cmp.Or(wanted.Check(matcher, actual), unproven(matcher, actual, matched)); err == nil {
				continue
			}
		}
		var signal interface{ IsStopTrying() bool }
		if errors.As(err, &signal) && signal.IsStopTrying() || !types.MatchMayChangeInTheFuture(matcher, actual) {
			final = errFinal
		}
		explanations = append(explanations, func(miss *report.Miss) { e.explain(miss, matcher, actual, err) })
	}
	if explanations == nil {
		return nil, nil
	}
	return func() report.Miss {
		miss := report.Miss{Summary: "does not match"}
		if e.negated {
			miss.Summary = "matches, but should not"
		}
		for _, explain := range explanations {
			explain(&miss)
		}
		return miss
	}, final
}
