package ownership

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// maxDescent ends the search in a ring of owner references.
const maxDescent = 8

// Owns reports whether an object is the trial's. It needs only the object's metadata.
func (s *Set) Owns(ctx context.Context, kind schema.GroupKind, obj metav1.Object) (bool, error) {
	return s.owns(ctx, kind, obj, maxDescent)
}

func (s *Set) owns(ctx context.Context, kind schema.GroupKind, obj metav1.Object, depth int) (bool, error) {
	if ours, _ := s.verdict(obj.GetUID()); ours || obj.GetNamespace() == s.namespace {
		return true, nil
	}
	if !s.Guarded() || depth == 0 || obj.GetCreationTimestamp().Time.Before(s.since) {
		return false, nil
	}
	// A watch can tell of an object before the answer to its create has arrived.
	if err := s.Flush(ctx); err != nil {
		return false, err
	}
	ours, _ := s.verdict(obj.GetUID())
	for _, descends := range []func(context.Context, schema.GroupKind, metav1.Object, int) (bool, error){s.byCreated, s.byClaimant, s.byOwners, s.byClaim} {
		if !ours {
			var err error
			if ours, err = descends(ctx, kind, obj, depth-1); err != nil {
				return false, err
			}
		}
	}
	if ours {
		s.judge(obj.GetUID(), true) // its owners may be gone by the time of its last event
	}
	return ours, nil
}

// byCreated covers what Kubernetes makes with no owner reference: what it puts
// into a new namespace, and the Endpoints of a Service.
func (s *Set) byCreated(ctx context.Context, kind schema.GroupKind, obj metav1.Object, _ int) (bool, error) {
	for _, c := range s.Created() {
		var maker bool
		switch c.Kind.GroupKind() {
		case kinds.Namespace:
			maker = c.Name == obj.GetNamespace()
		case schema.GroupKind{Kind: "Service"}:
			maker = c.Namespace == obj.GetNamespace() && kind == schema.GroupKind{Kind: "Endpoints"} && c.Name == obj.GetName()
		}
		if !maker {
			continue
		}
		if live, err := s.peek(ctx, c.Resource, c.Namespace, c.Name); err != nil || live != nil && live.GetUID() == c.UID {
			return err == nil, err
		}
	}
	return false, nil
}

// byOwners asks for all the owners to be the trial's: an object that has another too is shared.
func (s *Set) byOwners(ctx context.Context, _ schema.GroupKind, obj metav1.Object, depth int) (bool, error) {
	owners := obj.GetOwnerReferences()
	for _, owner := range owners {
		// A cluster-scoped object does not say in which namespace its owner is.
		if ours, err := s.ownsReferent(ctx, owner, cmp.Or(obj.GetNamespace(), s.namespace), depth); !ours {
			return false, err
		}
	}
	return len(owners) > 0, nil
}

// byClaim covers a volume that was made for one of the trial's claims, but not one that was only bound to it.
func (s *Set) byClaim(ctx context.Context, kind schema.GroupKind, obj metav1.Object, depth int) (bool, error) {
	notes := obj.GetAnnotations()
	if kind != (schema.GroupKind{Kind: "PersistentVolume"}) || notes[volume.AnnDynamicallyProvisioned] == "" && notes[volume.AnnBoundByController] != "" {
		return false, nil
	}
	live, err := s.peek(ctx, corev1.SchemeGroupVersion.WithResource("persistentvolumes"), "", obj.GetName())
	if live == nil || live.GetUID() != obj.GetUID() {
		return false, err
	}
	content, _, _ := unstructured.NestedMap(live.Object, "spec", "claimRef")
	claim := unstructured.Unstructured{Object: map[string]any{"metadata": content}}
	if claim.GetNamespace() == s.namespace || claim.GetUID() == "" {
		return claim.GetNamespace() == s.namespace, nil
	}
	return s.ownsReferent(ctx, metav1.OwnerReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Name: claim.GetName(), UID: claim.GetUID()}, claim.GetNamespace(), depth)
}

func (s *Set) ownsReferent(ctx context.Context, ref metav1.OwnerReference, namespace string, depth int) (bool, error) {
	if ours, known := s.verdict(ref.UID); known {
		return ours, nil
	}
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	live, err := s.peek(ctx, mapping.Resource, namespace, ref.Name)
	if live == nil || live.GetUID() != ref.UID {
		return false, err
	}
	ours, err := s.owns(ctx, kind.GroupKind(), live, depth)
	if err == nil {
		s.judge(ref.UID, ours)
	}
	return ours, err
}

// peek returns nil for an object that does not exist, or that the user may not read.
func (s *Set) peek(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	live, err := s.get(ctx, resource, namespace, name)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return live, err
}

// get returns nil for an object that does not exist.
func (s *Set) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	live, err := s.api.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}
