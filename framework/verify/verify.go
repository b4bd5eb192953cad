// Package verify has checks that hold for any sound reconciler, and so need no expectations.
//
//	m := framework.Run(t, env, sample)
//	m.Update(WithSize(5))
//	m.Verify(verify.Idempotent(), verify.SelfHealing(), verify.PathIndependent(),
//		verify.CrashSafe(), verify.StaleSafe(), verify.LeavesNothing())
//
// [Idempotent], [SelfHealing] and [LeavesNothing] act on the subject itself. The others play what the subject has
// been through, its Apply and each Update, again in side trials. Those have the trial's fixtures, pod hooks
// and other subjects, but nothing that the test did through its client, and no held pods or declared faults.
package verify

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
)

// Option adjusts a check.
type Option func(*options)

type options struct {
	ignored    []*exemption
	noRollback bool

	// These belong to one run of a check.
	seen *sightings
	// fixed holds the UUIDs and times that are the same in every run, and so are compared.
	fixed sets.Set[string]
}

// WithoutRollback keeps [PathIndependent] from going back to the first config, for an update that is one-way.
func WithoutRollback() Option { return func(o *options) { o.noRollback = true } }

// check puts the check's name before its error.
func check(name string, opts []Option, run func(context.Context, *engine.Subject, options) error) framework.Check {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	return func(ctx context.Context, s *engine.Subject) error {
		o := o
		o.seen = &sightings{}
		err := s.Trial.Env.Need(backend.Pods) // for the garbage collector
		if err == nil {
			if err = run(ctx, s, o); err == nil {
				err = passedOver(s)
			}
			err = errors.Join(err, o.unmatched(ctx, s, err != nil))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
}

var (
	errDeleted      = errors.New("the subject has been deleted; put LeavesNothing last")
	errNoWrites     = errors.New("the reconciler has written nothing that is not ignored, so there is nothing to check")
	errOnlyFixtures = errors.New("the reconciler has written only for fixtures and not for the subject, so there is nothing to check")
	errNoneMade     = errors.New("the reconciler has created nothing that is not ignored, so there is nothing to check")
)
