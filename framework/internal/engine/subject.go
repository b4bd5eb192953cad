package engine

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/backend"
)

// Plan is one desired state. It belongs to no trial, so it can be played again in another.
type Plan struct {
	Objects []client.Object
	// Fixtures is how many of the first Objects are fixtures, which outlive the subject.
	Fixtures int
	Nodes    []backend.Node
	Stages   [][]backend.Node
	Steps    []NodeStep
	// Machines is nil unless the nodes come from a pool, to which they return when the subject is deleted.
	Machines map[string]Machine
	// Shipped and LeftOut are as in framework.Plan.
	Shipped bool
	LeftOut []Omission
}

// Revision is one config of a subject, with what it comes to.
type Revision[C any] struct {
	Config C
	// Writes are all that fillers have done to the config since its base.
	Writes fill.Writes
	Plan
	// Omitted is what the plan has left out, and what the trial has. It is set once the revision is applied.
	Omitted []Omission

	adopted []*unstructured.Unstructured // the plan's objects as they were sent
}

// Subject is a config of type C that was applied in a trial. It is the only keeper of that config's history.
type Subject[C any] struct {
	*subject
	history []Revision[C] // guarded by the lock of the trial's subjects
}

// Apply provisions the revision's nodes and creates its objects. It does not wait for the operator.
func Apply[C any](ctx context.Context, t *Trial, first Revision[C]) (*Subject[C], error) {
	if err := t.upOn(ctx, first.Nodes); err != nil {
		return nil, err
	}
	s := &Subject[C]{}
	s.subject = &subject{trial: t, revisions: s.untyped}
	t.subjects.add(s.subject, first.Machines != nil)
	first.Stages, first.Steps = nil, nil
	if err := s.moveTo(ctx, first); err != nil {
		if first.Machines != nil && ctx.Err() == nil { // the caller gets no subject to delete
			err = errors.Join(err, s.release(ctx))
		}
		return nil, err
	}
	return s, nil
}

// Update takes the nodes through the revision's stages and patches what differs. The operator
// settles before, or it might never see the state that the update starts from, and after.
func (s *Subject[C]) Update(ctx context.Context, next Revision[C]) error {
	if s.Deleted() {
		return errors.New("the subject has been deleted")
	}
	if err := s.trial.beginStep(ctx); err != nil {
		return err
	}
	if err := s.moveTo(ctx, next); err != nil {
		return err
	}
	return s.trial.settler.settleOperator(ctx, lenient)
}

// Current returns the last revision whose objects were applied.
func (s *Subject[C]) Current() Revision[C] {
	defer s.trial.subjects.lock()()
	return s.history[len(s.history)-1]
}

func (s *Subject[C]) moveTo(ctx context.Context, next Revision[C]) (err error) {
	t := s.trial
	var objects []client.Object
	if objects, next.Omitted, err = t.Objects.applicable(ctx, next.Plan); err != nil {
		return err
	}
	for _, omission := range next.Omitted {
		t.Rules.warn(omission.String())
	}
	if next.adopted, err = t.Objects.adopt(objects, next.Shipped); err != nil {
		return err
	}
	if err := s.rollOut(ctx, next.Plan); err != nil {
		return err
	}
	// New nodes come before the objects, and old ones go after them, so that pods always have the most room.
	if err := s.setNodes(ctx, union(s.currentNodes(), next.Nodes)); err != nil {
		return err
	}
	if err := s.setObjects(ctx, next.adopted, next.Shipped); err != nil {
		return err
	}
	unlock := t.subjects.lock()
	s.history = append(s.history, next)
	if s.pooled = next.Machines != nil; s.pooled {
		t.subjects.pool = next.Machines
	}
	unlock()
	return s.setNodes(ctx, next.Nodes)
}

// untyped is the history for those who deal with subjects of every type: reports and forks.
func (s *Subject[C]) untyped() []Revision[any] {
	defer s.trial.subjects.lock()()
	all := slices.Grow([]Revision[any](nil), len(s.history))
	for _, r := range s.history {
		all = append(all, Revision[any]{Config: r.Config, Writes: r.Writes, Plan: r.Plan, adopted: r.adopted})
	}
	return all
}
