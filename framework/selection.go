package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Selection names a set of live objects. A matcher is given the whole []E, sorted by name.
// Its waits judge the state that the test's last step leads to, as those of a [Handle] do.
type Selection[E any] struct {
	trial     *Trial
	namespace string // empty for the trial's first
	limit     time.Duration
	midway    bool
	// aim returns the assertion for a trial, but for how to judge. With whole, it picks no members until all are there.
	aim    func(_ context.Context, _ *Trial, whole bool) (engine.Assertion, error)
	member func(*Trial, *unstructured.Unstructured) (E, error)
}

// List names the objects of a kind that have the labels, as in "app=db,tier!=cache". With "" it names all.
// The ConfigMap kube-root-ca.crt, which Kubernetes keeps in every namespace, is left out.
func List[O Object](t *Trial, selector string) Selection[O] {
	return Selection[O]{
		trial:  t,
		member: func(_ *Trial, live *unstructured.Unstructured) (O, error) { return typed[O](live) },
		aim: func(_ context.Context, t *Trial, _ bool) (engine.Assertion, error) {
			kind, err := kindOf[O](t)
			what := strings.TrimSpace(fmt.Sprintf("The list of %s objects %s", kind.Kind, selector))
			return engine.Assertion{What: what, Targets: []engine.Target{{Ref: object.Ref{Kind: kind}, Labels: selector, OnlyMade: true}}}, err
		},
	}
}

// Pods names the pods that the object's selector chooses, with the machines they are on. Pods that are stopping are
// left out. Where the object has replicas, no matcher is asked until there are that many, except after Midway.
func (h Handle[O]) Pods() Selection[Pod] {
	aim := func(ctx context.Context, t *Trial, whole bool) (engine.Assertion, error) {
		ref, err := h.ref(ctx, t)
		return engine.Assertion{
			What:      "The list of pods of " + ref.String(),
			Targets:   []engine.Target{{Ref: ref}, {Ref: object.Ref{Kind: podKind}}},
			NeedsPods: true,
			Pick: func(state watch.State) ([]*unstructured.Unstructured, engine.Explainer, error) {
				if len(state[0]) == 0 {
					return nil, absent(t, ref), nil
				}
				return podsOf(state[0][0], state[1], whole)
			},
		}, err
	}
	return Selection[Pod]{trial: h.trial, namespace: h.namespace, limit: h.limit, midway: h.midway, aim: aim, member: placed}
}

func placed(t *Trial, live *unstructured.Unstructured) (Pod, error) {
	pod, err := typed[*corev1.Pod](live)
	return Pod{Pod: pod, Node: Node(t.engine.Nodes.Machine(pod.Spec.NodeName))}, err
}

func podsOf(owner *unstructured.Unstructured, all []*unstructured.Unstructured, whole bool) ([]*unstructured.Unstructured, engine.Explainer, error) {
	selector, err := podSelector(owner)
	if err != nil {
		return nil, nil, err
	}
	pods := slices.DeleteFunc(slices.Clone(all), func(pod *unstructured.Unstructured) bool {
		return pod.GetDeletionTimestamp() != nil || !selector.Matches(labels.Set(pod.GetLabels()))
	})
	if replicas, ok, _ := unstructured.NestedInt64(owner.Object, "spec", "replicas"); whole && ok && int64(len(pods)) < replicas {
		return nil, func() report.Miss {
			return report.Miss{Summary: fmt.Sprintf("has %d of %d", len(pods), replicas), Details: namesOf(pods)}
		}, nil
	}
	return pods, nil, nil
}

func podSelector(owner *unstructured.Unstructured) (labels.Selector, error) {
	if set, ok, err := unstructured.NestedStringMap(owner.Object, "spec", "selector"); ok && err == nil {
		return labels.SelectorFromSet(set), nil // a Service's
	}
	fields, ok, _ := unstructured.NestedMap(owner.Object, "spec", "selector")
	if !ok {
		return nil, errors.New("it has no spec.selector to find pods by; use framework.List")
	}
	var selector metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector); err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(&selector)
}

