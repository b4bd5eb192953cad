package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Stay checks every version of the assertion's objects while action, if any, runs, while the trial settles, through one
// more reconcile, and then for a.Limit. Those on the way are for passing to judge, and once one has passed none may fail.
// The last must meet the assertion itself.
func (ws *Waits) Stay(ctx context.Context, a Assertion, passing Judge, action func()) error {
	w, onTheWay := a.wait(), a
	onTheWay.Judge = passing
	if err := ws.lacksPods(w); err != nil {
		return err
	}
	if err := ws.calls.up(ctx); err != nil {
		return err
	}
	defer ws.attend()()
	sources, err := ws.objects.sources(w.Targets...)
	if err != nil {
		return err
	}
	watchCtx, cancel := context.WithCancel(quiet(ctx))
	var watching sync.WaitGroup
	defer watching.Wait() // action may end the goroutine, as t.Fatal does
	defer cancel()

	v := &vigil{check: onTheWay.wait().Check, seen: make(chan struct{}, 1)}
	over := make(chan struct{})
	watching.Go(func() {
		defer close(over)
		v.err = watch.Follow(watchCtx, sources, v.observe)
	})
	select {
	case <-v.seen:
	case <-over:
	}

	if action != nil {
		action()
	}
	if _, err := ws.settler.settle(ctx, strict); err != nil {
		return err
	}
	ws.runner.Nudge()
	select {
	case <-time.After(a.Limit):
	case <-over:
	}
	return ws.calls.do(ctx, func(ctx context.Context) error {
		still, err := ws.restForGood(ctx, a)
		if _, doubtful := errors.AsType[*doubt](err); err != nil && !doubtful {
			return err
		}
		doubted := err
		final, err := watch.Now(ctx, sources)
		if err != nil {
			return err
		}
		if err := v.catchUp(ctx, sources, final, over); err != nil {
			return err
		}
		cancel()
		<-over
		if v.lapse != nil {
			miss := v.lapse()
			miss.Summary = "matched, but a later version " + miss.Summary
			return ws.reporter.missed(w, miss, nil)
		}
		if !errors.Is(v.err, context.Canceled) {
			return v.err
		}
		if a.Midway {
			still.stalls = nil
		}
		explain, err := ws.weigh(ctx, a, still, final.State)
		if explain != nil {
			return ws.reporter.missed(w, explain(), err)
		}
		if d, ok := errors.AsType[*doubt](doubted); ok {
			return ws.reporter.missed(w, d.miss(), nil)
		}
		ws.doubts.passed(a, still)
		return err
	})
}

// restForGood settles, and gives a reconciler that fails the time to recover. If it does not, the error is a *doubt.
func (ws *Waits) restForGood(ctx context.Context, a Assertion) (stillness, error) {
	for {
		still, err := ws.settler.rest(ctx, a.rigour())
		current := func() *doubt { return ws.doubts.about(a, still, nil) }
		if err != nil {
			return still, err
		}
		d := current()
		if d == nil {
			return still, nil
		}
		if ws.doubts.outwait(ctx, 0, current, func(Explainer) {}) != nil {
			return still, d
		}
	}
}

// vigil judges one version after another.
type vigil struct {
	check func(watch.State) (Explainer, error)
	seen  chan struct{}
	held  bool
	lapse Explainer
	err   error

	mu     sync.Mutex
	judged watch.Moment // the latest
}

func (v *vigil) observe(now watch.Moment) (bool, error) {
	explain, err := v.check(now.State)
	if v.held {
		v.lapse = explain
	}
	v.held = v.held || explain == nil
	v.mu.Lock()
	v.judged = now
	v.mu.Unlock()
	select {
	case v.seen <- struct{}{}:
	default:
	}
	return v.lapse != nil, err
}

// catchUp returns once the vigil has judged every change that led to the final state, or is over.
func (v *vigil) catchUp(ctx context.Context, sources []watch.Source, final watch.Moment, over <-chan struct{}) error {
	for {
		v.mu.Lock()
		judged := v.judged
		v.mu.Unlock()
		if caughtUp, err := watch.Reached(ctx, sources, judged, final); caughtUp || err != nil {
			return err
		}
		select {
		case <-v.seen:
		case <-over:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
