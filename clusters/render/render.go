// Package render turns a config into Kubernetes objects, without a control plane. [Objects] returns
// what a new trial of that config would hold.
//
// The packages below this one each do a part of that, and can be used alone: etcd renders an etcd
// cluster, configfile renders config files, merge applies an override to a StatefulSet, and ha makes
// manifests highly available.
package render

import (
	"cmp"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

// Objects returns what a new trial of the config would hold, in an order in which it can be applied:
// the config's plain Kubernetes objects, and what its Cluster, etcd clusters, workloads and
// component sets make. Those four and the kinds they refer to are left out, as they need CRDs,
// and so the objects have no owners.
//
// Every object moves into namespace. If that is empty, each stays in its own, or else in "default".
//
// Machines are assigned unless the config has its Assignments; no other rule of package check is
// applied. The error joins one for each part that cannot be rendered, and there is no partial result.
func Objects(config *clusters.Config, namespace string) ([]*unstructured.Unstructured, error) {
	config = config.DeepCopy()
	if config.Assignments == nil {
		config.Hardware = config.NearestHardware()
		plan, findings := assign.Config(nil, config)
		if err := findings.Err(); err != nil {
			return nil, err
		}
		config.Assignments = plan.Assignments
	}

	var plain, made []*unstructured.Unstructured
	var errs []error
	neighbours := map[string]etcd.Sources{} // by namespace
	declared := desired.ShareCRDs(desired.Declared(config))
	for _, object := range declared {
		if desired.IsPlain(object) {
			plain = append(plain, desired.Of(object))
			continue
		}
		var sources etcd.Sources
		if _, isEtcd := object.(*v1alpha1.EtcdCluster); isEtcd {
			home := object.GetNamespace()
			if namespace != "" {
				home = "" // the objects of all namespaces end up beside it
			}
			if neighbours[home] == nil {
				neighbours[home] = desired.NeighboursOf(config, home)
			}
			sources = neighbours[home]
		}
		object.SetNamespace(cmp.Or(namespace, object.GetNamespace(), metav1.NamespaceDefault))
		objects, err := madeBy(object, inputs(declared), sources)
		made, errs = append(made, objects...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	if namespace != "" {
		plain = desired.Move(plain, namespace)
	} else {
		desired.Move(slices.DeleteFunc(slices.Clone(plain), func(o *unstructured.Unstructured) bool { return o.GetNamespace() != "" }), metav1.NamespaceDefault)
	}
	return desired.Distinct(slices.Concat(plain, made))
}

func madeBy(object desired.Object, in inputs, sources etcd.Sources) ([]*unstructured.Unstructured, error) {
	switch object := object.(type) {
	case *anywhere.Cluster:
		return desired.OfCluster(object, in)
	case *v1alpha1.Workload:
		return desired.OfWorkload(object, in)
	case *v1alpha1.ComponentSet:
		return desired.OfComponentSet(object)
	case *v1alpha1.EtcdCluster:
		object.Status = v1alpha1.EtcdClusterStatus{}
		result, err := etcd.Render(object, etcd.Live{Sources: sources})
		if err != nil {
			return nil, err
		}
		return desired.OfEtcd(result), nil
	}
	return nil, nil
}

// inputs finds objects by name alone, as a trial puts them all into one namespace.
type inputs []desired.Object

func find[O desired.Object](in inputs, name string) (none O) {
	for _, object := range in {
		if found, ok := object.(O); ok && found.GetName() == name {
			return found
		}
	}
	return none
}

func (in inputs) ConfigMap(name string) *corev1.ConfigMap { return find[*corev1.ConfigMap](in, name) }
func (inputs) StatefulSet(string) *appsv1.StatefulSet     { return nil }

func (in inputs) Constraint(name string) *v1alpha1.ConfigConstraint {
	return find[*v1alpha1.ConfigConstraint](in, name)
}

func (in inputs) Datacenter(name string) *anywhere.TinkerbellDatacenterConfig {
	return find[*anywhere.TinkerbellDatacenterConfig](in, name)
}

func (in inputs) MachineConfig(name string) *anywhere.TinkerbellMachineConfig {
	return find[*anywhere.TinkerbellMachineConfig](in, name)
}

func (in inputs) Template(name string) *anywhere.TinkerbellTemplateConfig {
	return find[*anywhere.TinkerbellTemplateConfig](in, name)
}

func (in inputs) OIDC(name string) *anywhere.OIDCConfig {
	return find[*anywhere.OIDCConfig](in, name)
}

func (in inputs) AWSIam(name string) *anywhere.AWSIamConfig {
	return find[*anywhere.AWSIamConfig](in, name)
}

func (in inputs) Flux(name string) *anywhere.FluxConfig {
	return find[*anywhere.FluxConfig](in, name)
}
