package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

var errClosed = errors.New("the trial is closed")

// Outcome is how the test that used a trial has ended.
type Outcome int

// The outcomes.
const (
	Passed    Outcome = iota // so far: Finish may still find something
	Failed                   // artefacts are saved, and the trial may be kept
	Abandoned                // skipped, or a side trial that nobody will look at
)

// Close tears the trial down without judging it.
func (t *Trial) Close(ctx context.Context) error { return t.Finish(ctx, Abandoned) }

// Finish stops the controllers and tears the trial down. After a pass it returns what must not go unnoticed:
// a panic that no wait reported, a fault that never fired, a rule that was expected in vain.
func (t *Trial) Finish(ctx context.Context, outcome Outcome) (err error) {
	t.closed.Do(func() {
		t.up.Do(func() { t.upErr = errClosed })
		if outcome == Passed && t.runner != nil && (t.record.Unfired() != nil || len(t.doubts.expectedErrors()) > 0) {
			err = t.settler.settleOperator(ctx, strict) // the write or the error that the test counts on may be on its way
		}
		if outcome == Passed && t.life.Err() == nil {
			err = errors.Join(err, t.unmatchedPods(ctx), t.unmatchedStandIns(ctx))
		}
		if t.runner != nil {
			ctx, cancel := context.WithTimeout(ctx, t.Env.Timeout())
			err = errors.Join(err, t.runner.Stop(ctx))
			cancel()
		}
		if t.parent != nil && t.takesSharedNames() {
			t.parent.forksShareNames.Store(true)
		}
		if outcome == Passed {
			if err = errors.Join(err, t.unnoticed()); err != nil {
				outcome = Failed
				t.Reporter.Reported(err)
			}
		}
		err = errors.Join(err, t.tearDown(ctx, outcome == Failed), t.boxes.close(), t.releaseName(ctx))
		t.end(errClosed)
		t.Env.mu.Lock()
		defer t.Env.mu.Unlock()
		delete(t.Env.trials, t)
	})
	return err
}

func (t *Trial) unnoticed() error {
	var errs []error
	if fatal := context.Cause(t.life); !t.Reporter.hasReported(fatal) {
		errs = append(errs, fatal)
	}
	errs = append(errs, t.Rules.expectedInVain()...)
	for _, text := range t.doubts.expectedErrors() {
		if text == "" {
			errs = append(errs, errors.New("ExpectReconcileErrors has an empty text, which any error would contain"))
		} else if t.runner == nil || !t.inspector().HasFailedWith(text) && !strings.Contains(t.network.Lacking(), text) {
			errs = append(errs, fmt.Errorf("a reconcile error with %q was expected, but there was none", text))
		}
	}
	if t.runner != nil {
		errs = append(errs, t.record.Unfired())
	} else if len(t.Options.Faults) > 0 {
		errs = append(errs, errors.New("the trial has faults, but nothing was applied"))
	}
	return t.Reporter.Explain(errors.Join(errs...))
}
