package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
)

// PathIndependent checks that the subject's updates end in the same state as creating its
// last config afresh, and that going back to its first config ends as that one began.
func PathIndependent(opts ...Option) framework.Check {
	return check("PathIndependent", opts, pathIndependent)
}

func pathIndependent(ctx context.Context, s *engine.Subject, o options) error {
	history := s.History()
	if len(history) < 2 {
		return errors.New("the subject has had no Update, so there is no path to compare")
	}
	if _, err := converge(ctx, s); err != nil {
		return err
	}
	if err := o.findFixed(ctx, s); err != nil {
		return err
	}
	const hint = "wanted is what a fresh one gets; if they rightly differ, say so with verify.Ignoring"
	var fresh objects
	if err := inFork(ctx, s, inprocess.Sabotage{}, func(r *run) (err error) {
		if fresh, err = r.step(ctx, &history[len(history)-1]); err == nil && !wrote(r.writes(), o) {
			return errNoWrites
		}
		return err
	}); err != nil {
		return err
	}
	return inFork(ctx, s, inprocess.Sabotage{}, func(r *run) (err error) {
		states := make([]objects, len(history))
		for i := range history {
			if states[i], err = r.step(ctx, &history[i]); err != nil {
				return err
			}
		}
		if found := differences(fresh, states[len(states)-1], o); len(found) > 0 {
			return finding(r.trial, "reaching the config by update", "ends differently from creating it", found, hint)
		}
		if o.noRollback {
			return nil
		}
		back, err := r.step(ctx, &history[0])
		if err != nil {
			return fmt.Errorf("roll back (verify.WithoutRollback leaves that out): %w", err)
		}
		if found := differences(states[0], back, o); len(found) > 0 {
			return finding(r.trial, "rolling back to the first config", "ends differently from creating it", found, hint)
		}
		return nil
	})
}
