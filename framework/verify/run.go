package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
)

// run is a subject's history played in a side trial.
type run struct {
	trial   *engine.Trial
	subject *engine.Subject // nil until the first step
	// earlier is how many writes the other subjects took before this one was applied.
	earlier int
}

// inFork calls do with a fresh run. Sabotage, if any, is armed once the other subjects are in place.
func inFork(ctx context.Context, s *engine.Subject, sabotage inprocess.Sabotage, do func(*run) error) error {
	fork, err := s.Fork(ctx)
	if err != nil {
		return err
	}
	r := &run{trial: fork}
	if err = fork.UpFor(ctx, s.History()[0]); err == nil {
		r.earlier = len(fork.Host().Writes())
		fork.Host().Arm(sabotage)
		err = do(r)
	}
	outcome := engine.Abandoned
	if err != nil { // the evidence is here, not in the test's own trial
		outcome = engine.Failed
		fork.Reported(err)
		fork.Options.Logf = func(format string, args ...any) { s.Trial.Options.Logf("side trial: "+format, args...) }
	}
	return errors.Join(err, fork.Finish(context.WithoutCancel(ctx), outcome))
}

// step applies a plan, updates to it, or with nil deletes the subject, and returns the state that follows.
func (r *run) step(ctx context.Context, plan *engine.Plan) (objects, error) {
	var err error
	switch {
	case r.subject == nil:
		r.subject, err = r.trial.Apply(ctx, *plan)
	case plan != nil:
		err = r.subject.Update(ctx, *plan)
	default:
		err = r.subject.Delete(ctx)
	}
	if err != nil {
		return nil, err
	}
	return converge(ctx, r.subject)
}

func (r *run) writes() []inprocess.Write { return r.trial.Host().Writes()[r.earlier:] }

// life is a subject's plans, and nil for its deletion.
func life(s *engine.Subject) []*engine.Plan {
	history := s.History()
	steps := make([]*engine.Plan, len(history)+1)
	for i := range history {
		steps[i] = &history[i]
	}
	return steps
}

func stepName(i int, plan *engine.Plan) string {
	switch {
	case i == 0:
		return "the creation"
	case plan == nil:
		return "the deletion"
	}
	return fmt.Sprintf("update %d", i)
}

// stableName is the name of a write's object as it is in every run.
func stableName(w inprocess.Write) string {
	if w.Object != nil {
		return normalize.Name(w.Object)
	}
	return normalize.Text(w.Name)
}
