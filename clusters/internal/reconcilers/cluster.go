package reconcilers

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

var clusters = kind[*anywhere.Cluster]{
	example:  &anywhere.Cluster{},
	makes:    []schema.GroupVersionKind{configMapKind},
	converge: convergeCluster,
	status: func(c *anywhere.Cluster) (*int64, *[]metav1.Condition) {
		return &c.Status.ObservedGeneration, &c.Status.Conditions
	},
}

func convergeCluster(ctx context.Context, p *pass, cluster *anywhere.Cluster) (verdict, error) {
	in := &inputs{ctx: ctx, pass: p}
	objects, err := desired.OfCluster(cluster, in)
	if in.ahead {
		return verdict{}, errMidUpdate
	}
	if err := in.explain(err); err != nil {
		return verdict{}, err
	}
	if _, err := p.apply(ctx, objects); err != nil {
		return verdict{}, err
	}
	return verdict{true, v1alpha1.ReasonMachinesAssigned, fmt.Sprintf("the machines are listed in ConfigMap %s", objects[0].GetName())}, nil
}
