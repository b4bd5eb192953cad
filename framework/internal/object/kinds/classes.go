package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Pod is the kind of a pod.
var Pod = corev1.SchemeGroupVersion.WithKind("Pod")

// Namespace is the kind of a namespace.
var Namespace = schema.GroupKind{Kind: "Namespace"}

// HasPods reports whether a kind is a pod or one of Kubernetes' own workloads.
func HasPods(kind schema.GroupVersionKind) bool {
	return kind == Pod || kind.Group == "apps" || kind.Group == "batch"
}

// IsCustom reports whether a kind is not one of Kubernetes' own.
func IsCustom(kind schema.GroupVersionKind) bool {
	return !BuiltInScheme().IsGroupRegistered(kind.Group) && kind.Group != "apiextensions.k8s.io" && kind.Group != "apiregistration.k8s.io"
}

// The kinds that list the pods of a Service.
var (
	Endpoints     = schema.GroupKind{Kind: "Endpoints"}
	EndpointSlice = schema.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
)

// ListsEndpoints reports whether a kind is one of those two.
func ListsEndpoints(kind schema.GroupKind) bool { return kind == Endpoints || kind == EndpointSlice }

// RootCA is the name of the ConfigMap that Kubernetes keeps in every namespace, with the API server's certificate authority.
const RootCA = "kube-root-ca.crt"

// IsRootCA reports whether an object is that ConfigMap.
func IsRootCA(obj *unstructured.Unstructured) bool {
	return obj.GetKind() == "ConfigMap" && obj.GetName() == RootCA
}
