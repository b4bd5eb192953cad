package engine

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// collecting reports whether the garbage collector or the namespace controller has work left in the trial, or it cannot be told.
func (o *Objects) collecting(ctx context.Context) bool {
	if !o.Env.Has(backend.Pods) {
		return false
	}
	objects, err := o.Inventory(ctx)
	if err != nil || slices.ContainsFunc(garbage.Collectable(objects), o.CanCollect) {
		return true
	}
	return slices.ContainsFunc(o.Namespaces(), func(name string) bool {
		namespace, err := o.api.typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
		return client.IgnoreNotFound(err) != nil || err == nil && namespace.DeletionTimestamp != nil
	})
}

// Inventory returns every object in the trial's namespaces, and those made outside them that still exist.
func (o *Objects) Inventory(ctx context.Context) ([]*unstructured.Unstructured, error) {
	listable, err := o.api.namespacedKinds()
	if err != nil {
		return nil, err
	}
	targets := o.everywhere(listable...)
	for _, ref := range o.outside() {
		if !o.owned.HasNamespace(ref.Namespace) {
			targets = append(targets, Target{Ref: ref})
		}
	}
	objects, err := o.Read(ctx, targets...)
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
	return objects, err
}

// CanCollect is false for a cluster-scoped object with a namespaced owner, which Kubernetes never collects, and for a pod that will not stop.
func (o *Objects) CanCollect(obj *unstructured.Unstructured) bool {
	if obj.GetDeletionTimestamp() != nil && obj.GroupVersionKind() == kinds.Pod {
		return !o.workloads().Lingers(as[corev1.Pod](obj))
	}
	return obj.GetNamespace() != "" || !slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		mapping, err := o.mapping(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind))
		return err != nil || mapping.Scope.Name() == meta.RESTScopeNameNamespace
	})
}

// outside lists what the test and the controllers have created outside the trial's first namespace.
func (o *Objects) outside() []object.Ref {
	if o.owned == nil {
		return nil
	}
	var refs []object.Ref
	for _, obj := range o.owned.Created() {
		if ref := refOfStray(obj); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}
