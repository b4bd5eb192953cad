package matrix

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
)

// Play opens a trial with the options and those of the case's values, applies the case to the matrix's [Matrix.Base],
// and plays its steps. It ends the test at the first step that fails, and otherwise returns the subject.
//
// If the last step is an update, Play lets the trial settle, and fails if the reconciler keeps failing.
func Play[C any, P fill.Ptr[C]](tb framework.TB, env *framework.Env, c Case[C], options ...framework.Option) *framework.Subject[C] {
	tb.Helper()
	if c.matrix.base == nil {
		tb.Fatalf("matrix %s has no config to apply its cases to; give it one with Base", c.matrix.Name())
	}
	steps, progress := c.steps(), cases.ProgressOf(c)
	options = slices.Concat(options, c.options(), []framework.Option{func(o *engine.Options) { o.FlowStep = progress.Current }})
	trial := env.Trial(tb, options...)
	if len(steps) == 0 {
		return framework.Apply(trial, P(c.matrix.base), c.Filler())
	}

	failedBefore := tb.Failed()
	begin(tb, progress, 0)
	state := State[C]{Subject: framework.Apply(trial, P(c.matrix.base), c.Filler()), Case: c, T: tb}
	for i, step := range steps {
		begin(tb, progress, i+1)
		state.play(step)
		if tb.Failed() && !failedBefore {
			tb.Fatalf("the flow stops at this step") // it has failed without ending the test
		}
	}
	if steps[len(steps)-1].filler != nil {
		state.Settle()
		state.Verify(reconcilerIsWell)
	}
	progress.Finish()
	return state.Subject
}

func begin(tb framework.TB, progress *cases.Progress, index int) {
	tb.Helper()
	if title, announce := progress.Begin(index); announce != nil {
		announce(title)
	} else {
		tb.Logf("%s", title)
	}
}

func (s *State[C]) play(step Step[C]) {
	s.T.Helper()
	switch {
	case step.filler != nil:
		s.Previous = s.Config()
		s.Update(s.Case.update(step))
	case step.deletes:
		s.Previous = s.Config()
		s.Delete()
	}
	for _, assert := range step.assertions {
		assert(*s)
	}
}

// reconcilerIsWell stands in for the waits that would have noticed a failing reconciler, had any followed.
func reconcilerIsWell(_ context.Context, subject checks.Subject) ([]checks.Finding, error) {
	return nil, subject.Operator().Doubt()
}
