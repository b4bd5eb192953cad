package framework

import (
	"errors"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

func (t *Trial) skipIfUnsupported(err error) {
	if unsupported, ok := errors.AsType[*backend.UnsupportedError](err); ok {
		t.tb.Helper()
		t.skipped.Store(true)
		t.env.countSkip(unsupported.Reason)
		t.tb.Skipf("%s", unsupported.Reason)
	}
}

func wasSkipped(tb TB) bool {
	skipper, ok := tb.(interface{ Skipped() bool })
	return ok && skipper.Skipped()
}

func (e *Env) countSkip(reason string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.skips == nil {
		e.skips = map[string]int{}
	}
	e.skips[reason]++
}
