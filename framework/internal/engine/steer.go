package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Steering is an order for some pods, or with no names for all.
type Steering struct {
	Order backend.Order
	Names []string
	Err   error // says that the test has asked for an order that cannot be
}

// Steer instructs the kubelet, and returns when the pods' statuses show it.
func (t *Trial) Steer(ctx context.Context, s Steering) error {
	if err := cmp.Or(s.Err, t.Env.Need(backend.PodControl)); err != nil {
		return err
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		t.place.Kubelet().Steer(s.Order, s.Names...)
		return t.place.Kubelet().Sync(ctx)
	})
}

// unmatchedPods refuses the names of pods and containers that were steered, and that no pod has had.
// A pod that its StatefulSet has not come to yet counts, since the test may be holding up an earlier one.
func (t *Trial) unmatchedPods(ctx context.Context) error {
	if t.runner == nil {
		if i := slices.IndexFunc(t.Options.Steerings, func(s Steering) bool { return len(s.Names) > 0 }); i >= 0 {
			return fmt.Errorf("the trial holds the pod %q, but nothing was applied", t.Options.Steerings[i].Names[0])
		}
		return nil
	}
	kubelet := t.place.Kubelet()
	if kubelet == nil || len(slices.Concat(kubelet.Unmatched())) == 0 {
		return nil
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		if _, err := t.settler.rest(ctx, lenient); err != nil {
			return err
		}
		objects, err := t.Objects.Read(ctx, t.everywhere(kinds.Pod, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))...)
		errs := []error{err}
		pods := podNames(objects)
		names, containers := kubelet.Unmatched()
		for _, name := range names {
			if !slices.Contains(pods, name) {
				errs = append(errs, fmt.Errorf("HoldPods, FailPods, SteerPods or ReleasePods names the pod %q, but the trial has had no such pod%s", name, suggest.Hint(name, pods)))
			}
		}
		for _, name := range containers {
			errs = append(errs, fmt.Errorf("SteerPods names the container %q, but no pod that it steered has had one of that name", name))
		}
		return errors.Join(errs...)
	})
}

// podNames returns what the pods can be called, and the names of those that the StatefulSets are to have.
func podNames(objects []*unstructured.Unstructured) (names []string) {
	for _, obj := range objects {
		if obj.GetKind() == kinds.Pod.Kind {
			names = append(names, workloads.NamesOf(as[corev1.Pod](obj))...)
		}
		replicas, _, _ := unstructured.NestedInt64(obj.Object, "spec", "replicas")
		first, _, _ := unstructured.NestedInt64(obj.Object, "spec", "ordinals", "start")
		for i := range replicas {
			names = append(names, fmt.Sprintf("%s-%d", obj.GetName(), first+i))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
