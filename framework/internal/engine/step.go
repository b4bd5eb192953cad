package engine

import (
	"context"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// beginStep lets the controllers settle, or they might never see the state that the step starts from.
func (t *Trial) beginStep(ctx context.Context) error {
	if err := t.settleControllers(ctx, lenient); err != nil {
		return err
	}
	t.markStep(t.host.WriteCount())
	return nil
}

// endStep is for a trial at rest. If the reconciler has done all its work so far, whatever sets it going again is a new step.
func (t *Trial) endStep(still stillness) {
	if still.untracked == nil && len(t.host.Failing())+len(t.host.Refusals()) == 0 {
		t.markStep(t.host.WriteCount())
	}
}

func (t *Trial) markStep(writes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stepStart = &writes
}

// stepping carries the requests of the test's client. One that changes an object of a subject begins a step, as Update does.
type stepping struct {
	trial *Trial
	next  http.RoundTripper
}

func (s stepping) RoundTrip(req *http.Request) (*http.Response, error) {
	t := s.trial
	r, ok := traffic.Parse(req)
	if !ok || !r.Stores() || r.Name == "" || r.Subresource != "" || r.Namespace != "" && r.Namespace != t.Namespace {
		return s.next.RoundTrip(req)
	}
	if kind, err := r.Kind(t.plane.mapper); err != nil || !t.isSubjects(object.Ref{Kind: kind, Name: r.Name}) {
		return s.next.RoundTrip(req)
	}
	before := t.host.WriteCount()
	resp, err := s.next.RoundTrip(req)
	if err == nil && resp.StatusCode < http.StatusMultipleChoices {
		t.markStep(before)
	}
	return resp, err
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
	if len(objects) > 0 && !IsCustom(objects[0].GroupVersionKind()) && t.isSubjects(object.RefOf(objects[0])) {
		return true // the test has written it, and no operator keeps a status in it
	}
	return slices.ContainsFunc(t.host.ChangesSince(*start), func(w inprocess.Write) bool {
		return w.Object != nil && slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool {
			owner := metav1.GetControllerOf(obj)
			return obj.GetUID() == w.Object.GetUID() || obj.GetKind() == podKind.Kind && owner != nil && owner.UID == w.Object.GetUID()
		})
	})
}

func (t *Trial) isSubjects(ref object.Ref) bool {
	return slices.ContainsFunc(t.Subjects(), func(s *Subject) bool {
		return slices.ContainsFunc(s.Objects(), func(obj *unstructured.Unstructured) bool { return Target{Ref: ref}.covers(object.RefOf(obj)) })
	})
}
