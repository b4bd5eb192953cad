package engine

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// rigour is what a caller asks of settling.
type rigour struct {
	// lenient does without a controller that cannot be tracked, and does not wait out a long minReadySeconds or Job.
	lenient bool
	// polls gives a reconciler that polls quickly some real time, in case it is counting that.
	polls bool
}

var (
	lenient = rigour{lenient: true}
	strict  = rigour{}
	patient = rigour{polls: true}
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
func (t *Trial) Settle(ctx context.Context) error {
	_, err := t.settle(ctx, strict)
	return err
}

// SettleFully is Settle for a test, which may go on to conclude that something does not happen.
func (t *Trial) SettleFully(ctx context.Context) error {
	still, err := t.settle(ctx, patient)
	if err == nil {
		t.endStep(still)
	}
	return err
}

func (t *Trial) settle(ctx context.Context, r rigour) (still stillness, err error) {
	err = t.Do(ctx, func(ctx context.Context) (err error) {
		still, err = t.rest(ctx, r)
		return err
	})
	return still, err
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

// lastRest is what the latest settling has done, which the next need not repeat if the controllers have not moved since.
type lastRest struct {
	progress int
	stamps   bool // every early requeue has changed something
	polled   bool // the polls have had their time
}

// rest brings the trial to the state that its last step leads to.
func (t *Trial) rest(ctx context.Context, r rigour) (stillness, error) {
	done, err := t.host.TakeTurn(ctx)
	if err != nil {
		return stillness{}, fmt.Errorf("the trial does not settle: %w", err)
	}
	defer done()
	defer t.host.PutOffRequeues()()
	still, err := t.calm(ctx, r)
	if err != nil {
		return still, err
	}
	if still.progress != t.rested.progress {
		t.rested = lastRest{}
	}
	still, err = t.runRequeues(ctx, r, still)
	horizon := time.Now().Add(fixedHorizon)
	for waits := 0; err == nil && waits < clockWaits; waits++ {
		due, ok := t.dueSoon(horizon, r.polls)
		if !ok {
			break
		}
		select {
		case <-time.After(time.Until(due)):
			still, err = t.runRequeues(ctx, r, still)
		case <-ctx.Done():
			t.rested.polled = false
			err = fmt.Errorf("the reconciler waits for a RequeueAfter: %w", context.Cause(ctx))
		}
	}
	t.rested.progress = still.progress
	return still, err
}

func (t *Trial) runRequeues(ctx context.Context, r rigour, still stillness) (stillness, error) {
	rounds := fruitfulRequeues
	if t.rested.stamps {
		rounds = fruitlessRequeues
	}
	for fruitless := 0; fruitless < fruitlessRequeues && rounds > 0; {
		if !t.host.Hurry() && t.host.StillAt(still.progress) {
			break
		}
		progress, _, err := t.settleHost(ctx, r)
		if fruitless++; err == nil && progress != still.progress {
			fruitless, rounds = 0, rounds-1
			still, err = t.calm(ctx, r)
		}
		if err != nil {
			return still, err
		}
	}
	t.rested.stamps = rounds == 0
	return still, nil
}

// dueSoon returns until when the requeues are worth waiting for. A fixed moment
// may be the first of several. Polls have their time once, as they would come for ever.
func (t *Trial) dueSoon(horizon time.Time, polls bool) (last time.Time, ok bool) {
	for _, requeue := range t.host.Requeues() {
		due := requeue.Due
		switch {
		case requeue.Fixed && due.Before(horizon):
		case polls && !t.rested.polled && time.Until(due) <= pollHorizon:
			due, t.rested.polled = time.Now().Add(pollHorizon), true
		default:
			continue
		}
		if due.After(last) {
			last, ok = due, true
		}
	}
	return last, ok
}
