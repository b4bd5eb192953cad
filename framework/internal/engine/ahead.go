package engine

import (
	"cmp"
	"context"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// nameFor returns the name of a new trial, which is that of a namespace that the backend has ready, if it has one.
func (e *Env) nameFor(opts Options) string {
	if preparer, ok := e.started.(backend.Preparer); ok && !opts.Exclusive {
		return cmp.Or(preparer.Reserve(), trialname.New())
	}
	return trialname.New()
}

// releaseName removes that namespace if the trial has never come up in it.
func (t *Trial) releaseName(ctx context.Context) error {
	if preparer, ok := t.Env.started.(backend.Preparer); ok {
		return preparer.Release(ctx, t.Namespace)
	}
	return nil
}
