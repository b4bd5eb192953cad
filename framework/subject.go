package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
)

// Subject is a config or an object that was applied in a trial. Its methods are for one goroutine at a time.
type Subject[T any] struct {
	*Trial
	subject *engine.Subject[*T]
	step    int // of the trial's script, that applied it

	trace func(*T, ...fill.Filler[T]) (*T, fill.Writes, error)
	clone func(*T) *T
}

// Run opens a trial with no options and applies a config in it.
func Run[T any, P fill.Ptr[T]](tb TB, env *Env, base P, fillers ...fill.Filler[T]) *Subject[T] {
	tb.Helper()
	return Apply(env.Trial(tb), base, fillers...)
}

// Apply runs the fillers on a copy of base, checks and plans the result, provisions its nodes and creates
// its objects in the trial's namespace. It does not wait for the controllers. A trial may hold several subjects.
func Apply[T any, P fill.Ptr[T]](t *Trial, base P, fillers ...fill.Filler[T]) *Subject[T] {
	t.helper()()
	s, err := TryApply(context.Background(), t, base, fillers...)
	t.must(err)
	return s
}

// TryApply is [Apply] that returns its error: that of a filler, a broken rule, or the API server's refusal.
func TryApply[T any, P fill.Ptr[T]](ctx context.Context, t *Trial, base P, fillers ...fill.Filler[T]) (*Subject[T], error) {
	t.helper()()
	base = base.DeepCopy() // the script must not see what the test does to it later
	var index int
	index = t.record(fillerStep(fillers, func(ctx context.Context, replay *Trial, fillers []fill.Filler[T]) error {
		s, err := apply(ctx, replay, base, fillers)
		if err == nil {
			replay.subjects[index] = s
		}
		return err
	}))
	var s *Subject[T]
	if err := t.calls.block(ctx, func(ctx context.Context) (err error) {
		s, err = apply(ctx, t, base, fillers)
		return err
	}); err != nil {
		return nil, t.try(err)
	}
	s.step = index
	return s, nil
}

func apply[T any, P fill.Ptr[T]](ctx context.Context, t *Trial, base P, fillers []fill.Filler[T]) (*Subject[T], error) {
	s := &Subject[T]{
		Trial: t,
		trace: func(base *T, fillers ...fill.Filler[T]) (*T, fill.Writes, error) {
			return fill.Trace(P(base), fillers...)
		},
		clone: func(config *T) *T { return P(config).DeepCopy() },
	}
	defer s.claim()()
	first, err := s.revise(engine.Revision[*T]{Config: base}, nil, fillers)
	if err != nil {
		return nil, err
	}
	if len(first.Objects)+len(first.Nodes)+len(first.LeftOut) == 0 {
		return nil, errors.New("there is nothing to apply: the config has neither objects nor nodes")
	}
	if s.subject, err = engine.Apply(ctx, t.engine, first); err != nil {
		return nil, t.engine.Reporter.Redact(err, first.Config, first.Objects)
	}
	return s, nil
}

// revise runs the fillers on a copy of a revision's config, and plans the result. The planner is given prev, which is nil for an Apply.
func (s *Subject[T]) revise(from engine.Revision[*T], prev *T, fillers []fill.Filler[T]) (next engine.Revision[*T], err error) {
	config, writes, err := s.trace(from.Config, fillers...)
	if err != nil {
		return next, s.engine.Reporter.Redact(err, from.Config)
	}
	var planned Plan
	if planner, ok := s.planner().Plan.(func(PlanRequest[T]) (Plan, error)); ok {
		planned, err = planner(s.request(prev, config))
	} else if obj, ok := any(config).(Object); ok {
		planned.Objects = []Object{obj}
	} else {
		return next, fmt.Errorf("%T is no Kubernetes object, and the Env has no planner for it; add one with framework.WithPlanner, or an option that brings one, such as controllers.Builtin()", config)
	}
	next = engine.Revision[*T]{Config: config, Writes: slices.Concat(from.Writes, writes), Plan: engine.Plan{
		Objects: slices.Concat(planned.Fixtures, planned.Objects), Fixtures: len(planned.Fixtures),
		Shipped: planned.Shipped, LeftOut: convert(planned.LeftOut, func(o Omission) engine.Omission { return engine.Omission(o) }),
		Nodes: backendNodes(planned.Nodes), Stages: convert(planned.Stages, backendNodes),
		Steps: convert(planned.Steps, func(step NodeStep) engine.NodeStep {
			return engine.NodeStep{Join: backendNodes(step.Join), Leave: step.Leave}
		}),
	}}
	if planned.Machines != nil {
		next.Machines = make(map[string]engine.Machine, len(planned.Machines))
		for hostname, m := range planned.Machines {
			next.Machines[hostname] = engine.Machine(m)
		}
	}
	err = s.engine.Rules.Judge(config, next.Plan, next.Writes, err, planned.Warnings)
	return next, s.engine.Reporter.Redact(err, config, next.Objects)
}

func (s *Subject[T]) planner() setup.Planner {
	return s.engine.Env.Setup.Planners[reflect.TypeFor[T]()]
}

