package engine

import (
	"net/http"
	"slices"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// steps knows which of the operator's writes have come since the test's latest step.
type steps struct {
	*scope
	subjects *subjects
	start    atomic.Pointer[int] // how many writes came before that step; nil during the first
}

// finish is for a trial at rest. If the reconciler has done all its work so far, whatever sets it going again is a new step.
func (s *steps) finish(still stillness) {
	if still.untracked == nil && len(s.inspector().Failing())+len(s.inspector().Refusals()) == 0 {
		s.mark(s.record.WriteCount())
	}
}

// mark begins a step after that many writes.
func (s *steps) mark(writes int) { s.start.Store(&writes) }

func (s *steps) transport(next http.RoundTripper) http.RoundTripper { return stepping{s, next} }

// stepping carries the requests of the test's client. One that changes an object of a subject begins a step, as Update does.
type stepping struct {
	*steps
	next http.RoundTripper
}

func (s stepping) RoundTrip(req *http.Request) (*http.Response, error) {
	r, ok := traffic.Parse(req)
	// The operator must be running when the test writes, or its start would mend what no event does.
	if ok && r.Stores() && s.provisioned.Load() {
		if err := s.resume(req.Context()); err != nil && s.life.Err() == nil {
			traffic.Drop(req)
			return nil, err
		}
	}
	if !ok || !r.Stores() || r.Name == "" || r.Subresource != "" || r.Namespace != "" && r.Namespace != s.Namespace {
		return s.next.RoundTrip(req)
	}
	if kind, err := r.Kind(s.api.mapper); err != nil || !s.subjects.have(object.Ref{Kind: kind, Name: r.Name}) {
		return s.next.RoundTrip(req)
	}
	before := s.record.WriteCount()
	resp, err := s.next.RoundTrip(req)
	if err == nil && resp.StatusCode < http.StatusMultipleChoices {
		s.mark(before)
	}
	return resp, err
}

// writtenInStep reports whether the controllers have changed one of the objects, or its
// controlling owner, since the latest step began. Nothing is older than the first step.
func (s *steps) writtenInStep(objects []*unstructured.Unstructured) bool {
	start := s.start.Load()
	if start == nil {
		return true
	}
	if len(objects) > 0 && !kinds.IsCustom(objects[0].GroupVersionKind()) && s.subjects.have(object.RefOf(objects[0])) {
		return true // the test has written it, and no operator keeps a status in it
	}
	return slices.ContainsFunc(s.record.ChangesSince(*start), func(w traffic.Write) bool {
		return w.Object != nil && slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool {
			owner := metav1.GetControllerOf(obj)
			return obj.GetUID() == w.Object.GetUID() || obj.GetKind() == kinds.Pod.Kind && owner != nil && owner.UID == w.Object.GetUID()
		})
	})
}
