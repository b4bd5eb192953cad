package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// PodOf returns the spec of a Pod or of a workload's pods, which is empty for any other object.
func PodOf(obj *unstructured.Unstructured) (pod corev1.PodSpec) {
	path := []string{"spec", "template", "spec"}
	if obj.GroupVersionKind().GroupKind().String() == "Pod" {
		path = path[:1]
	}
	found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	if fields, ok := found.(map[string]any); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod) // a custom resource may have anything there
	}
	return pod
}