// claim keeps other subjects from taking machines that a plan of this one counts on.
func (s *Subject[T]) claim() (done func()) {
	if !s.planner().Pooled {
		return func() {}
	}
	s.claiming.Lock()
	return s.claiming.Unlock
}

func (s *Subject[T]) request(prev, next *T) PlanRequest[T] {
	r := PlanRequest[T]{
		Prev: prev, Next: next, Waived: s.engine.Options.Excused(), Namespace: s.Namespace(),
		MakesNodes: s.engine.Env.Has(backend.NodeLayout), RunsContainers: s.engine.Env.Has(backend.Containers),
	}
	if s.planner().Pooled {
		r.Peers = convert(engine.Peers(s.engine, s.subject), func(p engine.Peer[*T]) Peer[T] {
			return Peer[T]{Config: s.clone(p.Config), Hostnames: p.Hostnames, Earlier: p.Earlier, Deleted: p.Deleted}
		})
	}
	return r
}

// Config returns a copy of the desired state: the base with all fillers so far.
func (s *Subject[T]) Config() *T { return s.clone(s.subject.Current().Config) }

// Objects returns copies of the objects that the config came to, as they were sent to the API server.
func (s *Subject[T]) Objects() []Object {
	return convert(s.subject.Objects(), func(obj *unstructured.Unstructured) Object { return obj.DeepCopy() })
}

// Update runs more fillers on the desired state and patches the difference, so that what a controller
// wrote on its own resource survives. Nodes that go are drained first, within their disruption budgets.
// It returns once the controllers have settled, so a wait that follows cannot pass on the old state.
func (s *Subject[T]) Update(fillers ...fill.Filler[T]) {
	s.helper()()
	s.must(s.TryUpdate(context.Background(), fillers...))
}

// TryUpdate is [Subject.Update] that returns its error. After a refusal the desired state is what it was.
func (s *Subject[T]) TryUpdate(ctx context.Context, fillers ...fill.Filler[T]) error {
	s.helper()()
	s.record(fillerStep(fillers, func(ctx context.Context, replay *Trial, fillers []fill.Filler[T]) error {
		return s.in(replay, func(s *Subject[T]) error { return s.update(ctx, fillers) })
	}))
	return s.try(s.calls.block(ctx, func(ctx context.Context) error { return s.update(ctx, fillers) }))
}

func (s *Subject[T]) update(ctx context.Context, fillers []fill.Filler[T]) error {
	defer s.claim()()
	next, err := s.revise(s.subject.Current(), s.Config(), fillers)
	if err != nil {
		return err
	}
	return s.engine.Reporter.Redact(s.subject.Update(ctx, next), next.Config, next.Objects)
}

// Delete deletes the subject's objects and waits until they are gone.
// One that stays fails the test, with the finalizer that holds it. Machines that it claimed from a pool are free afterwards.
func (s *Subject[T]) Delete() {
	s.helper()()
	s.must(s.TryDelete(context.Background()))
}

// TryDelete is [Subject.Delete] that returns its error.
func (s *Subject[T]) TryDelete(ctx context.Context) error {
	s.helper()()
	return s.try(s.act(ctx, func(ctx context.Context, t *Trial) error {
		return s.in(t, func(s *Subject[T]) error {
			defer s.claim()()
			return s.subject.Delete(ctx)
		})
	}))
}

// Check is a property that any reconciler should have. Package verify has them; pass them on, and do not call them.
type Check func(context.Context, checks.Subject) ([]checks.Finding, error)

// Verify runs the checks in order, and fails the test with all that do not hold.
func (s *Subject[T]) Verify(checks ...Check) {
	s.helper()()
	s.must(s.TryVerify(context.Background(), checks...))
}

// TryVerify is [Subject.Verify] that returns its error.
func (s *Subject[T]) TryVerify(ctx context.Context, checks ...Check) error {
	s.helper()()
	return s.onSubject(ctx, func(ctx context.Context, subject *engine.Subject[*T]) error {
		if len(checks) == 0 {
			return errors.New("there is no check to verify")
		}
		var errs []error
		checked := subject.ForChecks() // once, so that the checks share their clean runs
		for _, check := range checks {
			findings, err := check(ctx, checked)
			for _, finding := range findings {
				errs = append(errs, finding)
			}
			if errs = append(errs, err); subject.Ended() {
				break
			}
		}
		// A check that the backend cannot run skips the test, which must not hide one that failed.
		failures := slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return errors.Is(err, errors.ErrUnsupported) })
		return cmp.Or(errors.Join(failures...), errors.Join(errs...))
	})
}

func (s *Subject[T]) onSubject(ctx context.Context, do func(context.Context, *engine.Subject[*T]) error) error {
	s.helper()()
	return s.try(s.act(ctx, func(ctx context.Context, t *Trial) error {
		return s.in(t, func(s *Subject[T]) error { return do(ctx, s.subject) })
	}))
}

// in calls do with the subject that stands for s in t, which is its own trial or a replay.
func (s *Subject[T]) in(t *Trial, do func(*Subject[T]) error) error {
	if t == s.Trial {
		return do(s)
	}
	if twin, ok := t.subjects[s.step].(*Subject[T]); ok {
		return do(twin)
	}
	return errors.New("the subject was not applied")
}
