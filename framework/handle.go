package framework

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// Handle names a live object, which need not exist yet. Its waits take any Gomega matcher, and judge the state that
// the test's last step leads to: they let the trial settle first. They end early when the object can no longer come to match.
type Handle[O Object] struct {
	trial     *Trial
	name      string
	namespace string                  // empty for the trial's first
	kind      schema.GroupVersionKind // set only where O does not tell
	node      bool                    // name is a hostname
	resolve   func() (string, error)  // if set, it gives the name when a wait starts
	limit     time.Duration
	midway    bool
}

// Get names an object in the trial's namespace, or a cluster-scoped one. O is a pointer type:
//
//	framework.Get[*policyv1.PodDisruptionBudget](trial, "store").Should(…)
func Get[O Object](t *Trial, name string) Handle[O] { return Handle[O]{trial: t, name: name} }

// GetUnstructured is [Get] for a kind that has no Go type.
func GetUnstructured(t *Trial, kind schema.GroupVersionKind, name string) Handle[*unstructured.Unstructured] {
	return Handle[*unstructured.Unstructured]{trial: t, name: name, kind: kind}
}

// ConfigMap names a ConfigMap of the trial.
func (t *Trial) ConfigMap(name string) Handle[*corev1.ConfigMap] {
	return Get[*corev1.ConfigMap](t, name)
}

// Secret names a Secret of the trial.
func (t *Trial) Secret(name string) Handle[*corev1.Secret] { return Get[*corev1.Secret](t, name) }

// Service names a Service of the trial.
func (t *Trial) Service(name string) Handle[*corev1.Service] { return Get[*corev1.Service](t, name) }

// Pod names a pod of the trial.
func (t *Trial) Pod(name string) Handle[*corev1.Pod] { return Get[*corev1.Pod](t, name) }

// StatefulSet names a StatefulSet of the trial.
func (t *Trial) StatefulSet(name string) Handle[*appsv1.StatefulSet] {
	return Get[*appsv1.StatefulSet](t, name)
}

// Deployment names a Deployment of the trial.
func (t *Trial) Deployment(name string) Handle[*appsv1.Deployment] {
	return Get[*appsv1.Deployment](t, name)
}

// Node names the Node that stands for one of the trial's machines.
func (t *Trial) Node(hostname string) Handle[*corev1.Node] {
	return Handle[*corev1.Node]{trial: t, name: hostname, node: true}
}

// In names the object in another namespace, such as one that the operator has created.
// A wait fails if there has never been such a namespace, so that a slip cannot pass for absence.
func (h Handle[O]) In(namespace string) Handle[O] {
	h.namespace = namespace
	return h
}

// Within sets the limit of the handle's waits. They then last that long even when
// nothing in the trial is about to change, so use it when something outside it will act.
func (h Handle[O]) Within(limit time.Duration) Handle[O] {
	h.limit = limit
	return h
}

// Midway makes the handle's waits pass on the first version that is as wanted, although the trial has not
// settled and may never. It is for a state on the way, such as a phase that the next requeue ends,
// and for the old pods of a rollout that is stuck. Right after a step, that version may be from before it.
func (h Handle[O]) Midway() Handle[O] {
	h.midway = true
	return h
}

// Should waits until the trial has settled, the object exists and all matchers match it. It returns that version.
func (h Handle[O]) Should(matchers ...types.GomegaMatcher) O {
	h.trial.helper()()
	obj, err := h.TryShould(context.Background(), matchers...)
	h.trial.must(err)
	return obj
}

// TryShould is [Handle.Should] that returns its error.
func (h Handle[O]) TryShould(ctx context.Context, matchers ...types.GomegaMatcher) (O, error) {
	h.trial.helper()()
	obj, err := h.await(ctx, allOf(matchers))
	return obj, h.trial.try(err)
}

// ShouldExist waits until the trial has settled and the object exists. It returns that version.
func (h Handle[O]) ShouldExist() O {
	h.trial.helper()()
	return h.Should()
}

// ShouldNot waits until the trial has settled, and the object exists and does not match.
// Like all negative waits, it fails while the reconciler does: see [ExpectReconcileErrors].
func (h Handle[O]) ShouldNot(matcher types.GomegaMatcher) O {
	h.trial.helper()()
	obj, err := h.await(context.Background(), negationOf(matcher))
	h.trial.must(err)
	return obj
}

func (h Handle[O]) await(ctx context.Context, want expectation) (O, error) {
	var found, none O
	if err := h.trial.look(ctx, func(ctx context.Context, t *Trial) error {
		a, err := h.assertion(ctx, t, want, &found)
		if err != nil {
			return err
		}
		return runWait(ctx, t.engine, a)
	}); err != nil {
		return none, err
	}
	return found, nil
}

// ShouldBeAbsent waits until the trial has settled and the object does not exist.
func (h Handle[O]) ShouldBeAbsent() {
	h.trial.helper()()
	h.trial.must(h.trial.look(context.Background(), func(ctx context.Context, t *Trial) error {
		a, err := h.assertion(ctx, t, expectation{negated: true}, nil)
		if _, noNode := errors.AsType[*engine.NoNodeError](err); noNode {
			return t.engine.Nodes.MisspeltHost(h.name) // no reconciler makes a machine, so there is nothing to wait for
		}
		if err != nil {
			return err
		}
		a.NeedsPods = a.Targets[0].Kind == podKind
		a.Judge = func(objects []*unstructured.Unstructured) (engine.Explainer, error) {
			if len(objects) == 0 {
				return nil, nil
			}
			return func() report.Miss { return report.Miss{Summary: garbage.Lingering(objects[0])} }, nil
		}
		return runWait(ctx, t.engine, a)
	}))
}

