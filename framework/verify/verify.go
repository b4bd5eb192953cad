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
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report"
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

// check makes a Check of a function that returns the first flaw that it sees as an error.
func check(name string, opts []Option, run func(context.Context, checks.Subject, options) error) framework.Check {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	return func(ctx context.Context, s checks.Subject) (findings []checks.Finding, err error) {
		o := o
		o.seen = &sightings{}
		err = s.Test().Need(backend.Pods) // for the garbage collector
		if err == nil {
			if err = run(ctx, s, o); err == nil {
				err = passedOver(s)
			}
			unmatched := o.unmatched(ctx, s, err != nil)
			if found, ok := errors.AsType[flaw](err); ok {
				findings, err = []checks.Finding{checks.NewFinding(name, found.disturbance, err)}, nil
			}
			err = errors.Join(err, unmatched)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return findings, err
	}
}

// flaw marks an error as the operator's, and not as a reason why a check could not be carried out.
type flaw struct {
	error
	disturbance *checks.Disturbance
}

func (f flaw) Unwrap() error { return f.error }

// shownMismatches keeps a report short.
const shownMismatches = 12

// finding is a flaw with the circumstances of the trial in which it showed.
func finding(s checks.Subject, what, summary string, found []diff.Mismatch, details ...string) error {
	if more := len(found) - shownMismatches; more > 0 {
		found, details = found[:shownMismatches], append([]string{fmt.Sprintf("(%d more)", more)}, details...)
	}
	return flaw{error: s.Test().Explain(&report.Failure{What: what, Miss: report.Miss{Summary: summary, Mismatches: found, Details: details}})}
}

var (
	errDeleted      = errors.New("the subject has been deleted; put LeavesNothing last")
	errNoWrites     = errors.New("the reconciler has written nothing that is not ignored, so there is nothing to check")
	errOnlyFixtures = errors.New("the reconciler has written only for fixtures and not for the subject, so there is nothing to check")
	errNoneMade     = errors.New("the reconciler has created nothing that is not ignored, so there is nothing to check")
)
