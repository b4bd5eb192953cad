package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// Fork opens a side trial in which the subject can be played again: it has the same fixtures, hooks and
// controllers, and the other subjects as they are now, settled. No pod is held and no declared fault is armed.
// Its nodes are those of the first plan to be applied. The trial must have settled, and the caller closes the fork.
func (s *Subject) Fork(ctx context.Context) (*Trial, error) {
	opts := s.Trial.Options
	opts.Holds, opts.Faults, opts.Expected, opts.Logf = nil, nil, nil, nil
	opts.Replays = s.Trial.Namespace
	opts.Exclusive = opts.Exclusive || s.Trial.takesSharedNames()
	fork, err := s.Trial.Env.Open(opts)
	if err != nil {
		return nil, err
	}
	fork.parent = s.Trial
	for _, other := range s.Trial.Subjects() {
		history := other.History()
		if other == s || other.Deleted() || len(history) == 0 {
			continue
		}
		if _, err = fork.Apply(ctx, history[len(history)-1]); err == nil {
			err = fork.Settle(ctx)
		}
		if err != nil {
			return nil, errors.Join(err, fork.Close(context.WithoutCancel(ctx)))
		}
	}
	return fork, nil
}

// takesSharedNames reports whether a fork on the same control plane would ask for names that this trial or
// another fork holds. Forks settle fully after each step, and so may make what the trial itself never did.
func (t *Trial) takesSharedNames() bool {
	return t.forksShareNames.Load() || slices.ContainsFunc(t.Outside(), func(ref object.Ref) bool { return !strings.Contains(ref.Namespace+"/"+ref.Name, t.Namespace) })
}
