// Package garbage tells from objects alone which of them Kubernetes is about to remove, and what keeps one from going.
// It goes by owner references, deletion timestamps and finalizers, as the garbage collector does.
package garbage

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Collectable returns those objects of an inventory that Kubernetes is about to remove: all their owners
// are gone, or they are being deleted and have only finalizers that its own controllers take off.
func Collectable(inventory []*unstructured.Unstructured) []*unstructured.Unstructured {
	present := map[string]bool{}
	for _, obj := range inventory {
		present[string(obj.GetUID())] = true
	}
	return slices.DeleteFunc(slices.Clone(inventory), func(obj *unstructured.Unstructured) bool {
		if obj.GetDeletionTimestamp() != nil {
			return Held(obj)
		}
		owners := obj.GetOwnerReferences()
		return len(owners) == 0 || slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return present[string(owner.UID)] })
	})
}

// Held reports whether an object has a finalizer that Kubernetes' own controllers do not take off.
func Held(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetFinalizers(), func(name string) bool {
		return name != metav1.FinalizerDeleteDependents && name != metav1.FinalizerOrphanDependents && !strings.HasPrefix(name, "kubernetes.io/")
	})
}

// Lingering says why an object that should be gone is not. It completes a sentence about the object.
func Lingering(obj *unstructured.Unstructured) string {
	if obj.GetDeletionTimestamp() == nil || len(obj.GetFinalizers()) == 0 {
		return "still exists"
	}
	return "is stuck in deletion, held by the finalizer " + strings.Join(obj.GetFinalizers(), " and ")
}
