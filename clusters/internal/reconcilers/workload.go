package reconcilers

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

var workloads = kind[*v1alpha1.Workload]{
	example:  &v1alpha1.Workload{},
	makes:    []schema.GroupVersionKind{configMapKind, statefulSetKind},
	converge: convergeWorkload,
	status: func(w *v1alpha1.Workload) (*int64, *[]metav1.Condition) {
		return &w.Status.ObservedGeneration, &w.Status.Conditions
	},
}

func convergeWorkload(ctx context.Context, p *pass, workload *v1alpha1.Workload) (verdict, error) {
	in := &inputs{ctx: ctx, pass: p}
	objects, err := desired.OfWorkload(workload, in)
	if err := in.explain(err); err != nil {
		return verdict{}, err
	}
	live, err := p.apply(ctx, objects)
	if err != nil {
		return verdict{}, err
	}
	if len(notRolledOut(live)) > 0 {
		return verdict{false, v1alpha1.ReasonStatefulSetNotReady, "a pod is missing, out of date or not ready"}, nil
	}
	return verdict{true, v1alpha1.ReasonStatefulSetReady, "all pods are ready" + withoutPods(live)}, nil
}
