package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/backend"
)

// Plan is one desired state. It belongs to no trial, so it can be played again in another.
type Plan struct {
	Objects []client.Object
	Nodes   []backend.Node
	Stages  [][]backend.Node
	Steps   []NodeStep
	// Config is what was planned, and Writes all that fillers have done to it since its base.
	Config any
	Writes fill.Writes
}

// Apply provisions the plan's nodes and creates its objects. It does not wait for the controllers.
func (t *Trial) Apply(ctx context.Context, plan Plan) (*Subject, error) {
	if err := t.UpFor(ctx, plan); err != nil {
		return nil, err
	}
	s := &Subject{Trial: t}
	t.mu.Lock()
	t.subjects = append(t.subjects, s)
	t.mu.Unlock()
	plan.Stages, plan.Steps = nil, nil
	if err := s.move(ctx, plan); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Subject) move(ctx context.Context, plan Plan) error {
	t := s.Trial
	next, err := t.Adopt(plan.Objects)
	if err != nil {
		return err
	}
	if err := s.rollOut(ctx, plan); err != nil {
		return err
	}
	// New nodes come before the objects, and old ones go after them, so that pods always have the most room.
	if err := s.setNodes(ctx, union(s.currentNodes(), plan.Nodes)); err != nil {
		return err
	}
	if err := t.Do(ctx, func(ctx context.Context) error { return s.setObjects(ctx, next) }); err != nil {
		return err
	}
	t.mu.Lock()
	s.history = append(s.history, plan)
	t.mu.Unlock()
	return s.setNodes(ctx, plan.Nodes)
}

// setObjects notes each change as it succeeds, so that an update after a refused one starts from what is live.
func (s *Subject) setObjects(ctx context.Context, next []*unstructured.Unstructured) error {
	t := s.Trial
	live := s.Objects()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		s.objects = live
	}()
	for _, obj := range next {
		i := slices.IndexFunc(live, sameObject(obj))
		if i < 0 {
			if err := t.create(ctx, obj); err != nil {
				return err
			}
			live = append(live, obj)
		} else if err := t.patch(ctx, live[i], obj); err != nil {
			return err
		} else {
			live[i] = obj
		}
	}
	for i, obj := range slices.Backward(live) {
		if !slices.ContainsFunc(next, sameObject(obj)) {
			if err := t.delete(ctx, obj); err != nil {
				return err
			}
			live = slices.Delete(live, i, i+1)
		}
	}
	return nil
}

// sameObject ignores the version, in which an update may differ.
func sameObject(a *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(b *unstructured.Unstructured) bool {
		return a.GetName() == b.GetName() && a.GroupVersionKind().GroupKind() == b.GroupVersionKind().GroupKind()
	}
}
