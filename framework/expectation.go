package framework

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/mismatch"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/undecided"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/wanted"
)

// expectation is what a wait asks of a value: that all matchers match, or that none does.
type expectation struct {
	matchers []types.GomegaMatcher
	negated  bool
	// inPassing takes a status at its word, although the spec has moved on. Every update makes such a version.
	inPassing bool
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

// anyWithin asks about the matchers, and about those that they combine or pass a part of the value on to.
func anyWithin(list []types.GomegaMatcher, is func(types.GomegaMatcher) bool) bool {
	return slices.ContainsFunc(list, func(matcher types.GomegaMatcher) bool { return is(matcher) || anyWithin(parts(matcher), is) })
}

func parts(matcher types.GomegaMatcher) []types.GomegaMatcher {
	var inner []any
	switch m := matcher.(type) {
	case interface{ Parts() []types.GomegaMatcher }:
		return m.Parts()
	case *matchers.AndMatcher:
		return m.Matchers
	case *matchers.OrMatcher:
		return m.Matchers
	case *matchers.NotMatcher:
		inner = []any{m.Matcher}
	case *matchers.WithTransformMatcher:
		inner = []any{m.Matcher}
	case *matchers.HaveValueMatcher:
		inner = []any{m.Matcher}
	case *matchers.HaveFieldMatcher:
		inner = []any{m.Expected}
	case *matchers.HaveEachMatcher:
		inner = []any{m.Element}
	case *matchers.ContainElementMatcher:
		inner = []any{m.Element}
	case *matchers.HaveKeyWithValueMatcher:
		inner = []any{m.Value}
	case *matchers.ConsistOfMatcher:
		inner = m.Elements
	case *matchers.ContainElementsMatcher:
		inner = m.Elements
	case *matchers.HaveExactElementsMatcher:
		inner = m.Elements
	}
	var found []types.GomegaMatcher
	for _, value := range inner {
		if part, ok := value.(types.GomegaMatcher); ok {
			found = append(found, part)
		}
	}
	return found
}

// halfDenied returns why the negation of a matcher within this one says less than it seems to, if it does.
func halfDenied(matcher types.GomegaMatcher, actual any) (err error) {
	anyWithin([]types.GomegaMatcher{matcher}, func(part types.GomegaMatcher) bool {
		if not, ok := part.(*matchers.NotMatcher); ok {
			if denied, ok := not.Matcher.(undecided.Deniable); ok {
				err = denied.Deny(actual)
			}
		}
		return err != nil
	})
	return err
}

// misspeltHost returns an error if the expectation denies something about a hostname
// that no machine has, and that is a slip for one. A spare or a machine that has left may be named.
func (e expectation) misspeltHost(machines []backend.Node) (err error) {
	if !e.negative() {
		return nil
	}
	anyWithin(e.matchers, func(matcher types.GomegaMatcher) bool {
		named, ok := matcher.(interface{ Hostnames() []string })
		if !ok {
			return false
		}
		for _, name := range named.Hostnames() {
			near := slices.IndexFunc(machines, func(m backend.Node) bool { return suggest.Slip(name, m.Hostname) })
			if near >= 0 && !slices.ContainsFunc(machines, func(m backend.Node) bool { return m.Hostname == name }) {
				err = fmt.Errorf("the trial has no machine %q; did you mean %q?", name, machines[near].Hostname)
			}
		}
		return err != nil
	})
	return err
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
		if _, stale := errors.AsType[*undecided.StaleError](err); stale && e.inPassing {
			current := actual.(Object).DeepCopyObject().(Object)
			current.SetGeneration(0)
			matched, err = matcher.Match(current)
		}
		if err == nil && matched != e.negated {
			// It may have passed only because it could not fail, as one that compares an int32 with an int.
			if err = cmp.Or(wanted.Check(matcher, actual), halfDenied(matcher, actual)); err == nil {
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