// ShouldStay lets the trial settle and has everything reconciled once more; after [Handle.Within] it then goes on
// for that long. The object must match at the end, and no version after the first that matches may fail to.
func (h Handle[O]) ShouldStay(matchers ...types.GomegaMatcher) O {
	h.trial.helper()()
	var found O
	h.trial.must(h.trial.look(context.Background(), func(ctx context.Context, t *Trial) error {
		return h.stay(ctx, t, matchers, nil, &found)
	}))
	return found
}

// ShouldStayDuring waits until the object matches, and then demands that every
// version does, while action runs and until the trial has settled after it:
//
//	c.StatefulSet("etcd").ShouldStayDuring(func() { c.Update(upgrade) }, hasQuorum)
func (h Handle[O]) ShouldStayDuring(action func(), matchers ...types.GomegaMatcher) O {
	h.trial.helper()()
	if action == nil {
		h.trial.must(errNoAction)
	}
	found, err := h.await(context.Background(), expectation{matchers: matchers, staying: true})
	h.trial.must(err)
	h.trial.must(h.trial.calls.block(context.Background(), func(ctx context.Context) error {
		return h.stay(ctx, h.trial, matchers, action, &found)
	}))
	return found
}

var errNoAction = errors.New("ShouldStayDuring has no action; without one, use ShouldStay")

func (h Handle[O]) stay(ctx context.Context, t *Trial, matchers []types.GomegaMatcher, action func(), found *O) error {
	a, err := h.assertion(ctx, t, expectation{matchers: matchers, staying: true}, found)
	if err != nil {
		return err
	}
	a.Negative = true
	return runStayingWait(ctx, t.engine, a, h.judge(t, a.Targets[0].Ref, expectation{matchers: matchers, inPassing: true}, new(O)), action)
}

var (
	podKind  = corev1.SchemeGroupVersion.WithKind("Pod")
	nodeKind = corev1.SchemeGroupVersion.WithKind("Node")
)

func (h Handle[O]) ref(ctx context.Context, t *Trial) (ref object.Ref, err error) {
	if err := t.engine.Up(ctx); err != nil {
		return ref, err
	}
	if ref = (object.Ref{Kind: h.kind, Namespace: t.engine.Rehome(h.namespace), Name: h.name}); ref.Kind.Empty() {
		if ref.Kind, err = kindOf[O](t); err != nil {
			return ref, err
		}
	}
	if ref.Kind == nodeKind {
		// A Node's name is not its hostname, so under that it would always be absent.
		name, err := t.engine.Nodes.Name(h.name)
		if err == nil {
			return object.Ref{Kind: nodeKind, Name: name}, nil
		}
		if h.node {
			return ref, cmp.Or(kinds.CheckName(nodeKind, h.name), err)
		}
	}
	return ref, kinds.CheckName(ref.Kind, h.name)
}

// assertion stores in found each version that it is content with.
func (h Handle[O]) assertion(ctx context.Context, t *Trial, want expectation, found *O) (engine.Assertion, error) {
	if h.resolve != nil {
		var err error
		if h.name, err = h.resolve(); err != nil {
			return engine.Assertion{}, err
		}
	}
	ref, err := h.ref(ctx, t)
	return engine.Assertion{
		What:      object.Ref{Kind: ref.Kind, Name: h.name}.String() + inNamespace(ref.Namespace),
		Targets:   []engine.Target{{Ref: ref}},
		Judge:     h.judge(t, ref, want, found),
		Negative:  want.negative(),
		Lacks:     onlyLacks(want.matchers),
		Staying:   want.staying,
		Midway:    h.midway,
		Limit:     h.limit,
		NeedsPods: want.needsPods() && kinds.HasPods(ref.Kind),
	}, err
}

func (Handle[O]) judge(t *Trial, ref object.Ref, want expectation, found *O) engine.Judge {
	return func(objects []*unstructured.Unstructured) (engine.Explainer, error) {
		if len(objects) == 0 {
			return absent(t, ref), nil
		}
		obj, err := typed[O](objects[0])
		if err != nil {
			return nil, err
		}
		explain, err := want.judge(obj)
		if explain == nil {
			*found = obj
		}
		return explain, err
	}
}

func inNamespace(name string) string {
	if name == "" {
		return ""
	}
	return " in namespace " + name
}

func absent(t *Trial, ref object.Ref) engine.Explainer {
	return func() report.Miss {
		return report.Miss{Summary: "does not exist", Details: t.engine.Reporter.NearMisses(ref)}
	}
}

func newObject[O Object]() (obj O, ok bool) {
	if pointer := reflect.TypeFor[O](); pointer.Kind() == reflect.Pointer {
		return reflect.TypeAssert[O](reflect.New(pointer.Elem()))
	}
	return obj, false
}

func kindOf[O Object](t *Trial) (schema.GroupVersionKind, error) {
	obj, ok := newObject[O]()
	if _, untyped := any(obj).(runtime.Unstructured); !ok || untyped {
		return schema.GroupVersionKind{}, errors.New("the type argument must be a pointer to a kind's Go type; without one, use GetUnstructured")
	}
	return t.engine.Env.KindOf(obj)
}

func typed[O Object](live *unstructured.Unstructured) (O, error) {
	if obj, ok := any(live).(O); ok {
		return obj.DeepCopyObject().(O), nil
	}
	obj, _ := newObject[O]()
	return obj, runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, obj)
}
