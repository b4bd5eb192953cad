package inprocess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// fruitlessRetries is how often a request in back-off is tried against an up-to-date
// cache, with nothing changing, before it counts as settled in its failure.
const fruitlessRetries = 3

// fruitfulRetries bounds the early retries of a reconciler that counts each in its status.
const fruitfulRetries = 32

// Settle returns once the controllers have been given the latest version of all that they watch or
// read from their cache, and have nothing running or due. A RequeueAfter that lies ahead is not due.
// Retries after an error are due, and are made at once, until they change nothing any more.
//
// The number returned grows whenever the controllers see or do something new. It is
// valid with an *UntrackedError too, which means that the other controllers have settled.
func (h *Host) Settle(ctx context.Context) (progress int, err error) {
	if len(h.cfg.Setups) == 0 {
		return 0, nil
	}
	defer h.PutOffRequeues()()
	first := h.WriteCount()

	for fruitless, retriedAt := 0, -1; ; {
		var r *run
		var hot error
		before := progress
		err := h.await(ctx, func() bool {
			r, progress, hot = h.run, h.progress, h.journal.hotLoop(first)
			return hot != nil || h.idle()
		})
		switch {
		case err != nil:
			return 0, h.unsettled(err)
		case hot != nil:
			return 0, hot
		case progress != before:
			fruitless = 0
		}
		if err := h.catchUp(ctx, r, progress); err != nil {
			return 0, h.unsettled(err)
		}

		settled := false
		h.update(func() {
			if h.run != r || !h.idle() || h.progress != progress {
				return
			}
			fruitless++
			if retriedAt >= 0 && slices.ContainsFunc(h.journal.writes[retriedAt:], Write.Succeeded) && fruitless == 1 {
				h.fruitful++
			}
			retriedAt = len(h.journal.writes)
			settled = fruitless > fruitlessRetries || h.fruitful >= fruitfulRetries || !h.promote(func(d *delay) bool { return d.retry })
			if r.untracked != nil {
				err = r.untracked
			}
		})
		if settled {
			return progress, err
		}
	}
}

// TakeTurn waits until no other caller has the turn. Those who settle at the same
// time would keep the controllers busy for each other, with early retries and requeues.
func (h *Host) TakeTurn(ctx context.Context) (done func(), err error) {
	select {
	case h.turn <- struct{}{}:
		return func() { <-h.turn }, nil
	case <-ctx.Done():
		return nil, h.unsettled(context.Cause(ctx))
	}
}

func (h *Host) idle() bool {
	return h.run != nil && h.run.starting == 0 && !slices.ContainsFunc(h.run.queues, func(q *queue) bool { return !q.idle() })
}

// catchUp returns once every handler has been given what the API server holds now, or sooner
// when progress has moved on, since the handlers may then be ahead of what was listed.
func (h *Host) catchUp(ctx context.Context, r *run, progress int) error {
	h.mu.Lock()
	informers := slices.DeleteFunc(slices.Clone(r.informers), func(i *informer) bool { return h.sabotage.holds(i.kind) })
	h.mu.Unlock()

	group, ctx := errgroup.WithContext(ctx)
	for _, i := range informers {
		group.Go(func() error {
			live, err := i.live(ctx)
			if apierrors.IsNotFound(err) {
				return nil // the kind's CRD has been deleted
			}
			if err != nil {
				return fmt.Errorf("list %s: %w", i.kind.Kind, err)
			}
			return h.await(ctx, func() bool { return h.progress != progress || i.delivered(live) })
		})
	}
	if err := group.Wait(); r.ctx.Err() == nil {
		return err
	}
	return nil
}

// unsettled adds to err what the controllers are still doing.
func (h *Host) unsettled(err error) error {
	busy := h.Running(0)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, q := range h.queues() {
		if !q.started {
			busy = append(busy, fmt.Sprintf("controller %s has not started", q.name))
		}
	}
	if len(busy) == 0 {
		return err
	}
	return fmt.Errorf("%w (%s)", err, strings.Join(busy, "; "))
}
