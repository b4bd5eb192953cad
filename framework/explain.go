package framework

import (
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
