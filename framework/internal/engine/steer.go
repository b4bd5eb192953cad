package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/internal/suggest"
)

// SteerPods lets steer instruct the kubelet, and returns when the pods' statuses show it.
func (t *Trial) SteerPods(ctx context.Context, steer func(backend.Kubelet)) error {
	if err := t.Env.Need(backend.PodControl); err != nil {
		return err
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		steer(t.place.Kubelet())
		return t.place.Kubelet().Sync(ctx)
	})
}

// unmatchedPods refuses the names of pods that were held, failed or released, and that no pod has had.
// A pod that its StatefulSet has not come to yet counts, since the test may be holding up an earlier one.
func (t *Trial) unmatchedPods(ctx context.Context) error {
	if t.runner == nil {
		if names := slices.Concat(t.Options.Holds...); len(names) > 0 {
			return fmt.Errorf("the trial holds the pod %q, but nothing was applied", names[0])
		}
		return nil
	}
	kubelet := t.place.Kubelet()
	if kubelet == nil || len(kubelet.Unmatched()) == 0 {
		return nil
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		if _, err := t.settler.rest(ctx, lenient); err != nil {
			return err
		}
		objects, err := t.Objects.Read(ctx, Target{Ref: object.Ref{Kind: kinds.Pod}}, Target{Ref: object.Ref{Kind: appsv1.SchemeGroupVersion.WithKind("StatefulSet")}})
		errs := []error{err}
		pods := podNames(objects)
		for _, name := range kubelet.Unmatched() {
			if !slices.Contains(pods, name) {
				errs = append(errs, fmt.Errorf("HoldPods, FailPods or ReleasePods names the pod %q, but the trial has had no such pod%s", name, suggest.Hint(name, pods)))
			}
		}
		return errors.Join(errs...)
	})
}

// podNames returns the names of the pods, and of those that the StatefulSets are to have.
func podNames(objects []*unstructured.Unstructured) (names []string) {
	for _, obj := range objects {
		if obj.GetKind() == kinds.Pod.Kind {
			names = append(names, obj.GetName())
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
