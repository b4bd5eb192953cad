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
	// replay uses the fillers for which keep says true, given their index.
	replay func(ctx context.Context, t *Trial, keep func(int) bool) error
}

func (t *Trial) record(s step) (index int) {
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

// fewestFillers plays the trial again with fewer and fewer fillers, until ctx ends, and describes the outcome.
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
	fails := func(kept []place) bool {
		return ctx.Err() == nil && replay(ctx, t, script, kept) == want && ctx.Err() == nil
	}
	if !fails(all) {
		if ctx.Err() != nil {
			return fmt.Sprintf("\n\nNot shrunk: %v.", context.Cause(ctx))
		}
		return "\n\nNot shrunk: played again, the trial does not fail in the same way. What a test does through Client is not played again."
	}
	kept := shrink.Minimize(all, fails)
	if len(kept) == 0 {
		return fmt.Sprintf("\n\nShrunk: it fails in the same way with none of the %d fillers.", len(all))
	}
	lines := convert(kept, func(p place) string { return script[p.step].fillers[p.filler].String() })
	title := "Shrunk"
	if ctx.Err() != nil {
		title = fmt.Sprintf("Shrunk only in part, because %v", context.Cause(ctx))
	}
	return fmt.Sprintf("\n\n%s: %d of the %d fillers are enough to fail in the same way:\n  %s", title, len(kept), len(all), strings.Join(lines, "\n  "))
}

// replay plays a script in a new trial and returns the signature of its last step's error.
// Errors of earlier steps are passed over, as the test has gone on after those it had.
func replay(ctx context.Context, t *Trial, script []step, kept []place) string {
	opened, err := t.engine.Again()
	if err != nil {
		return ""
	}
	again := &Trial{env: t.env, engine: opened, subjects: map[int]any{}}
	for i, s := range script {
		if s.waits && i < len(script)-1 {
			err = opened.Settle(ctx)
			continue
		}
		err = s.replay(ctx, again, func(j int) bool { return slices.Contains(kept, place{i, j}) })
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
