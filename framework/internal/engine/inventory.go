package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
)

// collecting reports whether the garbage collector or the namespace controller has work left in the trial, or it cannot be told.
func (t *Trial) collecting(ctx context.Context) bool {
	if !t.Env.Has(backend.Pods) {
		return false
	}
	objects, err := t.Inventory(ctx)
	if err != nil || slices.ContainsFunc(Collectable(objects), t.CanCollect) {
		return true
	}
	namespace, err := t.plane.core.Namespaces().Get(ctx, t.Namespace, metav1.GetOptions{})
	return client.IgnoreNotFound(err) != nil || err == nil && namespace.DeletionTimestamp != nil
}

// Collectable returns those objects of an inventory that Kubernetes is about to remove: all their owners
// are gone, or they are being deleted and have only finalizers that its own controllers take off.
func Collectable(inventory []*unstructured.Unstructured) []*unstructured.Unstructured {
	present := map[string]bool{}
	for _, obj := range inventory {
		present[string(obj.GetUID())] = true
	}
	return slices.DeleteFunc(slices.Clone(inventory), func(obj *unstructured.Unstructured) bool {
		if obj.GetDeletionTimestamp() != nil {
			return slices.ContainsFunc(obj.GetFinalizers(), func(name string) bool {
				return name != metav1.FinalizerDeleteDependents && name != metav1.FinalizerOrphanDependents && !strings.HasPrefix(name, "kubernetes.io/")
			})
		}
		owners := obj.GetOwnerReferences()
		return len(owners) == 0 || slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return present[string(owner.UID)] })
	})
}

// Inventory returns every object in the trial's namespace, and those made outside it that still exist.
func (t *Trial) Inventory(ctx context.Context) ([]*unstructured.Unstructured, error) {
	kinds, err := t.plane.namespacedKinds()
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, kind := range kinds {
		targets = append(targets, Target{Ref: object.Ref{Kind: kind}})
	}
	for _, ref := range t.Outside() {
		targets = append(targets, Target{Ref: ref})
	}
	objects, err := t.Read(ctx, targets...)
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
	return objects, err
}

// CanCollect is false for a cluster-scoped object with a namespaced owner, which Kubernetes never collects.
func (t *Trial) CanCollect(obj *unstructured.Unstructured) bool {
	return obj.GetNamespace() != "" || !slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		mapping, err := t.mapping(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind))
		return err != nil || mapping.Scope.Name() == meta.RESTScopeNameNamespace
	})
}
