package framework

import (
	"errors"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/cases/tally"
)

func (t *Trial) skipIfUnsupported(err error) {
	if unsupported, ok := errors.AsType[*backend.UnsupportedError](err); ok {
		t.tb.Helper()
		t.markSkipped()
		t.env.countSkip(unsupported.Reason)
		t.tb.Skipf("%s", unsupported.Reason)
	}
}

func (t *Trial) markSkipped() {
	if !t.skipped.Swap(true) {
		tally.Record(tally.Counts{Skipped: 1})
	}
}

func wasSkipped(tb TB) bool {
	skipper, ok := tb.(interface{ Skipped() bool })
	return ok && skipper.Skipped()
}

func (e *Env) countSkip(reason string) {
	tally.Record(tally.Counts{Lacking: map[string]int{reason: 1}})
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.skips == nil {
		e.skips = map[string]int{}
	}
	e.skips[reason]++
}
