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
// A case from [Matrix.Cases] is first skipped if it lacks a variable, as any other is before its body.
//
// If no step follows the last apply or update, Play lets the trial settle, and fails if the reconciler keeps failing.
func Play[C any, P fill.Ptr[C]](tb framework.TB, env *framework.Env, c Case[C], options ...framework.Option) *framework.Subject[C] {
	tb.Helper()
	if c.matrix.base == nil {
		tb.Fatalf("matrix %s has no config to apply its cases to; give it one with Base", c.matrix.Name())
	}
	progress := cases.ProgressOf(c)
	if !progress.HasRunner() {
		if reason, fail := cases.Admit(cases.Unseal(c)); fail {
			tb.Fatalf("%s", reason)
		} else if reason != "" {
			tb.Skipf("%s", reason)
		}
	}
	play := progress.NewPlay()
	defer func() {
		if test, ok := tb.(interface{ Skipped() bool }); ok && test.Skipped() {
			play.Skip()
		}
	}()

	noControllers := false
	trial := env.Trial(tb, slices.Concat(options, c.options(), []framework.Option{func(o *engine.Options) {
		o.FlowStep, noControllers = play.Current, o.Controllers != nil && len(o.Controllers) == 0
	}})...)
	steps, failedBefore := c.steps(), tb.Failed()
	if len(steps) > 0 {
		begin(tb, play, 0)
	}
	state := State[C]{Subject: framework.Apply(trial, P(c.matrix.base), c.Filler()), Case: c, T: tb}
	for i, step := range steps {
		begin(tb, play, i+1)
		state.play(step)
		if tb.Failed() && !failedBefore {
			tb.Fatalf("the flow stops at this step") // it has failed without ending the test
		}
	}
	if len(steps) == 0 || steps[len(steps)-1].filler != nil {
		state.Settle()
		if !noControllers {
			state.Verify(reconcilerIsWell)
		}
	}
	play.Finish()
	return state.Subject
}

func begin(tb framework.TB, play *cases.Play, index int) {
	tb.Helper()
	if title, announce := play.Begin(index); announce != nil {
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
