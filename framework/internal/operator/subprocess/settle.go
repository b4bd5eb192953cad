package subprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/proxy"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// A reconcile that fails is run again until fruitlessRetries in a row change nothing. One that counts them in its status gets fruitfulRetries.
const (
	fruitlessRetries = 3
	fruitfulRetries  = 32
)

// confirmation is how many quiet periods make sure of one, and backOff how many an operator gets to try a failed write again.
const (
	confirmation = 4
	backOff      = 20
)

// Settle returns once the process has been sent the latest version of all that it watches, and is doing nothing.
// Retries after an error are made at once, until they change nothing any more.
func (r *runner) Settle(ctx context.Context) (progress int, err error) {
	m, err := r.settle(ctx, false)
	return m.progress, err
}

// Infers reports whether the operator had no metrics to go by when it last settled.
func (r *runner) Infers() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.outcome.last.Certain()
}

// Confirm is Settle with a longer quiet period.
func (r *runner) Confirm(ctx context.Context) (progress int, err error) {
	m, err := r.settle(ctx, true)
	// An operator that polls sees what has become of its objects only in its next round.
	if err == nil && r.current().awaitPoll(ctx) {
		m, err = r.settle(ctx, false)
	}
	return m.progress, cmp.Or(err, context.Cause(ctx))
}

// Remarks say how the operator was brought to rest, where that may explain a failure.
func (r *runner) Remarks() (remarks []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outcome
	if o.reconciled && !o.last.Certain() {
		remarks = append(remarks, r.inferredRemark())
		if w := o.dropped(r.cfg.Traffic); w != nil {
			remarks = append(remarks, fmt.Sprintf("it has not tried %s again; if it would after more than %s, raise process.Quiet", w, backOff*r.spec.Quiet))
		}
	}
	if o.restartedAt >= 0 {
		remarks = append(remarks, restartedRemark)
	}
	return remarks
}

func (r *runner) inferredRemark() string {
	return fmt.Sprintf("settling is inferred from a quiet period of %s, since the operator serves no metrics of controller-runtime", r.spec.Quiet)
}

const restartedRemark = "the operator has been restarted to make it reconcile, since it showed no sign of heeding events that were sent again"

// ReconcilesStale says that settling reconciles once more while watches are held back, and then lets them go.
func (*runner) ReconcilesStale() {}

func (r *runner) settle(ctx context.Context, sure bool) (moment, error) {
	if err := r.settling.lock(ctx); err != nil {
		return moment{}, err
	}
	defer r.settling.unlock()
	_, release, err := r.alive(ctx)
	if err != nil {
		return moment{}, err
	}
	defer release()
	// Another view is news to the process, even if an earlier life has been sent all its versions.
	views := r.cfg.Traffic.ViewCount()
	r.update(func() { r.progress, r.views = r.progress+views-r.views, views })

	p := patience{firstWrite: r.cfg.Traffic.WriteCount(), quiet: func(s proxy.State) time.Duration { return r.quiet(s, sure) }}
	holding := false
	for retries := (retries{progress: -1}); ; {
		l, err := r.ensureLife(ctx)
		if err != nil {
			return moment{}, err
		}
		m, err := l.rest(ctx, p)
		if errors.Is(err, errEnded) {
			continue
		}
		if err == nil {
			err = l.panicked(m)
		}
		if err != nil {
			return moment{}, err
		}
		switch heeded := r.noteRest(l, m); {
		case l.ctx.Err() != nil:
		case holding:
			holding = false
			r.cfg.Traffic.ReleaseWatches()
		case r.cfg.Traffic.ClaimHold(nil):
			holding = true
			l.proxy.Resend(true)
		case !heeded:
			r.restarted.Do(func() { r.trial.Logf("%s", restartedRemark) })
			l.end(errEnded)
		case r.wantsRetry(&retries, m):
			r.nudge(l, failed)
		default:
			r.conclude(l, m)
			return m, nil
		}
	}
}

// retries counts those of one settling.
type retries struct{ progress, fruitless, all int }

func (r *runner) wantsRetry(t *retries, m moment) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outcome
	if !o.wouldRetry(r.cfg.Traffic) || o.restartedAt == m.progress {
		return false
	}
	if t.progress != m.progress {
		t.progress, t.fruitless = m.progress, 0
		if o.failing != nil && o.concludedAt == m.progress {
			t.fruitless = fruitlessRetries - 1 // each retry doubles the operator's own back-off
		}
	}
	t.fruitless, t.all = t.fruitless+1, t.all+1
	return t.fruitless <= fruitlessRetries && t.all <= fruitfulRetries
}

// quiet returns the period from which settling is inferred.
func (r *runner) quiet(s proxy.State, sure bool) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case sure && r.outcome.dropped(r.cfg.Traffic) != nil:
		return backOff * r.spec.Quiet
	case sure:
		return confirmation * r.spec.Quiet
	case r.outcome.repeatsItself(s, r.progress):
		return r.spec.Quiet / 10
	}
	return r.spec.Quiet
}

// panicked fails the trial if a controller has recovered from a panic. controller-runtime would log it and try again.
func (l *life) panicked(m moment) error {
	if total := m.Total(); total.Errors == 0 && m.Certain() {
		return nil
	}
	text, found := logs.Panic(l.log())
	if !found && m.Total().Panics == 0 {
		return nil
	}
	err := fmt.Errorf("the operator panicked: %s", cmp.Or(text, "its metrics say so, but its output does not say where"))
	err = report.Blame("panics", err)
	l.runner.cfg.Fatal(err)
	return err
}

// conclude notes how the reconciles of a settled operator have ended.
func (r *runner) conclude(l *life, m moment) {
	if !m.Certain() {
		r.inferred.Do(func() { r.trial.Logf("%s", r.inferredRemark()) })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outcome
	o.concludedAt, o.failing = m.progress, nil
	grown := m.Since(o.base.Reading)
	if grown.Total().Errors > 0 {
		o.failing = reconcileErrors(l.log(), grown)
	}
}
