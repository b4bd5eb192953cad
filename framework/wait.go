package framework

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// runWait runs a wait for the state that the last step leads to.
func runWait(ctx context.Context, t *engine.Trial, a engine.Assertion) error {
	return withLastLook(ctx, t, a, t.Waits.Assert(ctx, a))
}

// runStayingWait runs a staying wait, whose versions on the way are for passing to judge.
func runStayingWait(ctx context.Context, t *engine.Trial, a engine.Assertion, passing engine.Judge, action func()) error {
	return withLastLook(ctx, t, a, t.Waits.Stay(ctx, a, passing, action))
}

// withLastLook is for the error of a wait. If ctx has ended the wait before it had a verdict, it reports how the objects are now.
func withLastLook(ctx context.Context, t *engine.Trial, a engine.Assertion, err error) error {
	failure, isReport := errors.AsType[*report.Failure](err)
	if !isReport || failure.What != "" || ctx.Err() == nil || t.Context().Err() != nil || t.Up(ctx) != nil {
		return err
	}
	look, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportLimit)
	defer cancel()
	explain, lookErr := judgeNow(look, t, a)
	miss := report.Miss{Summary: "is as wanted for now, but the wait was not over"}
	if explain != nil {
		miss = explain()
	} else if lookErr != nil {
		return err
	}
	return t.Reporter.Explain(&report.Failure{What: a.What, Miss: miss, Cause: context.Cause(ctx)})
}

func judgeNow(ctx context.Context, t *engine.Trial, a engine.Assertion) (explain engine.Explainer, err error) {
	state := make(watch.State, len(a.Targets))
	for i, target := range a.Targets {
		if state[i], err = t.Objects.Read(ctx, target); err != nil {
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
