package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/host"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// doubt is why objects that are as wanted prove nothing: the reconciler has not had its say.
type doubt struct {
	error
	// lasts is how long the cause may still go away by itself.
	lasts time.Duration
}

const (
	// recovery is the time for three more retries at the longest back-off.
	recovery = 3 * time.Second
	forEver  = 24 * time.Hour
)

const expectAdvice = "if the test means it to, say so with ExpectReconcileErrors"

// Doubt returns why it proves nothing that something has not happened in a settled trial: a reconcile
// error that the test does not expect, or custom resources that no controller has reconciled.
func (t *Trial) Doubt() error {
	for _, d := range []*doubt{t.failing(), t.untended(Target{})} {
		if d != nil {
			return t.Explain(d.error)
		}
	}
	return nil
}

// doubtOf weighs an assertion that has passed on the objects of its first target.
func (t *Trial) doubtOf(a Assertion, still stillness, objects []*unstructured.Unstructured) *doubt {
	if a.Negative {
		return firstDoubt(t.failing(), t.refusing(a), t.untended(a.Targets[0]))
	}
	d := t.failing()
	if still.untracked != nil {
		d = firstDoubt(d, &doubt{fmt.Errorf("it has not been written since the last step, and %w", still.untracked), forEver})
	}
	// What the reconciler has written since the last step is that step's outcome, even if the rest of its work fails.
	if d = firstDoubt(d, t.refusing(a)); d != nil && t.writtenInStep(objects) {
		return nil
	}
	return d
}

func firstDoubt(doubts ...*doubt) *doubt {
	if i := slices.IndexFunc(doubts, func(d *doubt) bool { return d != nil }); i >= 0 {
		return doubts[i]
	}
	return nil
}

// outwait returns nil if a doubt goes away in the time that it may last, or in the assertion's own limit.
func (t *Trial) outwait(ctx context.Context, limit time.Duration, current func() *doubt, missing func(Explainer)) error {
	start := time.Now()
	for {
		changed := t.host.Changed()
		d := current()
		if d == nil {
			return nil
		}
		missing(func() report.Miss { return d.miss() })
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(max(d.lasts, limit) - time.Since(start)):
			return errDoubtStays
		}
	}
}

var errDoubtStays = errors.New("that is not going to change")

func (d *doubt) miss() report.Miss {
	return report.Miss{Summary: "is as wanted, but that proves nothing", Details: []string{d.Error()}}
}

// ExpectErrors adds to the texts that reconcile errors may have.
func (t *Trial) ExpectErrors(texts []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Options.ExpectedErrors = slices.Concat(t.Options.ExpectedErrors, texts)
}

func (t *Trial) expects(failure string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.Options.ExpectedErrors, func(text string) bool { return text != "" && strings.Contains(failure, text) })
}

func (t *Trial) failing() *doubt {
	for _, failure := range t.host.Failing() {
		if !t.expects(failure.Error()) {
			d := &doubt{fmt.Errorf("the reconciler keeps failing (%s): %w", expectAdvice, failure), recovery}
			if failure.Terminal() {
				d.lasts = 0
			}
			return d
		}
	}
	return nil
}

// refusing finds a write that the API server refuses, although the reconciler returns no error: one to the target,
// or for a negative assertion one at which the reconciler is stuck. The test knows of one that is in a status for which it waits.
func (t *Trial) refusing(a Assertion) *doubt {
	target := a.Targets[0]
	for _, r := range t.host.Refusals() {
		if (target.covers(r.Ref) || a.Negative && r.Retrying) && !target.covers(r.ReportedIn) && !t.knowsOf(r) && !t.expects(r.String()) {
			d := &doubt{error: fmt.Errorf("the API server refuses the reconciler's write (%s, or first wait for the status that reports it): %s", expectAdvice, r.Write)}
			if r.Code == http.StatusConflict {
				d.lasts = recovery
			}
			return d
		}
	}
	return nil
}

func (t *Trial) knowsOf(r host.Refusal) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Contains(t.knownRefusals, r.String())
}

// beginStep lets the controllers settle, or they might never see the state that the step starts from.
func (t *Trial) beginStep(ctx context.Context) error {
	if err := t.settleControllers(ctx, lenient); err != nil {
		return err
	}
	t.markStep()
	return nil
}

// passed notes what the test has learnt from an assertion. If the reconciler has done all
// its work so far, whatever sets it going again, such as a write through the test's client, is a new step.
func (t *Trial) passed(a Assertion, still stillness) {
	refusals := t.host.Refusals()
	if still.untracked == nil && len(t.host.Failing())+len(refusals) == 0 {
		t.markStep()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range refusals {
		if a.Targets[0].covers(r.ReportedIn) && !slices.Contains(t.knownRefusals, r.String()) {
			t.knownRefusals = append(t.knownRefusals, r.String())
		}
	}
}

func (t *Trial) markStep() {
	writes := t.host.WriteCount()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stepStart = &writes
}

// writtenInStep reports whether the controllers have changed one of the objects, or its
// controlling owner, since the latest step began. Nothing is older than the first step.
func (t *Trial) writtenInStep(objects []*unstructured.Unstructured) bool {
	t.mu.Lock()
	start := t.stepStart
	t.mu.Unlock()
	if start == nil {
		return true
	}
	if len(objects) > 0 && !IsCustom(objects[0].GroupVersionKind()) && t.isSubjects(objects[0]) {
		return true // the test has written it, and no operator keeps a status in it
	}
	return slices.ContainsFunc(t.host.ChangesSince(*start), func(w host.Write) bool {
		return w.Object != nil && slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool {
			owner := metav1.GetControllerOf(obj)
			return obj.GetUID() == w.Object.GetUID() || obj.GetKind() == podKind.Kind && owner != nil && owner.UID == w.Object.GetUID()
		})
	})
}

func (t *Trial) isSubjects(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(t.Subjects(), func(s *Subject) bool { return slices.ContainsFunc(s.Objects(), sameObject(obj)) })
}