// In names the objects in another namespace, as [Handle.In] does.
func (s Selection[E]) In(namespace string) Selection[E] {
	s.namespace = namespace
	return s
}

// Within sets the limit of the selection's waits, as [Handle.Within] does.
func (s Selection[E]) Within(limit time.Duration) Selection[E] {
	s.limit = limit
	return s
}

// Midway makes the selection's waits pass on a state on the way, as [Handle.Midway] does.
func (s Selection[E]) Midway() Selection[E] {
	s.midway = true
	return s
}

// Should waits until the trial has settled and all matchers match the selection. It returns the members.
// An empty selection passes only if a matcher asks for that, as BeEmpty and HaveLen(0) do. Such a wait is negative.
func (s Selection[E]) Should(matchers ...types.GomegaMatcher) []E {
	s.trial.helper()()
	members, err := s.TryShould(context.Background(), matchers...)
	s.trial.must(err)
	return members
}

// TryShould is [Selection.Should] that returns its error.
func (s Selection[E]) TryShould(ctx context.Context, matchers ...types.GomegaMatcher) ([]E, error) {
	s.trial.helper()()
	members, err := s.await(ctx, allOf(matchers))
	return members, s.trial.try(err)
}

// ShouldExist waits until the trial has settled and the selection has a member. It returns the members.
func (s Selection[E]) ShouldExist() []E {
	s.trial.helper()()
	return s.Should()
}

// ShouldNot waits until the trial has settled, and the selection has members and does not match.
// With a matcher of package match that judges each object, such as BeReady, no member may match.
// Like all negative waits, it fails while the reconciler does: see [ExpectReconcileErrors].
func (s Selection[E]) ShouldNot(matcher types.GomegaMatcher) []E {
	s.trial.helper()()
	members, err := s.await(context.Background(), negationOf(matcher))
	s.trial.must(err)
	return members
}

// ShouldBeEmpty waits until the trial has settled and the selection is empty.
// For [Handle.Pods] the object must exist; after its deletion, use [List] with its labels.
func (s Selection[E]) ShouldBeEmpty() {
	s.trial.helper()()
	s.Should(&matchers.BeEmptyMatcher{})
}

// ShouldStay is [Handle.ShouldStay] for a selection, which has a new version whenever a member comes, changes or goes.
// For [Handle.Pods], the versions on the way may have fewer pods than there are replicas, or none,
// and a matcher of where pods run is not asked about one that has no node yet.
func (s Selection[E]) ShouldStay(matchers ...types.GomegaMatcher) []E {
	s.trial.helper()()
	var found []E
	s.trial.must(s.trial.look(context.Background(), func(ctx context.Context, t *Trial) error {
		return s.stay(ctx, t, matchers, nil, &found)
	}))
	return found
}

// ShouldStayDuring is [Handle.ShouldStayDuring] for a selection. Its versions are those of [Selection.ShouldStay]:
//
//	c.StatefulSet("etcd").Pods().ShouldStayDuring(func() { c.Update(upgrade) }, match.RunOnDistinctNodes())
func (s Selection[E]) ShouldStayDuring(action func(), matchers ...types.GomegaMatcher) []E {
	s.trial.helper()()
	if action == nil {
		s.trial.must(errNoAction)
	}
	found, err := s.await(context.Background(), expectation{matchers: matchers, staying: true})
	s.trial.must(err)
	s.trial.must(s.trial.calls.block(context.Background(), func(ctx context.Context) error {
		return s.stay(ctx, s.trial, matchers, action, &found)
	}))
	return found
}

func (s Selection[E]) await(ctx context.Context, want expectation) ([]E, error) {
	var found []E
	if err := s.trial.look(ctx, func(ctx context.Context, t *Trial) error {
		a, err := s.assertion(ctx, t, want, !s.midway && !want.wantsNone(), &found)
		if err != nil {
			return err
		}
		return runWait(ctx, t.engine, a)
	}); err != nil {
		return nil, err
	}
	return found, nil
}

