package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// doubts finds the reasons why a state that is as wanted may prove nothing.
type doubts struct {
	*scope
	subjects *subjects
	objects  *Objects
	steps    *steps

	mu            sync.Mutex
	expected      []string // texts of which a reconcile error may contain one
	knownRefusals []string // of the reconciler's writes, that the test has seen in a status
}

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

// general returns why it proves nothing that something has not happened in a settled trial: a reconcile
// error that the test does not expect, or custom resources that no controller has reconciled.
func (ds *doubts) general() error {
	for _, d := range []*doubt{ds.unheard(), ds.failing(), ds.untended(Target{})} {
		if d != nil {
			return d.error
		}
	}
	return nil
}

// about weighs an assertion that has passed on the objects of its first target.
func (ds *doubts) about(a Assertion, still stillness, objects []*unstructured.Unstructured) *doubt {
	if a.Negative {
		return firstDoubt(ds.failing(), ds.refusing(a), ds.unheard(), ds.untended(a.Targets[0]))
	}
	d := ds.failing()
	if d != nil && a.Lacks {
		return d
	}
	if still.untracked != nil {
		d = firstDoubt(d, &doubt{fmt.Errorf("it has not been written since the last step, and %w", still.untracked), forEver})
	}
	// What the reconciler has written since the last step is that step's outcome, even if the rest of its work fails.
	if d = firstDoubt(d, ds.refusing(a)); d != nil && ds.steps.writtenInStep(objects) {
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
func (ds *doubts) outwait(ctx context.Context, limit time.Duration, current func() *doubt, missing func(Explainer)) error {
	start := time.Now()
	for {
		changed := ds.runner.Changed()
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

func (ds *doubts) expect(texts []string) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.expected = slices.Concat(ds.expected, texts)
}

func (ds *doubts) expectedErrors() []string {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.expected
}

func (ds *doubts) expects(failure string) bool {
	return slices.ContainsFunc(ds.expectedErrors(), func(text string) bool { return text != "" && strings.Contains(failure, text) })
}

func (ds *doubts) failing() *doubt {
	for _, failure := range ds.inspector().Failing() {
		if !ds.expects(failure.Err.Error()) {
			d := &doubt{report.Blame(report.KeepsFailing, fmt.Errorf("the reconciler keeps failing (%s): %w", expectAdvice, failure)), recovery}
			if failure.Terminal() {
				d.lasts = 0
			}
			return d
		}
	}
	return nil
}

// unheard finds a call of a program for which the test has no stand-in, unless its metrics show that it has done without the answer.
// That is no flaw of the operator.
func (ds *doubts) unheard() *doubt {
	inferrer, ok := ds.runner.(operator.Inferrer)
	if !ok {
		return nil
	}
	failing := ds.inspector().Failing()
	goesOn := inferrer.Infers() || len(failing) > 0 && ds.failing() != nil || len(failing) == 0 && len(ds.requeuer().Requeues()) > 0
	if call := ds.network.Lacking(); goesOn && call != "" && !ds.expects(call) {
		return &doubt{error: fmt.Errorf("the operator may be stuck at a call that needs a stand-in (%s): %s", expectAdvice, call)}
	}
	return nil
}

// refusing finds a write that the API server refuses, although the reconciler returns no error: one to the target,
// or for a negative assertion one at which the reconciler is stuck. The test knows of one that is in a status for which it waits.
func (ds *doubts) refusing(a Assertion) *doubt {
	target := a.Targets[0]
	for _, r := range ds.inspector().Refusals() {
		if (target.covers(r.Ref) || a.Negative && r.Retrying) && !target.covers(r.ReportedIn) && !ds.knowsOf(r) && !ds.expects(r.Message) {
			d := &doubt{error: fmt.Errorf("the API server refuses the reconciler's write (%s, or first wait for the status that reports it): %s", expectAdvice, r.Write)}
			if r.Code == http.StatusConflict {
				d.lasts = recovery
			}
			return d
		}
	}
	return nil
}

func (ds *doubts) knowsOf(r operator.Refusal) bool {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return slices.Contains(ds.knownRefusals, r.String())
}

// passed notes what the test has learnt from an assertion.
func (ds *doubts) passed(a Assertion, still stillness) {
	ds.steps.finish(still)
	refusals := ds.inspector().Refusals()
	ds.mu.Lock()
	defer ds.mu.Unlock()
	for _, r := range refusals {
		if a.Targets[0].covers(r.ReportedIn) && !slices.Contains(ds.knownRefusals, r.String()) {
			ds.knownRefusals = append(ds.knownRefusals, r.String())
		}
	}
}
