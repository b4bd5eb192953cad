package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// PathIndependent checks that the subject's updates end in the same state as creating its
// last config afresh, and that going back to its first config ends as that one began.
func PathIndependent(opts ...Option) framework.Check {
	return check("PathIndependent", opts, pathIndependent)
}

func pathIndependent(ctx context.Context, s checks.Subject, o options) error {
	history := s.Inputs().Revisions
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
	if err := s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) (err error) {
		if fresh, err = play(ctx, f, len(history)-1); err == nil && !wrote(f.Writes(), o) {
			return errNoWrites
		}
		return err
	}); err != nil {
		return err
	}
	return s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) (err error) {
		states := make([]objects, len(history))
		for i := range history {
			if states[i], err = play(ctx, f, i); err != nil {
				return err
			}
		}
		if found := differences(fresh, states[len(states)-1], o); len(found) > 0 {
			return finding(f.Subject(), "reaching the config by update", "ends differently from creating it", found, hint)
		}
		if o.noRollback {
			return nil
		}
		back, err := play(ctx, f, 0)
		if err != nil {
			return fmt.Errorf("roll back (verify.WithoutRollback leaves that out): %w", err)
		}
		if found := differences(states[0], back, o); len(found) > 0 {
			return finding(f.Subject(), "rolling back to the first config", "ends differently from creating it", found, hint)
		}
		return nil
	})
}
