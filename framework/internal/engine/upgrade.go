package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// olderSubject is one whose side trials start with an older operator.
type olderSubject struct {
	checkedSubject
	older Options // only what chooses the operator is set
}

func (s checkedSubject) Older(option checks.TrialOption) (checks.Subject, error) {
	var older Options
	if apply, _ := option.(func(*Options)); apply != nil {
		apply(&older)
	}
	switch asProcess := older.Program != nil || len(older.ProgramEnv) > 0; {
	case older.Err != nil:
		return nil, older.Err
	case !asProcess && older.Controllers == nil:
		return nil, errors.New("the option names no older operator; give framework.OnlyControllers, process.Older or process.WithEnv")
	case asProcess && !s.trial.runsProgram():
		return nil, errors.New("the older operator is a process, but the trial's own is not; give framework.OnlyControllers")
	}
	return olderSubject{s, older}, nil
}

func (s olderSubject) Fork(ctx context.Context, sabotage traffic.Sabotage, do func(checks.Fork) error) error {
	opts := s.trial.optionsAgain()
	opts.older, opts.Program, opts.ProgramEnv = true, cmp.Or(s.older.Program, opts.Program), slices.Concat(opts.ProgramEnv, s.older.ProgramEnv)
	if s.older.Controllers != nil {
		opts.Controllers, opts.Operator = s.older.Controllers, nil
	}
	return s.fork(ctx, opts, sabotage, do)
}

func (f *fork) Upgrade(ctx context.Context) error {
	t, own := f.trial, f.trial.parent.Options
	if !t.Options.older {
		return errors.New("the side trial runs no older operator")
	}
	if err := t.beginStep(ctx); err != nil {
		return err
	}
	end := t.runner.Stop
	if retirer, ok := t.runner.(operator.Retirer); ok {
		end = retirer.Retire
	}
	if err := t.calls.do(ctx, end); err != nil {
		return fmt.Errorf("end the older operator: %w", err)
	}
	if t.program != nil {
		given := t.program.Given(t.home(), t.Options.ProgramEnv)
		t.secrets.olderGiven.Store(&given)
		t.parent.secrets.olderGiven.Store(&given)
	}
	o := &t.Options
	o.older, o.Program, o.ProgramEnv, o.Controllers, o.Operator = false, own.Program, own.ProgramEnv, own.Controllers, own.Operator
	t.program, t.upgraded, t.settler.rested = t.parent.program, true, lastRest{}
	return t.calls.do(ctx, func(ctx context.Context) error {
		err := t.startOperator(ctx)
		if t.granted != nil {
			err = cmp.Or(t.granted(), err)
		}
		return err
	})
}
