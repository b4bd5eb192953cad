package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Subject is something that was applied in a trial.
type Subject struct {
	Trial *Trial

	// These are guarded by the trial's lock.
	history []Plan
	objects []*unstructured.Unstructured
	nodes   []backend.Node
	deleted bool
}

// Update takes the nodes through the plan's stages and patches what differs. The controllers
// settle before, or they might never see the state that it starts from, and after.
func (s *Subject) Update(ctx context.Context, plan Plan) error {
	if s.Deleted() {
		return errors.New("the subject has been deleted")
	}
	if err := s.Trial.beginStep(ctx); err != nil {
		return err
	}
	if err := s.move(ctx, plan); err != nil {
		return err
	}
	return s.Trial.settleControllers(ctx, lenient)
}

// Delete lets the controllers settle, deletes the subject's objects, last first, and waits until they are gone.
// The nodes stay, and what the objects own is left to the garbage collector.
func (s *Subject) Delete(ctx context.Context) error {
	t := s.Trial
	objects := s.Objects()
	if err := t.beginStep(ctx); err != nil {
		return err
	}
	if err := t.Do(ctx, func(ctx context.Context) error { return s.setObjects(ctx, nil) }); err != nil {
		return err
	}
	t.mu.Lock()
	s.deleted = true
	t.mu.Unlock()
	for _, obj := range objects {
		if err := t.AwaitAbsence(ctx, object.RefOf(obj), "", 0); err != nil {
			return err
		}
	}
	return nil
}

// AwaitAbsence waits until an object is gone, or no longer has the UID if one is given. A limit of 0 means the Env's.
func (t *Trial) AwaitAbsence(ctx context.Context, ref object.Ref, uid types.UID, limit time.Duration) error {
	return t.Await(ctx, Wait{What: ref.String(), Targets: []Target{{Ref: ref}}, Limit: limit, Check: func(state watch.State) (Explainer, error) {
		if len(state[0]) == 0 || uid != "" && state[0][0].GetUID() != uid {
			return nil, nil
		}
		return func() report.Miss { return Lingering(state[0][0]) }, nil
	}})
}

// Lingering says why an object that should be gone is not.
func Lingering(obj *unstructured.Unstructured) report.Miss {
	if obj.GetDeletionTimestamp() == nil || len(obj.GetFinalizers()) == 0 {
		return report.Miss{Summary: "still exists"}
	}
	return report.Miss{Summary: "is stuck in deletion, held by the finalizer " + strings.Join(obj.GetFinalizers(), " and ")}
}

// Objects returns the desired objects as they were last applied. Do not change them.
func (s *Subject) Objects() []*unstructured.Unstructured {
	s.Trial.mu.Lock()
	defer s.Trial.mu.Unlock()
	return slices.Clone(s.objects)
}

// History returns the plan that was applied, followed by those of the updates.
func (s *Subject) History() []Plan {
	s.Trial.mu.Lock()
	defer s.Trial.mu.Unlock()
	return slices.Clone(s.history)
}

// Deleted reports whether Delete has been called.
func (s *Subject) Deleted() bool {
	s.Trial.mu.Lock()
	defer s.Trial.mu.Unlock()
	return s.deleted
}

// Subjects returns the trial's subjects in the order in which they were applied.
func (t *Trial) Subjects() []*Subject {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.subjects)
}
