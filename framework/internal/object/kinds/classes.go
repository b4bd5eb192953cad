package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Pod is the kind of a pod.
var Pod = corev1.SchemeGroupVersion.WithKind("Pod")

// HasPods reports whether a kind is a pod or one of Kubernetes' own workloads.
func HasPods(kind schema.GroupVersionKind) bool {
	return kind == Pod || kind.Group == "apps" || kind.Group == "batch"
}

// IsCustom reports whether a kind is not one of Kubernetes' own.
func IsCustom(kind schema.GroupVersionKind) bool {
	return !BuiltInScheme().IsGroupRegistered(kind.Group) && kind.Group != "apiextensions.k8s.io" && kind.Group != "apiregistration.k8s.io"
}
