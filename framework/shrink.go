package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/cases/deadline"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/shrink"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// step is one call of a test, kept so that SEATRIAL_SHRINK can play it again in another trial.
type step struct {
	fillers []fill.Origin
	waits   bool // it only looks, so unless it is the one that failed, settling can stand in for it
	// flowStep is the title of the step of a matrix case that made the call, if one did.
	flowStep string
	// replay uses the fillers for which keep says true, given their index.
	replay func(ctx context.Context, t *Trial, keep func(int) bool) error
}

func (t *Trial) record(s step) (index int) {
	if current := t.engine.Options.FlowStep; current != nil {
		s.flowStep = current()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.script = append(t.script, s)
	return len(t.script) - 1
}

// act records a call that has no fillers, and makes it.
func (t *Trial) act(ctx context.Context, do func(context.Context, *Trial) error) error {
	t.record(step{replay: func(ctx context.Context, t *Trial, _ func(int) bool) error { return do(ctx, t) }})
	return t.calls.block(ctx, func(ctx context.Context) error { return do(ctx, t) })
}

// look is act for a wait.
func (t *Trial) look(ctx context.Context, do func(context.Context, *Trial) error) error {
	t.record(step{waits: true, replay: func(ctx context.Context, t *Trial, _ func(int) bool) error { return do(ctx, t) }})
	return t.calls.block(ctx, func(ctx context.Context) error { return do(ctx, t) })
}

func fillerStep[T any](fillers []fill.Filler[T], do func(context.Context, *Trial, []fill.Filler[T]) error) step {
	fillers = leaves(fillers)
	return step{
		fillers: convert(fillers, fill.Filler[T].Origin),
		replay: func(ctx context.Context, t *Trial, keep func(int) bool) error {
			var kept []fill.Filler[T]
			for i, filler := range fillers {
				if keep(i) {
					kept = append(kept, filler)
				}
			}
			return do(ctx, t, kept)
		},
	}
}

func leaves[T any](fillers []fill.Filler[T]) []fill.Filler[T] {
	var flat []fill.Filler[T]
	for _, filler := range fillers {
		if parts := filler.Parts(); parts != nil {
			flat = append(flat, leaves(parts)...)
		} else {
			flat = append(flat, filler)
		}
	}
	return flat
}

// place is where a filler stands in a script.
type place struct{ step, filler int }

// shrunk returns, when SEATRIAL_SHRINK asks for it, a paragraph on the fewest fillers that still fail as err did.
func shrunk(t *Trial, err error) (paragraph string) {
	if t.engine == nil || !t.engine.Env.Settings.Shrink {
		return ""
	}
	if t.calls.haveOutlasted() {
		return "\n\nNot shrunk: the spec has ended."
	}
	// The error is returned so that it is still reported if the spec ends meanwhile.
	_ = t.calls.block(context.Background(), func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			paragraph = fmt.Sprintf("\n\nNot shrunk: %v.", context.Cause(ctx))
			return nil
		default:
			paragraph = fewestFillers(ctx, t, err)
			return fmt.Errorf("%w%s", err, paragraph)
		}
	})
	return paragraph
}

// cut is a script less some of its fillers, and less some whole steps of a flow.
type cut struct {
	fillers []place  // that are kept
	dropped []string // titles of steps
}

// fewestFillers plays the trial again with fewer and fewer steps and fillers, until ctx ends, and describes the outcome.
func fewestFillers(ctx context.Context, t *Trial, err error) string {
	t.mu.Lock()
	script := slices.Clone(t.script)
	t.mu.Unlock()
	var all []place
	for i, s := range script {
		for j := range s.fillers {
			all = append(all, place{i, j})
		}
	}
	if len(all) == 0 {
		return "\n\nNot shrunk: the trial has no fillers."
	}
	want := signature(err, t.Namespace())
	fails := func(c cut) bool {
		return ctx.Err() == nil && replay(ctx, t, script, c) == want && ctx.Err() == nil
	}
	if !fails(cut{fillers: all}) {
		if ctx.Err() != nil {
			return fmt.Sprintf("\n\nNot shrunk: %v.", context.Cause(ctx))
		}
		return "\n\nNot shrunk: played again, the trial does not fail in the same way. What a test does through Client is not played again."
	}
	title, least := "Shrunk", minimize(script, all, fails)
	if ctx.Err() != nil {
		title = fmt.Sprintf("Shrunk only in part, because %v", context.Cause(ctx))
	}
	return "\n\n" + title + ": " + least.describe(script, len(all))
}

