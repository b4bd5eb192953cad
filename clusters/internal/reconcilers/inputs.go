package reconcilers

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

// inputs serves a rendering from a pass. A read that fails looks like a missing object, until explain is called.
type inputs struct {
	ctx  context.Context
	pass *pass
	err  error
	// ahead says that a document has been read which is newer than the owner.
	ahead bool
}

// explain returns the first failed read, or else the rendering's error as a refusal.
func (in *inputs) explain(err error) error {
	if in.err != nil || err == nil {
		return in.err
	}
	return invalid(err)
}

func input[T any, O pointer[T]](in *inputs, name string) O {
	if name == "" {
		return nil
	}
	object, err := fetch[T, O](in.ctx, in.pass, name)
	in.err = cmp.Or(in.err, err)
	in.ahead = in.ahead || object != nil && desired.Ahead(object, in.pass.owner)
	return object
}

type pointer[T any] interface {
	*T
	client.Object
}

func (in *inputs) ConfigMap(name string) *corev1.ConfigMap { return input[corev1.ConfigMap](in, name) }

func (in *inputs) Secret(name string) *corev1.Secret { return input[corev1.Secret](in, name) }

func (in *inputs) Service(name string) *corev1.Service { return input[corev1.Service](in, name) }

func (in *inputs) StatefulSet(name string) *appsv1.StatefulSet {
	return input[appsv1.StatefulSet](in, name)
}

func (in *inputs) Constraint(name string) *v1alpha1.ConfigConstraint {
	return input[v1alpha1.ConfigConstraint](in, name)
}

func (in *inputs) Datacenter(name string) *anywhere.TinkerbellDatacenterConfig {
	return input[anywhere.TinkerbellDatacenterConfig](in, name)
}

func (in *inputs) MachineConfig(name string) *anywhere.TinkerbellMachineConfig {
	return input[anywhere.TinkerbellMachineConfig](in, name)
}

func (in *inputs) Template(name string) *anywhere.TinkerbellTemplateConfig {
	return input[anywhere.TinkerbellTemplateConfig](in, name)
}

func (in *inputs) OIDC(name string) *anywhere.OIDCConfig {
	return input[anywhere.OIDCConfig](in, name)
}

func (in *inputs) AWSIam(name string) *anywhere.AWSIamConfig {
	return input[anywhere.AWSIamConfig](in, name)
}

func (in *inputs) Flux(name string) *anywhere.FluxConfig {
	return input[anywhere.FluxConfig](in, name)
}
