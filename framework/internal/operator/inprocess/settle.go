package inprocess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// fruitlessRetries is how often a request in back-off is tried against an up-to-date
// cache, with nothing changing, before it counts as settled in its failure.
const fruitlessRetries = 3

// fruitfulRetries bounds the early retries of a reconciler that counts each in its status.
const fruitfulRetries = 32

// Settle returns once the controllers have been given the latest version of all that they watch or
// read from their cache, and have nothing running or due. A RequeueAfter that lies ahead is not due.
// Retries after an error are due, and are made at once, until they change nothing any more.
func (op *runner) Settle(ctx context.Context) (progress int, err error) {
	if len(op.setups) == 0 {
		return 0, nil
	}
	defer op.PutOffRequeues()()
	first := op.cfg.Traffic.WriteCount()

	for fruitless, retriedAt := 0, -1; ; {
		var r *run
		var hot error
		before := progress
		err := op.await(ctx, func() bool {
			r, progress, hot = op.run, op.progress, op.cfg.Traffic.HotLoop(first)
			return hot != nil || op.idle()
		})
		switch {
		case err != nil:
			return 0, op.unsettled(err)
		case hot != nil:
			return 0, hot
		case progress != before:
			fruitless = 0
		}
		if err := r.catchUp(ctx, progress); err != nil {
			return 0, op.unsettled(err)
		}

		settled := false
		op.update(func() {
			if op.run != r || !op.idle() || op.progress != progress {
				return
			}
			fruitless++
			if retriedAt >= 0 && slices.ContainsFunc(op.cfg.Traffic.WritesSince(retriedAt), traffic.Write.Succeeded) && fruitless == 1 {
				op.fruitful++
			}
			retriedAt = op.cfg.Traffic.WriteCount()
			settled = fruitless > fruitlessRetries || op.fruitful >= fruitfulRetries || !op.promote(func(d *delay) bool { return d.retry })
			if r.untracked != nil {
				err = r.untracked
			}
		})
		if settled {
			return progress, err
		}
	}
}

func (op *runner) idle() bool {
	return op.run != nil && op.run.starting == 0 && !slices.ContainsFunc(op.run.queues, func(q *queue) bool { return !q.idle() })
}

// catchUp returns once every handler has been given what the API server holds now, or sooner
// when progress has moved on, since the handlers may then be ahead of what was listed.
func (r *run) catchUp(ctx context.Context, progress int) error {
	op := r.runner
	op.mu.Lock()
	informers := slices.DeleteFunc(slices.Clone(r.informers), func(i *informer) bool { return op.cfg.Traffic.Holds(i.kind) })
	op.mu.Unlock()

	group, ctx := errgroup.WithContext(ctx)
	for _, i := range op.inDoubt(ctx, informers, progress) {
		group.Go(func() error {
			live, err := i.live(ctx)
			if apierrors.IsNotFound(err) {
				return nil // the kind's CRD has been deleted
			}
			if err != nil {
				return fmt.Errorf("list %s: %w", i.kind.Kind, err)
			}
			return op.await(ctx, func() bool { return op.progress != progress || i.delivered(live) })
		})
	}
	if err := group.Wait(); r.ctx.Err() == nil {
		return err
	}
	return nil
}

// catchUpFully repeats catchUp until the handlers have been given all there is, of the kinds that are not held back.
func (r *run) catchUpFully(ctx context.Context) {
	for seen := -1; ; {
		r.runner.mu.Lock()
		progress := r.runner.progress
		r.runner.mu.Unlock()
		if progress == seen || r.catchUp(ctx, progress) != nil {
			return
		}
		seen = progress
	}
}

// unsettled adds to err what the controllers are still doing.
func (op *runner) unsettled(err error) error {
	busy := op.Running(0)
	op.mu.Lock()
	defer op.mu.Unlock()
	for _, q := range op.queues() {
		if !q.started {
			busy = append(busy, fmt.Sprintf("controller %s has not started", q.name))
		}
	}
	if len(busy) == 0 {
		return err
	}
	return fmt.Errorf("%w (%s)", err, strings.Join(busy, "; "))
}
