package desired

import (
	"cmp"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
)

// Neighbours are the objects of a config that bear on the pods of one namespace.
// They may share memory with the config.
type Neighbours struct {
	ConfigMaps []*corev1.ConfigMap
	Secrets    []*corev1.Secret
	Services   []*corev1.Service
	// Autoscalers have only the fields that all versions share.
	Autoscalers []*autoscalingv1.HorizontalPodAutoscaler
}

// NeighboursOf looks among a config's plain objects and its component sets. An object that names no
// namespace may be meant for any, and so may the pods. Those that are surely in the namespace come first.
func NeighboursOf(c *clusters.Config, namespace string) (n Neighbours) {
	for _, surely := range []bool{true, false} {
		within := func(home string) bool {
			same := cmp.Or(home, metav1.NamespaceDefault) == cmp.Or(namespace, metav1.NamespaceDefault)
			return same == surely && (same || home == "" || namespace == "")
		}
		for _, configMap := range c.ConfigMaps {
			if configMap != nil && within(configMap.Namespace) {
				n.ConfigMaps = append(n.ConfigMaps, configMap)
			}
		}
		for _, other := range c.Others {
			if other != nil && within(other.GetNamespace()) {
				n.add(other)
			}
		}
		for _, set := range c.ComponentSets {
			for i := 0; set != nil && within(set.Namespace) && i < len(set.Spec.Manifests); i++ {
				n.add(&set.Spec.Manifests[i])
			}
		}
	}
	return n
}

func (n *Neighbours) add(object *unstructured.Unstructured) {
	switch kindOf(object).String() {
	case "ConfigMap":
		n.ConfigMaps = appendTyped(n.ConfigMaps, object)
	case "Secret":
		n.Secrets = appendTyped(n.Secrets, object)
	case "HorizontalPodAutoscaler.autoscaling":
		n.Autoscalers = appendTyped(n.Autoscalers, object)
	case "Service":
		n.Services = appendTyped(n.Services, object)
	}
}

// appendTyped leaves out an object that does not fit its type, which the API server refuses too.
func appendTyped[T any](list []*T, object *unstructured.Unstructured) []*T {
	if typed := new(T); runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) == nil {
		return append(list, typed)
	}
	return list
}

func named[O metav1.Object](list []O, name string) (none O) {
	for _, object := range list {
		if object.GetName() == name {
			return object
		}
	}
	return none
}

// ConfigMap returns the ConfigMap of that name, or nil.
func (n Neighbours) ConfigMap(name string) *corev1.ConfigMap { return named(n.ConfigMaps, name) }

// Secret returns the Secret of that name, or nil.
func (n Neighbours) Secret(name string) *corev1.Secret { return named(n.Secrets, name) }

// Service returns the Service of that name, or nil.
func (n Neighbours) Service(name string) *corev1.Service { return named(n.Services, name) }