func (s Selection[E]) stay(ctx context.Context, t *Trial, matchers []types.GomegaMatcher, action func(), found *[]E) error {
	want := expectation{matchers: matchers, staying: true}
	a, err := s.assertion(ctx, t, want, false, found)
	if err != nil {
		return err
	}
	a.Negative = true
	err = runStayingWait(ctx, t.engine, a, s.judgeInPassing(t, matchers, a.Pick != nil), action)
	if err != nil || a.Pick == nil || s.midway || want.wantsNone() {
		return err
	}
	// Pods may be missing on the way, but not at the end.
	if a, err = s.assertion(ctx, t, want, true, found); err != nil {
		return err
	}
	a.Limit = 0 // that was how long to stay
	return runWait(ctx, t.engine, a)
}

// assertion stores in found each version that it is content with.
func (s Selection[E]) assertion(ctx context.Context, t *Trial, want expectation, whole bool, found *[]E) (engine.Assertion, error) {
	a, err := s.aim(ctx, t, whole)
	if err != nil {
		return a, err
	}
	for i := range a.Targets {
		a.Targets[i].Namespace = t.engine.Rehome(s.namespace)
	}
	a.What += inNamespace(a.Targets[0].Namespace)
	a.Judge = s.judge(t, want, found)
	a.Negative, a.Lacks, a.Staying = want.negative() || want.allowsNone(), onlyLacks(want.matchers), want.staying
	a.Limit, a.Midway = s.limit, s.midway
	a.NeedsPods = a.NeedsPods || want.allowsNone() && a.Targets[0].Kind == podKind // where no pod can run, there never is one
	return a, nil
}

// judgeInPassing judges the versions that a staying wait sees on the way, in their order.
func (s Selection[E]) judgeInPassing(t *Trial, matchers []types.GomegaMatcher, mayVanish bool) engine.Judge {
	want := expectation{matchers: matchers, inPassing: true}
	judge, hasMatched := s.judge(t, want, new([]E)), false
	return func(objects []*unstructured.Unstructured) (engine.Explainer, error) {
		// The time before the first pod must not count as the first match, from which on every version has to match.
		if len(objects) == 0 && mayVanish && hasMatched {
			return want.judgeGap([]E{})
		}
		explain, err := judge(objects)
		hasMatched = hasMatched || explain == nil && err == nil
		return explain, err
	}
}

func (s Selection[E]) judge(t *Trial, want expectation, found *[]E) engine.Judge {
	allowsNone, wantsNone, deniedHosts := want.allowsNone(), want.wantsNone(), want.deniedHosts()
	return func(objects []*unstructured.Unstructured) (_ engine.Explainer, err error) {
		members := make([]E, len(objects))
		if len(objects) == 0 && !allowsNone {
			return func() report.Miss { return want.missOfEmpty(members) }, nil
		}
		if err := errors.Join(convert(deniedHosts, t.engine.Nodes.MisspeltHost)...); err != nil {
			return nil, err
		}
		for i, live := range objects {
			if members[i], err = s.member(t, live); err != nil {
				return nil, err
			}
		}
		kept := slices.Clone(members) // a matcher may sort them
		explain, err := want.judge(members)
		if explain == nil {
			*found = kept
		} else if wantsNone && len(objects) > 0 {
			return func() report.Miss { return report.Miss{Summary: "is not empty", Details: explain().Details} }, err
		}
		return explain, err
	}
}

// namesOf returns a line with the names of the objects, unless there are none.
func namesOf(objects []*unstructured.Unstructured) []string {
	if len(objects) == 0 {
		return nil
	}
	return []string{strings.Join(report.First(10, convert(objects, (*unstructured.Unstructured).GetName)), ", ")}
}
