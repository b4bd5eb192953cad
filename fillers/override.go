package fillers

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/merge"
	"github.com/seatrial/seatrial/fillers/fill"
)

// addOverride merges more into an override, or with nil removes the override.
func addOverride(override **v1alpha1.PartialStatefulSet, more *appsv1.StatefulSet) error {
	if more == nil {
		*override = nil
		return nil
	}
	earlier, later := &fill.Ensure(override).StatefulSet, more.DeepCopy()
	// The merge would hold a selector against the pod labels, some of which only the base has.
	selector := cmp.Or(later.Spec.Selector, earlier.Spec.Selector)
	earlier.Spec.Selector, later.Spec.Selector = nil, nil
	merged, err := merge.StatefulSet(earlier, later)
	if err != nil {
		return err
	}
	merged.Spec.Selector = selector
	*earlier = *merged
	return nil
}

func ofPod(pod corev1.PodSpec) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Template: corev1.PodTemplateSpec{Spec: pod}}}
}
