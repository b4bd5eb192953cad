package engine

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

func (f *fork) Mark(ctx context.Context) (*traffic.Moment, error) {
	if err := f.trial.settler.settleOperator(ctx, strict); err != nil {
		return nil, err
	}
	return f.trial.record.Mark(ctx), context.Cause(ctx)
}

func (f *fork) Freeze(ctx context.Context) (*traffic.Moment, error) {
	if err := f.trial.settler.settleOperator(ctx, strict); err != nil {
		return nil, err
	}
	now := f.trial.record.Freeze(ctx)
	return now, f.trial.actOn(ctx, traffic.View{At: func(schema.GroupKind) *traffic.Moment { return now }})
}

func (f *fork) MarkBefore(at func(traffic.Write) bool) <-chan *traffic.Moment {
	return f.trial.record.MarkBefore(at)
}

func (f *fork) Show(ctx context.Context, view traffic.View) error {
	f.trial.record.Show(view)
	return f.trial.actOn(ctx, view)
}

func (f *fork) RestartOn(ctx context.Context, view traffic.View) error {
	f.trial.record.ShowNext(view)
	f.trial.runner.Restart()
	return f.trial.actOn(ctx, view)
}

// stillLimit is how long a reconcile may wait for a cache that stands still to show its own write.
const stillLimit = 5 * time.Second

// actOn lets the operator do all that a view leads it to.
func (t *Trial) actOn(ctx context.Context, view traffic.View) error {
	if view.At == nil {
		return t.settler.settleOperator(ctx, strict)
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		acting, giveUp := context.WithCancel(ctx)
		defer giveUp()
		go wait.PollUntilContextCancel(acting, time.Second, false, func(context.Context) (bool, error) { //nolint:errcheck // it ends with the wait
			if len(t.inspector().Running(stillLimit)) > 0 {
				giveUp()
			}
			return false, nil
		})
		_, _, err := t.settler.settleRunner(acting, strict)
		if _, loops := errors.AsType[*traffic.HotLoopError](err); loops || acting.Err() != nil && ctx.Err() == nil {
			return nil
		}
		return err
	})
}

func (f *fork) BeginDelete(ctx context.Context) (finish func(context.Context) error, err error) {
	return f.subject.beginDelete(ctx)
}

func (f *fork) Recreate(ctx context.Context, revision int) error {
	if err := f.trial.beginStep(ctx); err != nil {
		return err
	}
	unlock := f.trial.subjects.lock()
	f.subject.deleted = false
	unlock()
	first := f.history[revision]
	first.Stages, first.Steps = nil, nil
	return f.subject.moveTo(ctx, first)
}
