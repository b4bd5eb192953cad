// Package inspection takes an operator through the steps and checks of seatrial verify, and writes the report.
// It runs every check whatever the others have found. After one that may have left its mark, the next gets a new trial.
package inspection

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/steps"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// Inspection is one run of the checks.
type Inspection struct {
	// Env has the operator, and the History's EnvOption.
	Env     *framework.Env
	Trial   []framework.Option
	History *steps.History
	Options []verify.Option
	// Only and Skip hold [Names].
	Only, Skip []string
	// Replay is the value of SEATRIAL_REPLAY.
	Replay   string
	Progress io.Writer

	report  Report
	trial   *framework.Trial // nil between two
	subject *framework.Subject[steps.Position]
	step    int // that the subject is at, or is on its way to
}

// Run returns the report. If ctx ends, that is not complete.
func (in *Inspection) Run(ctx context.Context) *Report {
	fmt.Fprintf(in.Progress, "seatrial: checking %s\n", converges)
	in.note(converges, in.end(ctx, in.play(ctx), false))
	for i, c := range checks {
		reason := in.whyNot(c.name)
		if reason == "" && in.report.Checks[0].Result != Passed {
			reason = "the operator has not come through the steps"
		}
		if reason != "" || ctx.Err() != nil {
			in.report.Checks = append(in.report.Checks, Outcome{Name: c.name, Result: Skipped, Reason: reason})
			continue
		}
		fmt.Fprintf(in.Progress, "seatrial: checking %s\n", c.name)
		var err error
		if in.trial == nil {
			err = in.play(ctx)
		}
		if err == nil {
			err = in.subject.TryVerify(ctx, c.make(in.Options...))
		}
		last := !slices.ContainsFunc(checks[i+1:], func(later check) bool { return in.whyNot(later.name) == "" })
		in.note(c.name, in.end(ctx, err, c.harms || last))
	}
	if in.trial != nil { // no other check has run
		if err := in.end(ctx, nil, true); err != nil {
			in.report.Checks[0] = in.judge(converges, err)
		}
	}
	return &in.report
}

// play takes a new trial through the steps. The operator has to converge after each.
func (in *Inspection) play(ctx context.Context) (err error) {
	in.step = 0
	if in.trial, err = in.History.Open(ctx, in.Env, in.Trial...); err != nil {
		return err
	}
	for i := range in.History.Steps {
		if in.step = i; i == 0 {
			in.subject, err = framework.TryApply(ctx, in.trial, &steps.Position{Namespace: in.trial.Namespace()})
		} else {
			err = in.subject.TryUpdate(ctx, fill.Set(func(at *steps.Position) { at.Step = i }))
		}
		if err != nil && in.trial.Context().Err() != nil {
			return in.trial.TrySettle(ctx) // which says why the trial has ended, where a webhook could only say that nobody answers
		}
		if err == nil {
			err = in.subject.TryVerify(ctx, verify.Converges())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// end closes the trial after an error, or if it is spent. It adds what that brings to light, such as a late panic.
func (in *Inspection) end(ctx context.Context, err error, spent bool) error {
	if in.trial == nil || err == nil && !spent {
		return err
	}
	defer func() { in.trial, in.subject = nil, nil }()
	return errors.Join(err, in.trial.Close(context.WithoutCancel(ctx)))
}

func (in *Inspection) note(check string, err error) {
	in.report.Checks = append(in.report.Checks, in.judge(check, err))
}
