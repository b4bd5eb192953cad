package engine

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/operator"
)

// outlook tells what Kubernetes' own controllers are about to do to an object, which settling does not cover.
type outlook struct {
	*scope
	objects *Objects
}

// vanishing says so if one of the objects is about to be removed by Kubernetes.
// An object that is being deleted may pass if the assertion is about that: if it would not pass otherwise.
func (o *outlook) vanishing(ctx context.Context, objects []*unstructured.Unstructured, passes func([]*unstructured.Unstructured) bool) string {
	if !o.Env.Has(backend.Pods) {
		return ""
	}
	family := lineage{outlook: o, gone: map[types.UID]bool{}}
	for i, obj := range objects {
		if obj.GetDeletionTimestamp() != nil {
			undeleted := slices.Clone(objects)
			undeleted[i] = obj.DeepCopy()
			undeleted[i].SetDeletionTimestamp(nil)
			undeleted[i].SetDeletionGracePeriodSeconds(nil)
			// What holds a namespace up is in it, and not among its finalizers.
			if obj.GetKind() != "Namespace" && len(garbage.Collectable(objects[i:i+1])) > 0 && o.objects.CanCollect(obj) && passes(undeleted) {
				return fmt.Sprintf("is as wanted for now, but %s is being deleted", object.RefOf(obj))
			}
		} else if o.terminating(ctx, obj.GetNamespace()) {
			return fmt.Sprintf("is as wanted for now, but the namespace %s is being deleted", obj.GetNamespace())
		} else if o.objects.CanCollect(obj) && family.orphaned(ctx, obj) {
			return fmt.Sprintf("is as wanted for now, but the owners of %s are gone, so it will be collected", object.RefOf(obj))
		}
	}
	return ""
}

// terminating reports whether a namespace other than the trial's first is being deleted. Kubernetes starts to empty one only seconds later.
func (o *outlook) terminating(ctx context.Context, name string) bool {
	if name == "" || name == o.Namespace {
		return false
	}
	namespace, err := o.api.typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	return err == nil && namespace.DeletionTimestamp != nil
}

// lineage looks owners up, each once.
type lineage struct {
	*outlook
	gone map[types.UID]bool
}

// orphaned reports whether an object has owners, and all of them are gone or will be.
func (l lineage) orphaned(ctx context.Context, obj metav1.Object) bool {
	owners := obj.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		if _, known := l.gone[owner.UID]; !known {
			l.gone[owner.UID] = false // owners can form a cycle
			l.gone[owner.UID] = l.isGone(ctx, obj.GetNamespace(), owner)
		}
		return !l.gone[owner.UID]
	})
}

func (l lineage) isGone(ctx context.Context, namespace string, ref metav1.OwnerReference) bool {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	mapping, err := l.objects.mapping(kind)
	if err != nil {
		return false // the garbage collector cannot tell either
	}
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		namespace = ""
	}
	key := client.ObjectKey{Namespace: namespace, Name: ref.Name}
	var owner metav1.Object
	if cache, ok := l.runner.(operator.CacheReader); ok {
		owner = cache.Cached(kind.GroupKind(), key) // settling has just brought it up to date
	}
	if owner == nil {
		live := &metav1.PartialObjectMetadata{}
		live.SetGroupVersionKind(kind)
		if err := l.api.client.Get(ctx, key, live); err != nil {
			return client.IgnoreNotFound(err) == nil
		}
		owner = live
	}
	return owner.GetUID() != ref.UID || slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents) ||
		owner.GetDeletionTimestamp() == nil && l.orphaned(ctx, owner)
}
