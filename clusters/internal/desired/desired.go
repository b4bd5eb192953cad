// Package desired turns each built-in kind into the objects that it stands for, ready to apply.
// It does no I/O. Package render and the reconcilers both build on it, so they cannot disagree.
package desired

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

// Inputs finds the objects that another refers to by name. Each method returns nil if there is none.
type Inputs interface {
	ConfigMap(name string) *corev1.ConfigMap
	StatefulSet(name string) *appsv1.StatefulSet
	Constraint(name string) *v1alpha1.ConfigConstraint
	Datacenter(name string) *anywhere.TinkerbellDatacenterConfig
	MachineConfig(name string) *anywhere.TinkerbellMachineConfig
	Template(name string) *anywhere.TinkerbellTemplateConfig
	OIDC(name string) *anywhere.OIDCConfig
	AWSIam(name string) *anywhere.AWSIamConfig
	Flux(name string) *anywhere.FluxConfig
}

// OfEtcd lists a rendered etcd cluster, with what the pods need ahead of the StatefulSet.
func OfEtcd(r *etcd.Result) []*unstructured.Unstructured {
	objects := []*unstructured.Unstructured{Of(r.ConfigMap), Of(r.HeadlessService), Of(r.ClientService)}
	if r.Budget != nil {
		objects = append(objects, Of(r.Budget))
	}
	return append(objects, Of(r.StatefulSet))
}

// Of returns a copy of an object without what an API server writes. The object must state its kind.
func Of(object runtime.Object) *unstructured.Unstructured {
	var source any = object.DeepCopyObject()
	if set, ok := source.(*appsv1.StatefulSet); ok {
		source = &v1alpha1.PartialStatefulSet{StatefulSet: *set}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(source)
	if err != nil {
		panic(err) // only a type that JSON cannot hold fails, and no API type is one
	}
	plain := &unstructured.Unstructured{Object: fields}
	Clean(plain)
	delete(fields, "status")
	return plain
}
