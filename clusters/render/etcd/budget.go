package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/internal/etcdpod"
)

func (d description) budget() (budget *policyv1.PodDisruptionBudget, warnings []string, err error) {
	quorum := d.replicas/2 + 1
	limit := *d.Spec.Budget
	switch {
	case limit.MinAvailable != nil && limit.MaxUnavailable != nil:
		return nil, nil, errors.New("minAvailable and maxUnavailable are both set; choose one")
	case limit.MinAvailable == nil && limit.MaxUnavailable == nil:
		limit.MinAvailable = new(intstr.FromInt32(quorum))
	}

	given := cmp.Or(limit.MinAvailable, limit.MaxUnavailable)
	count, err := intstr.GetScaledValueFromIntOrPercent(given, int(d.replicas), true)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is neither a number nor a percentage", given)
	}
	if strings.HasPrefix(given.String(), "-") || count > int(d.replicas) {
		return nil, nil, fmt.Errorf("%s is outside 0 to %d, the number of members", given, d.replicas)
	}
	if limit.MaxUnavailable != nil {
		count = int(d.replicas) - count
	}
	if count < int(quorum) {
		warnings = append(warnings, fmt.Sprintf("the budget keeps only %d of %d members, and a quorum is %d", count, d.replicas, quorum))
	}
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: d.meta(d.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   &metav1.LabelSelector{MatchLabels: etcdpod.SelectorLabels(d.Name)},
			MinAvailable:               limit.MinAvailable,
			MaxUnavailable:             limit.MaxUnavailable,
			UnhealthyPodEvictionPolicy: new(policyv1.IfHealthyBudget),
		},
	}, warnings, nil
}
