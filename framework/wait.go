package framework

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// assert runs a wait for the state that the last step leads to.
func (t *Trial) assert(ctx context.Context, a engine.Assertion) error {
	return t.withLastLook(ctx, a, t.engine.Waits.Assert(ctx, a))
}

// stay runs a staying wait, whose versions on the way are for passing to judge.
func (t *Trial) stay(ctx context.Context, a engine.Assertion, passing engine.Judge, action func()) error {
	return t.withLastLook(ctx, a, t.engine.Waits.Stay(ctx, a, passing, action))
}

// withLastLook is for the error of a wait. If ctx has ended the wait before it had a verdict, it reports how the objects are now.
func (t *Trial) withLastLook(ctx context.Context, a engine.Assertion, err error) error {
	failure, isReport := errors.AsType[*report.Failure](err)
	if !isReport || failure.What != "" || ctx.Err() == nil || t.engine.Context().Err() != nil || t.engine.Up(ctx) != nil {
		return err
	}
	look, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportLimit)
	defer cancel()
	explain, lookErr := t.judgeNow(look, a)
	miss := report.Miss{Summary: "is as wanted for now, but the wait was not over"}
	if explain != nil {
		miss = explain()
	} else if lookErr != nil {
		return err
	}
	return t.engine.Reporter.Explain(&report.Failure{What: a.What, Miss: miss, Cause: context.Cause(ctx)})
}

func (t *Trial) judgeNow(ctx context.Context, a engine.Assertion) (explain engine.Explainer, err error) {
	state := make(watch.State, len(a.Targets))
	for i, target := range a.Targets {
		if state[i], err = t.engine.Objects.Read(ctx, target); err != nil {
			return nil, err
		}
	}
	objects := state[0]
	if a.Pick != nil {
		if objects, explain, err = a.Pick(state); explain != nil || err != nil {
			return explain, err
		}
	}
	return a.Judge(objects)
}
