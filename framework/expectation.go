package framework

import (
	"errors"
	"slices"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/mismatch"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// expectation is what a wait asks of a value: that all matchers match, or that none does.
type expectation struct {
	matchers []types.GomegaMatcher
	negated  bool
}

func wanted(matchers []types.GomegaMatcher) expectation { return expectation{matchers: matchers} }

func unwanted(matcher types.GomegaMatcher) expectation {
	return expectation{matchers: []types.GomegaMatcher{matcher}, negated: true}
}

func (e expectation) needsPods() bool {
	return slices.ContainsFunc(e.matchers, func(matcher types.GomegaMatcher) bool {
		needer, ok := matcher.(mismatch.PodNeeder)
		return ok && needer.NeedsPods()
	})
}

func (e expectation) settles() bool {
	return slices.ContainsFunc(e.matchers, func(matcher types.GomegaMatcher) bool {
		settler, ok := matcher.(mismatch.Settler)
		return ok && settler.Settles()
	})
}

var errFinal = errors.New("a matcher says that its verdict is final")

// judge returns nil when the value is as expected. As in Gomega's Eventually, a matcher's
// error is a miss like any other, since a later version may have the field that it lacked.
func (e expectation) judge(actual any) (engine.Explainer, error) {
	var explanations []func(*report.Miss)
	var final error
	for _, matcher := range e.matchers {
		matched, err := matcher.Match(actual)
		if err == nil && matched != e.negated {
			continue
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
