package framework

import (
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/mismatch"
	"github.com/seatrial/seatrial/framework/internal/report"
)

func (e expectation) explain(miss *report.Miss, matcher types.GomegaMatcher, actual any, err error) {
	if err != nil {
		miss.Details = append(miss.Details, err.Error())
		return
	}
	if e.negated {
		miss.Details = append(miss.Details, matcher.NegatedFailureMessage(actual))
		return
	}
	if lister, ok := matcher.(mismatch.Lister); ok {
		if found, err := lister.Mismatches(actual); err == nil && len(found) > 0 {
			miss.Mismatches = append(miss.Mismatches, found...)
			return
		}
	}
	miss.Details = append(miss.Details, matcher.FailureMessage(actual))
}
