package reconcilers

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

var etcdClusters = kind[*v1alpha1.EtcdCluster]{
	example:  &v1alpha1.EtcdCluster{},
	makes:    []schema.GroupVersionKind{configMapKind, serviceKind, budgetKind, statefulSetKind},
	converge: convergeEtcd,
	status: func(c *v1alpha1.EtcdCluster) (*int64, *[]metav1.Condition) {
		return &c.Status.ObservedGeneration, &c.Status.Conditions
	},
}

func convergeEtcd(ctx context.Context, p *pass, cluster *v1alpha1.EtcdCluster) (v verdict, err error) {
	in := &inputs{ctx: ctx, pass: p}
	live := etcd.Live{Sources: in}
	if live.ConfigMap, err = fetch[corev1.ConfigMap](ctx, p, etcd.ConfigMapName(cluster.Name)); err != nil {
		return v, err
	}
	if live.StatefulSet, err = fetch[appsv1.StatefulSet](ctx, p, cluster.Name); err != nil {
		return v, err
	}
	result, err := etcd.Render(cluster, live)
	if err := in.explain(err); err != nil {
		return v, err
	}
	if result.Founded {
		cluster.Status.Members = *result.StatefulSet.Spec.Replicas
	}
	applied, err := p.apply(ctx, desired.OfEtcd(result))
	if err != nil {
		return v, err
	}

	switch {
	case !result.Founded:
		v = verdict{false, v1alpha1.ReasonWaitingForFirstQuorum, "the members have never all been ready"}
	case len(notRolledOut(applied)) > 0:
		v = verdict{false, v1alpha1.ReasonStatefulSetNotReady, "a member is missing, out of date or not ready"}
	default:
		v = verdict{true, v1alpha1.ReasonStatefulSetReady, "all members are ready"}
	}
	v.message = strings.Join(append([]string{v.message}, result.Warnings...), "; ")
	return v, nil
}
