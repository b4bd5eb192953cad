// Package inspection takes an operator through the steps of seatrial verify, and hands it to the checks of package verify.
// It fits their result to the command line: a finding gets the place of a step, and advice names flags.
package inspection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	Checks  Checks
	// Command is the call of seatrial, as a line for the shell.
	Command string
}

// Run returns what the checks have found. If ctx ends, the result says what was not run.
func (in *Inspection) Run(ctx context.Context) (r verify.Result) {
	defer reword(&r)
	if budget := in.Checks.Budget; budget > 0 { // no deadline, since a wait would take a requeue after that for one that never comes
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer time.AfterFunc(budget, func() { cancel(fmt.Errorf("the budget of %s is spent", budget)) }).Stop()
	}
	trial, err := in.History.Open(ctx, in.Env, append(slices.Clone(in.Trial), framework.WithCommand(in.Command))...)
	if err != nil {
		in.add(&r, 0, err)
		return r
	}
	subject, step, err := in.play(ctx, trial)
	// The checks make more of an operator's failure than a step can, and go on with the steps before it.
	if subject != nil && (err == nil || len(verify.ResultOf(err).Findings) > 0) {
		step = subject.Config().Step
		var failed error
		if r, failed = in.Checks.run(ctx, subject); len(r.Checks) > 0 && r.Checks[0].Verdict == verify.Failed {
			err = nil
		}
		err = errors.Join(err, failed)
		if rest := in.History.Steps[step+1:]; len(rest) > 0 {
			r.Err = errors.Join(r.Err, fmt.Errorf("the operator does not get as far as %s, so nothing was checked from there on", rest[0].Path))
		}
	}
	in.add(&r, step, errors.Join(err, trial.Close(context.WithoutCancel(ctx))))
	if len(r.Findings) == 0 && r.Err == nil && !in.Checks.proved(r) {
		r.Err = errors.New("every check that was asked for has been skipped")
	}
	for _, findings := range [][]verify.Finding{r.Findings, r.Known} {
		for i, f := range findings {
			findings[i].Object = cmp.Or(f.Object, in.objectOf(f).String())
		}
	}
	return r
}

// play takes a trial through the steps, and returns the last that it has begun.
func (in *Inspection) play(ctx context.Context, trial *framework.Trial) (subject *framework.Subject[steps.Position], step int, err error) {
	subject, err = framework.TryApply(ctx, trial, &steps.Position{Namespace: trial.Namespace()})
	if err != nil {
		subject = nil
	}
	for err == nil && step+1 < len(in.History.Steps) {
		step++
		err = subject.TryUpdate(ctx, fill.Set(func(at *steps.Position) { at.Step = step }))
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil && trial.Context().Err() != nil {
		err = trial.TrySettle(ctx) // which says why the trial has ended, where a webhook could only say that nobody answers
	}
	return subject, step, err
}

// add adds to a result what the trial itself has reported at a step, such as a refused object or a late panic.
// That counts as the doing of the first check, Converges.
func (in *Inspection) add(r *verify.Result, step int, err error) {
	more := verify.ResultOf(err)
	if len(r.Checks) == 0 {
		for _, name := range verify.Names() {
			r.Checks = append(r.Checks, verify.Outcome{Name: name, Verdict: verify.Skipped, Reason: "the operator has not come through the steps"})
		}
	}
	first := &r.Checks[0]
	if doubt := errors.Join(more.Err, more.Skipped); doubt != nil {
		at := in.objectAt(step, func(o steps.Object) bool {
			return strings.Contains(doubt.Error(), fmt.Sprintf("%s %q", o.GetKind(), o.GetName()))
		})
		doubt = fmt.Errorf("%s: %w", at.Place(), doubt)
		if r.Err = errors.Join(r.Err, doubt); first.Verdict == verify.Skipped {
			first.Verdict, first.Reason = verify.Inconclusive, doubt.Error()
		}
	}
	for _, f := range untold(*r, more.Findings) {
		f.Step, f.Command, f.Message = step, in.Command, f.Message+"\n\nTo run it again: "+in.Command
		if first.Verdict == verify.Skipped {
			first.Reason = ""
		}
		r.Findings, first.Verdict = append(r.Findings, f), verify.Failed
	}
}

// Place returns the file and line of a finding.
func (in *Inspection) Place(f verify.Finding) (file string, line int) {
	at := in.objectOf(f)
	return at.File, at.Line
}

func (in *Inspection) objectOf(f verify.Finding) steps.Object {
	return in.objectAt(f.Step, func(o steps.Object) bool { return o.String() == f.Object })
}

// objectAt returns the object of a step that is meant, or else the first of its subject.
func (in *Inspection) objectAt(index int, meant func(steps.Object) bool) steps.Object {
	step := in.History.Steps[max(0, min(index, len(in.History.Steps)-1))]
	objects := slices.Concat(step.Subject, step.Fixtures, in.History.Constant)
	return objects[max(0, slices.IndexFunc(objects, meant))]
}
