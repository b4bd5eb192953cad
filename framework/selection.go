package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	trial  *Trial
	limit  time.Duration
	midway bool
	// aim returns the assertion for a trial, but for how to judge. With whole, it picks no members until all are there.
	aim    func(_ context.Context, _ *Trial, whole bool) (engine.Assertion, error)
	member func(*Trial, *unstructured.Unstructured) (E, error)
}

// List names the objects of a kind that have the labels, as in "app=db,tier!=cache". With "" it names all.
func List[O Object](t *Trial, selector string) Selection[O] {
	return Selection[O]{
		trial:  t,
		member: func(_ *Trial, live *unstructured.Unstructured) (O, error) { return typed[O](live) },
		aim: func(_ context.Context, t *Trial, _ bool) (engine.Assertion, error) {
			kind, err := kindOf[O](t)
			what := strings.TrimSpace(fmt.Sprintf("The list of %s objects %s", kind.Kind, selector))
			return engine.Assertion{What: what, Targets: []engine.Target{{Ref: object.Ref{Kind: kind}, Labels: selector}}}, err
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
					return nil, t.absent(ref), nil
				}
				return podsOf(state[0][0], state[1], whole)
			},
		}, err
	}
	return Selection[Pod]{trial: h.trial, limit: h.limit, midway: h.midway, aim: aim, member: (*Trial).placed}
}

func (t *Trial) placed(live *unstructured.Unstructured) (Pod, error) {
	pod, err := typed[*corev1.Pod](live)
	return Pod{Pod: pod, Node: Node(t.engine.Place().Nodes()[pod.Spec.NodeName])}, err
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
		return nil, func() report.Miss { return report.Miss{Summary: fmt.Sprintf("has %d of %d", len(pods), replicas)} }, nil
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

// Should waits until the trial has settled, the selection is not empty and all matchers match it. It returns the members.
func (s Selection[E]) Should(matchers ...types.GomegaMatcher) []E {
	s.trial.helper()()
	members, err := s.TryShould(context.Background(), matchers...)
	s.trial.must(err)
	return members
}

// TryShould is [Selection.Should] that returns its error.
func (s Selection[E]) TryShould(ctx context.Context, matchers ...types.GomegaMatcher) (found []E, err error) {
	s.trial.helper()()
	want := allOf(matchers)
	deniedHosts := want.deniedHosts()
	err = s.await(ctx, !s.midway, func(t *Trial, a *engine.Assertion) {
		a.Negative, a.Lacks = want.negative(), onlyLacks(matchers)
		a.Judge = func(objects []*unstructured.Unstructured) (_ engine.Explainer, err error) {
			if len(objects) == 0 {
				return func() report.Miss { return report.Miss{Summary: "is empty"} }, nil
			}
			if err := errors.Join(convert(deniedHosts, t.engine.MisspeltHost)...); err != nil {
				return nil, err
			}
			members := make([]E, len(objects))
			for i, live := range objects {
				if members[i], err = s.member(t, live); err != nil {
					return nil, err
				}
			}
			found = slices.Clone(members)
			return want.judge(members)
		}
	})
	if err != nil {
		return nil, s.trial.try(err)
	}
	return found, nil
}

// ShouldBeEmpty waits until the trial has settled and the selection is empty.
// For [Handle.Pods] the object must exist; after its deletion, use [List] with its labels.
func (s Selection[E]) ShouldBeEmpty() {
	s.trial.helper()()
	s.trial.must(s.await(context.Background(), false, func(_ *Trial, a *engine.Assertion) {
		a.Negative, a.NeedsPods = true, a.NeedsPods || a.Targets[0].Kind == podKind
		a.Judge = func(objects []*unstructured.Unstructured) (engine.Explainer, error) {
			if len(objects) == 0 {
				return nil, nil
			}
			names := convert(objects, (*unstructured.Unstructured).GetName)
			return func() report.Miss {
				return report.Miss{Summary: "is not empty", Details: []string{strings.Join(report.First(10, names), ", ")}}
			}, nil
		}
	}))
}

func (s Selection[E]) await(ctx context.Context, whole bool, complete func(*Trial, *engine.Assertion)) error {
	return s.trial.look(ctx, func(ctx context.Context, t *Trial) error {
		a, err := s.aim(ctx, t, whole)
		if err != nil {
			return err
		}
		a.Limit, a.Midway = s.limit, s.midway
		complete(t, &a)
		return t.engine.Assert(ctx, a)
	})
}