// minimize drops whole steps first, as that makes every later replay shorter. Dropping fillers may then free more steps.
func minimize(script []step, all []place, fails func(cut) bool) cut {
	optional := optionalSteps(script)
	steps, fillers := optional, all
	with := func(steps []string, fillers []place) cut {
		dropped := slices.DeleteFunc(slices.Clone(optional), func(title string) bool { return slices.Contains(steps, title) })
		kept := slices.DeleteFunc(slices.Clone(fillers), func(p place) bool { return slices.Contains(dropped, script[p.step].flowStep) })
		return cut{kept, dropped}
	}
	for first := true; ; first = false {
		fewer := shrink.Minimize(steps, func(steps []string) bool { return fails(with(steps, fillers)) })
		if !first && len(fewer) == len(steps) {
			return with(steps, fillers)
		}
		steps = fewer
		fillers = shrink.Minimize(with(steps, fillers).fillers, func(fillers []place) bool { return fails(with(steps, fillers)) })
	}
}

// optionalSteps returns the steps of a flow that do more than wait, other than the first apply and the one that failed.
func optionalSteps(script []step) (titles []string) {
	first, last := script[0].flowStep, script[len(script)-1].flowStep
	for _, s := range script {
		if !s.waits && s.flowStep != first && s.flowStep != last {
			titles = append(titles, s.flowStep)
		}
	}
	return slices.Compact(titles)
}

func (c cut) describe(script []step, fillers int) string {
	lines := []string{fmt.Sprintf("%d of the %d fillers are enough to fail in the same way:", len(c.fillers), fillers)}
	if len(c.fillers) == 0 {
		lines[0] = fmt.Sprintf("it fails in the same way with none of the %d fillers.", fillers)
	}
	for _, p := range c.fillers {
		line := "  " + script[p.step].fillers[p.filler].String()
		if title := script[p.step].flowStep; title != "" {
			line += " in " + title
		}
		lines = append(lines, line)
	}
	if len(c.dropped) > 0 {
		lines = append(lines, "These steps can be left out:\n  "+strings.Join(c.dropped, "\n  "))
	}
	return strings.Join(lines, "\n")
}

// replay plays a script in a new trial and returns the signature of its last step's error.
// Errors of earlier steps are passed over, as the test has gone on after those it had.
func replay(ctx context.Context, t *Trial, script []step, c cut) string {
	opened, err := t.engine.Again()
	if err != nil {
		return ""
	}
	again := &Trial{env: t.env, engine: opened, subjects: map[int]any{}}
	for i, s := range script {
		if slices.Contains(c.dropped, s.flowStep) {
			continue
		}
		if s.waits && i < len(script)-1 {
			err = opened.Settle(ctx)
			continue
		}
		err = s.replay(ctx, again, func(j int) bool { return slices.Contains(c.fillers, place{i, j}) })
	}
	teardown, cancel := deadline.ForTeardown(t.tb)
	defer cancel()
	if closeErr := opened.Close(teardown); closeErr != nil {
		t.engine.Options.Logf("while shrinking: %v", closeErr)
	}
	return signature(err, opened.Namespace)
}

// signature is what stays the same when a failure happens again in another trial.
func signature(err error, namespace string) string {
	if err == nil {
		return ""
	}
	if rules := engine.BrokenRules(err); len(rules) > 0 {
		return strings.Join(rules, " ")
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	if failure, ok := errors.AsType[*report.Failure](err); ok && failure.What != "" {
		text = failure.Signature()
	}
	return strings.ReplaceAll(text, namespace, "")
}
