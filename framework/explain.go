package framework

import (
	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
)

func (e expectation) explain(miss *report.Miss, matcher types.GomegaMatcher, actual any, err error) {
	if lister, ok := matcher.(mismatch.Lister); ok && err == nil && !e.negated {
		if found, err := lister.Mismatches(actual); err == nil && len(found) > 0 {
			miss.Mismatches = append(miss.Mismatches, found...)
			return
		}
	}
	miss.Details = append(miss.Details, redact.NewActual("", actual).Explain(matcher, e.negated, err))
}

// missOfEmpty describes an empty list that the expectation does not allow for.
func (e expectation) missOfEmpty(none any) report.Miss {
	miss := report.Miss{Summary: "is empty"}
	for _, matcher := range e.matchers {
		if !anyWithin([]types.GomegaMatcher{matcher}, isA[*matchers.HaveLenMatcher]) {
			continue
		}
		if matched, err := matcher.Match(none); err == nil && matched == e.negated {
			e.explain(&miss, matcher, none, nil)
		}
	}
	if explain, err := e.judge(none); len(e.matchers) > 0 && explain == nil && err == nil {
		miss.Details = append(miss.Details, "With no members to judge, a match proves nothing. To allow for none, say so with BeEmpty.")
	}
	return miss
}
