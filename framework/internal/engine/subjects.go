package engine

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// subjects lists what has been applied in a trial. Its lock guards the state of each.
type subjects struct {
	mu   sync.Mutex
	list []*subject
	pool map[string]Machine // of the last plan that had one
}

func (ss *subjects) lock() (unlock func()) {
	ss.mu.Lock()
	return ss.mu.Unlock
}

// add notes the subjects that s comes after. If s draws on a pool and none of them does, it starts a new pool.
func (ss *subjects) add(s *subject, pooled bool) {
	defer ss.lock()()
	s.after = slices.DeleteFunc(slices.Clone(ss.list), func(other *subject) bool { return other.deleted })
	if pooled && !slices.ContainsFunc(s.after, func(other *subject) bool { return other.pooled }) {
		for _, other := range ss.list {
			other.bygone = other.deleted
		}
	}
	ss.list = append(ss.list, s)
}

// all returns the subjects in the order in which they were applied.
func (ss *subjects) all() []*subject {
	defer ss.lock()()
	return slices.Clone(ss.list)
}

// have reports whether an object is one of a subject's.
func (ss *subjects) have(ref object.Ref) bool {
	return slices.ContainsFunc(ss.all(), func(s *subject) bool {
		return slices.ContainsFunc(s.Objects(), func(obj *unstructured.Unstructured) bool { return Target{Ref: ref}.covers(object.RefOf(obj)) })
	})
}

// subject is the part of a [Subject] that does not depend on the type of its config: what it has in the cluster.
type subject struct {
	trial     *Trial
	revisions func() []Revision[any]

	objects []*unstructured.Unstructured
	nodes   []backend.Node
	deleted bool

	after  []*subject // those that were there, and not deleted, when it was applied
	pooled bool       // its last plan has Machines
	bygone bool       // the pool that it drew on has ended
}

// latest returns false for a subject whose Apply has failed.
func (s *subject) latest() (last Revision[any], ok bool) {
	all := s.revisions()
	if len(all) == 0 {
		return last, false
	}
	return all[len(all)-1], true
}

// Objects returns the desired objects as they were last applied. Do not change them.
func (s *subject) Objects() []*unstructured.Unstructured {
	defer s.trial.subjects.lock()()
	return slices.Clone(s.objects)
}

// split returns the subject's objects in two parts: the fixtures of its last plan, and the rest.
func (s *subject) split() (fixtures, own []*unstructured.Unstructured) {
	last, _ := s.latest()
	for _, obj := range s.Objects() {
		if slices.ContainsFunc(last.adopted[:last.Fixtures], sameObject(obj)) {
			fixtures = append(fixtures, obj)
		} else {
			own = append(own, obj)
		}
	}
	return fixtures, own
}

func (s *subject) currentNodes() []backend.Node {
	defer s.trial.subjects.lock()()
	return s.nodes
}

// Ended reports whether the subject's trial is over, or cannot go on.
func (s *subject) Ended() bool { return s.trial.life.Err() != nil }

// Deleted reports whether Delete has been called.
func (s *subject) Deleted() bool {
	defer s.trial.subjects.lock()()
	return s.deleted
}

// Delete lets the operator settle, deletes the subject's objects, last first, and waits until they are gone.
// What the objects own is left to the garbage collector. The nodes stay, unless they came from a pool.
func (s *subject) Delete(ctx context.Context) error {
	finish, err := s.beginDelete(ctx)
	if err != nil {
		return err
	}
	return finish(ctx)
}

func (s *subject) beginDelete(ctx context.Context) (finish func(context.Context) error, err error) {
	fixtures, objects := s.split()
	if err := s.trial.beginStep(ctx); err != nil {
		return nil, err
	}
	if err := s.setObjects(ctx, fixtures, false); err != nil {
		return nil, err
	}
	defer s.trial.subjects.lock()()
	s.deleted = true
	return func(ctx context.Context) error { return s.finishDelete(ctx, objects) }, nil
}

func (s *subject) finishDelete(ctx context.Context, objects []*unstructured.Unstructured) error {
	t := s.trial
	for _, obj := range objects {
		if err := t.Waits.AwaitAbsence(ctx, object.RefOf(obj), "", 0); err != nil {
			if ctx.Err() == nil && t.life.Err() == nil {
				err = report.Blame("keeps "+obj.GetKind(), err)
			}
			return err
		}
	}
	if last, _ := s.latest(); last.Machines != nil {
		return s.release(ctx)
	}
	return nil
}

// setObjects keeps each change that succeeds, so that an update after a refused one starts from what is live.
func (s *subject) setObjects(ctx context.Context, next []*unstructured.Unstructured, shipped bool) error {
	return s.trial.calls.do(ctx, func(ctx context.Context) error {
		live, err := s.trial.Objects.change(ctx, s.Objects(), next, shipped)
		defer s.trial.subjects.lock()()
		s.objects = live
		return err
	})
}
