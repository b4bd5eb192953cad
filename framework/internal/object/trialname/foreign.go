package trialname

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Foreign reports whether a cluster-scoped object belongs to a trial other than the one in namespace.
func Foreign(obj runtime.Object, namespace string) bool {
	object, ok := obj.(metav1.Object)
	if !ok || object.GetNamespace() != "" {
		return false
	}
	if trial := object.GetLabels()[Label]; trial != "" {
		return trial != namespace
	}
	// What a reconciler makes has no such label, but it or its owner is named after the trial.
	names := object.GetName()
	for _, owner := range object.GetOwnerReferences() {
		names += " " + owner.Name
	}
	return OnlyOthers(names, namespace)
}
