package framework

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
	"github.com/seatrial/seatrial/internal/wanted"
)

// expectation is what a wait asks of a value: that all matchers match, or that none does.
type expectation struct {
	matchers []types.GomegaMatcher
	negated  bool
	// inPassing is for the versions that a staying wait sees on the way. It takes a status at its word, although the spec
	// has moved on, and does not ask where a pod runs before it has a node. Every update makes such versions.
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

// allowsNone reports whether the expectation says that a list is, or may be, empty.
func (e expectation) allowsNone() bool {
	return slices.ContainsFunc(e.matchers, func(matcher types.GomegaMatcher) bool { return asksForNone(matcher, !e.negated) })
}

// wantsNone reports whether an empty list is the only one that the expectation allows.
func (e expectation) wantsNone() bool {
	return e.allowsNone() && !anyWithin(e.matchers, isA[*matchers.OrMatcher])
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
		actual, ok := e.shownTo(matcher, actual)
		if !ok {
			continue
		}
		matched, err := matcher.Match(actual)
		if _, stale := errors.AsType[*mismatch.StaleError](err); stale && e.inPassing {
			matched, err = matcher.Match(withoutGeneration(actual))
		}
		if err == nil && matched != e.negated {
			// It may have passed only because it could not fail, as one that compares an int32 with an int.
			if err = cmp.Or(wanted.Check(matcher, actual), e.unproven(matcher, actual, matched)); err == nil {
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

// judgeGap is judge for the empty list between a pod and its successor. What is asked of each pod holds of it.
func (e expectation) judgeGap(none any) (engine.Explainer, error) {
	var asked []types.GomegaMatcher
	for _, matcher := range e.matchers {
		asked = append(asked, againstNone(matcher, none, true)...)
	}
	return allOf(asked).judge(none)
}

// shownTo returns the part of a value that a matcher is to judge, and false if there is none.
func (e expectation) shownTo(matcher types.GomegaMatcher, actual any) (any, bool) {
	pods, arePods := actual.([]Pod)
	if !arePods || !e.inPassing || len(pods) == 0 || !anyWithin([]types.GomegaMatcher{matcher}, judgesNodes) {
		return actual, true
	}
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod Pod) bool { return pod.Spec.NodeName == "" })
	return pods, len(pods) > 0
}

func judgesNodes(matcher types.GomegaMatcher) bool {
	placer, ok := matcher.(mismatch.Placer)
	return ok && placer.JudgesNodes()
}

// withoutGeneration copies an object, or a list of them, so that no status is older than its spec.
func withoutGeneration(actual any) any {
	switch one := actual.(type) {
	case Pod:
		one.Pod = withoutGeneration(one.Pod).(*corev1.Pod)
		return one
	case Object:
		one = one.DeepCopyObject().(Object)
		one.SetGeneration(0)
		return one
	}
	members := reflect.ValueOf(actual)
	copies := reflect.MakeSlice(members.Type(), 0, members.Len())
	for _, member := range members.Seq2() {
		copies = reflect.Append(copies, reflect.ValueOf(withoutGeneration(member.Interface())))
	}
	return copies.Interface()
}
