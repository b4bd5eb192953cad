package engine

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// rigour is how much a caller asks of settling. Each level includes the one before.
type rigour int

const (
	// lenient does without a controller that cannot be tracked, and does not wait out a long minReadySeconds or Job.
	lenient rigour = iota
	strict
	// patient also lets a short poll run out, in case the reconciler is counting the time.
	patient
)

// SettleControllers waits until the controllers have seen everything and have nothing running or due.
func (t *Trial) SettleControllers(ctx context.Context) error { return t.settleControllers(ctx, strict) }

func (t *Trial) settleControllers(ctx context.Context, r rigour) error {
	return t.Do(ctx, func(ctx context.Context) error {
		_, _, err := t.settleHost(ctx, r)
		return err
	})
}

// Settle waits until, at one moment, the controllers have settled, their
// pending requeues change nothing, and every workload has rolled out or is held up.
func (t *Trial) Settle(ctx context.Context) error { return t.settle(ctx, strict) }

// SettleFully is Settle for a test, which may go on to conclude that something does not happen.
func (t *Trial) SettleFully(ctx context.Context) error { return t.settle(ctx, patient) }

func (t *Trial) settle(ctx context.Context, r rigour) error {
	return t.Do(ctx, func(ctx context.Context) error {
		_, err := t.rest(ctx, r)
		return err
	})
}

// Reconcile has the controllers reconcile once more all that they ever have, and settles before and after.
func (t *Trial) Reconcile(ctx context.Context) error {
	if err := t.Settle(ctx); err != nil {
		return err
	}
	if t.host.Kick() == 0 {
		return t.Explain(errors.New("there is nothing to reconcile: no controller of the trial has had a request"))
	}
	return t.Settle(ctx)
}

// Requeues are run early until fruitlessRequeues rounds in a row change nothing. A reconciler
// that stamps each poll changes something every time, so fruitfulRequeues rounds are the most.
const (
	fruitlessRequeues = 3
	fruitfulRequeues  = 32
)

// A requeue that is of no use early is waited for, if it is due this soon.
const (
	fixedHorizon = 5 * time.Second
	pollHorizon  = 2 * time.Second
	clockWaits   = 8 // in one settling
)

// rest brings the trial to the state that its last step leads to.
func (t *Trial) rest(ctx context.Context, r rigour) (stillness, error) {
	done, err := t.host.TakeTurn(ctx)
	if err != nil {
		return stillness{}, fmt.Errorf("the trial does not settle: %w", err)
	}
	defer done()
	defer t.host.PutOffRequeues()()
	still, err := t.calm(ctx, r)
	if err == nil {
		still, err = t.runRequeues(ctx, r, still)
	}
	// A poll is let run out once, as it would come for ever. A fixed moment may be the first of several.
	horizon, polls := time.Now().Add(fixedHorizon), r == patient
	for waits := 0; err == nil && waits < clockWaits; waits, polls = waits+1, false {
		due, ok := t.dueSoon(horizon, polls)
		if !ok {
			break
		}
		select {
		case <-time.After(time.Until(due)):
			still, err = t.runRequeues(ctx, r, still)
		case <-ctx.Done():
			err = fmt.Errorf("the reconciler waits for a RequeueAfter: %w", context.Cause(ctx))
		}
	}
	return still, err
}

func (t *Trial) runRequeues(ctx context.Context, r rigour, still stillness) (stillness, error) {
	for fruitless, fruitful := 0, 0; fruitless < fruitlessRequeues && fruitful < fruitfulRequeues; {
		if !t.host.Hurry() && t.host.StillAt(still.progress) {
			break
		}
		progress, _, err := t.settleHost(ctx, r)
		if fruitless++; err == nil && progress != still.progress {
			fruitless, fruitful = 0, fruitful+1
			still, err = t.calm(ctx, r)
		}
		if err != nil {
			return still, err
		}
	}
	return still, nil
}

// dueSoon returns when the last of the requeues that are worth waiting for is due.
func (t *Trial) dueSoon(horizon time.Time, polls bool) (last time.Time, ok bool) {
	for _, requeue := range t.host.Requeues() {
		if (requeue.Fixed && requeue.Due.Before(horizon) || polls && time.Until(requeue.Due) <= pollHorizon) && requeue.Due.After(last) {
			last, ok = requeue.Due, true
		}
	}
	return last, ok
}
