package reconcilers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

const (
	fieldManager = "seatrial-controllers"
	// A cluster-scoped object cannot refer to an owner in a namespace, so these two name it.
	trialLabel      = "seatrial.test/trial"
	ownerAnnotation = "seatrial.test/owner"
)

var (
	configMapKind   = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	serviceKind     = corev1.SchemeGroupVersion.WithKind("Service")
	statefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	budgetKind      = policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")
)

var errNeedsFreshPass = errors.New("a write is due, and must rest on fresh reads")

// pass is one attempt at one owner. Unless it is fresh it reads from the cache, and may not write.
type pass struct {
	client.Client
	reader  client.Reader
	fresh   bool
	owner   client.Object
	makes   []schema.GroupVersionKind
	watches *watches
	agreed  agreements
}

// get returns a cluster-scoped object or one in the owner's namespace, or nil if there is none.
// From now on a change to it reconciles the owner.
func (p *pass) get(ctx context.Context, gvk schema.GroupVersionKind, name string) (*unstructured.Unstructured, error) {
	return p.read(ctx, gvk, name, true)
}

func (p *pass) read(ctx context.Context, gvk schema.GroupVersionKind, name string, watch bool) (*unstructured.Unstructured, error) {
	if len(content.IsPathSegmentName(name)) > 0 {
		return nil, nil // no object can have that name, and the client would refuse to ask
	}
	object := blank(gvk)
	object.SetName(name)
	namespaced, err := p.IsObjectNamespaced(object)
	if namespaced {
		object.SetNamespace(p.owner.GetNamespace())
	}
	if err == nil && watch {
		p.watches.note(client.ObjectKeyFromObject(p.owner), refOf(object))
		err = p.watches.start(ctx, gvk)
	}
	if err == nil {
		err = p.reader.Get(ctx, client.ObjectKeyFromObject(object), object)
	}
	switch {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", refOf(object), err)
	}
	return object, nil
}

// fetch is get for a typed object.
func fetch[T any, O pointer[T]](ctx context.Context, p *pass, name string) (O, error) {
	typed := O(new(T))
	gvk, err := p.GroupVersionKindFor(typed)
	if err != nil {
		return nil, err
	}
	object, err := p.get(ctx, gvk, name)
	if object == nil {
		return nil, err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return nil, invalid(fmt.Errorf("%s: %w", refOf(object), err))
	}
	return typed, nil
}

// claim marks a rendered object as the owner's.
func (p *pass) claim(object *unstructured.Unstructured) error {
	if object.GetNamespace() != "" {
		object.SetOwnerReferences(nil)
		return controllerutil.SetControllerReference(p.owner, object, p.Scheme())
	}
	marks := metav1.ObjectMeta{Labels: object.GetLabels(), Annotations: object.GetAnnotations()}
	metav1.SetMetaDataLabel(&marks, trialLabel, p.owner.GetNamespace())
	metav1.SetMetaDataAnnotation(&marks, ownerAnnotation, client.ObjectKeyFromObject(p.owner).String())
	object.SetLabels(marks.Labels)
	object.SetAnnotations(marks.Annotations)
	return nil
}

// ownerOf describes the owner that a live object names, and says whether it is this pass's.
func (p *pass) ownerOf(live client.Object) (owner string, ours bool) {
	if controller := metav1.GetControllerOf(live); controller != nil {
		return controller.Kind + " " + controller.Name, controller.UID == p.owner.GetUID()
	}
	if key := live.GetAnnotations()[ownerAnnotation]; key != "" && live.GetNamespace() == "" {
		return v1alpha1.ComponentSetKind + " " + key, key == client.ObjectKeyFromObject(p.owner).String()
	}
	return "", false
}

// mayWrite refuses an object that someone else made. One of ours whose owner was edited away is taken back.
func (p *pass) mayWrite(live *unstructured.Unstructured) error {
	owner, ours := p.ownerOf(live)
	applied := slices.ContainsFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fieldManager })
	switch {
	case ours || owner == "" && applied:
		return nil
	case owner == "":
		return refusal{v1alpha1.ReasonRefused, fmt.Errorf("%s exists already, and was made by someone else", refOf(live))}
	case live.GetNamespace() == "":
		return refusal{v1alpha1.ReasonRefused, fmt.Errorf("%s is cluster-scoped and belongs to %s; trials that share such a name need framework.Exclusive()", refOf(live), owner)}
	}
	return refusal{v1alpha1.ReasonRefused, fmt.Errorf("%s belongs to %s", refOf(live), owner)}
}

// prune deletes the owner's objects, of the kinds that it makes, that are not among those to keep.
func (p *pass) prune(ctx context.Context, keep []*unstructured.Unstructured) error {
	kept := make(sets.Set[types.UID], len(keep))
	for _, object := range keep {
		kept.Insert(object.GetUID())
	}
	for _, gvk := range p.makes {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(gvk)
		if err := p.reader.List(ctx, list, client.InNamespace(p.owner.GetNamespace())); err != nil {
			return fmt.Errorf("list %s: %w", gvk.Kind, err)
		}
		for i := range list.Items {
			if live := &list.Items[i]; !kept.Has(live.GetUID()) {
				if err := p.remove(ctx, live); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// remove deletes a live object, if it is the owner's.
func (p *pass) remove(ctx context.Context, live *unstructured.Unstructured) error {
	if _, ours := p.ownerOf(live); !ours || live.GetDeletionTimestamp() != nil {
		return nil
	}
	if !p.fresh {
		return errNeedsFreshPass
	}
	if kind, ok := desired.DefinedKind(live); ok {
		if err := p.watches.stop(ctx, kind); err != nil {
			return err
		}
	}
	delete(p.agreed, refOf(live))
	// Without a policy, a Job would leave its pods behind.
	err := p.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete %s: %w", refOf(live), err)
	}
	return nil
}
