package engine

import (
	"context"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

func (o *Objects) createFixtures(ctx context.Context) error {
	for _, obj := range o.fixtures {
		if err := o.create(ctx, obj, ""); err != nil {
			return fmt.Errorf("fixtures: %w", err)
		}
	}
	return nil
}

// change creates, patches and deletes until the live objects are the next ones. It returns those that are live, also after an error.
func (o *Objects) change(ctx context.Context, live, next []*unstructured.Unstructured, shipped bool) ([]*unstructured.Unstructured, error) {
	var validation client.FieldValidation
	if shipped {
		validation = metav1.FieldValidationStrict
	}
	var crds []string // that have been written, and not waited for
	for _, obj := range next {
		if obj.GroupVersionKind() == crdKind {
			crds = append(crds, obj.GetName())
		} else if err := o.establish(ctx, crds); err != nil {
			return live, err
		} else {
			crds = nil
		}
		i := slices.IndexFunc(live, samePlace(obj))
		if i < 0 {
			if err := o.create(ctx, obj, validation); err != nil {
				return live, err
			}
			live = append(live, obj)
		} else if err := o.patch(ctx, live[i], obj, validation); err != nil {
			return live, err
		} else {
			live[i] = obj
		}
	}
	for i, obj := range slices.Backward(live) {
		if !slices.ContainsFunc(next, samePlace(obj)) {
			if err := o.delete(ctx, obj); err != nil {
				return live, err
			}
			live = slices.Delete(live, i, i+1)
		}
	}
	return live, o.establish(ctx, crds)
}

// samePlace is sameObject for objects that may be in several namespaces.
func samePlace(a *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(b *unstructured.Unstructured) bool {
		return sameObject(a)(b) && a.GetNamespace() == b.GetNamespace()
	}
}

// sameObject ignores the version, in which an update may differ.
func sameObject(a *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(b *unstructured.Unstructured) bool {
		return a.GetName() == b.GetName() && a.GroupVersionKind().GroupKind() == b.GroupVersionKind().GroupKind()
	}
}

func (o *Objects) create(ctx context.Context, obj *unstructured.Unstructured, validation client.FieldValidation) error {
	err := o.Client().Create(ctx, obj.DeepCopy(), validation)
	if apierrors.IsAlreadyExists(err) && obj.GetKind() == "ServiceAccount" && obj.GetName() == "default" { // Kubernetes was quicker
		err = o.Client().Patch(ctx, obj.DeepCopy(), client.Merge, validation)
	}
	if apierrors.IsAlreadyExists(err) && obj.GetNamespace() == "" {
		err = fmt.Errorf("%w; it is cluster-scoped, so put trial.Namespace() in its name or give the trial framework.Exclusive()", err)
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", object.RefOf(obj), err)
	}
	return nil
}

// patch sends only the difference between two desired states, so that what others wrote survives.
func (o *Objects) patch(ctx context.Context, old, next *unstructured.Unstructured, validation client.FieldValidation) error {
	next = next.DeepCopy()
	for _, field := range []string{"labels", "annotations"} {
		// Without an empty map in its place, the patch would drop the whole map and not just our keys.
		_, had, _ := unstructured.NestedFieldNoCopy(old.Object, "metadata", field)
		if metadata := next.Object["metadata"].(map[string]any); had && metadata[field] == nil {
			metadata[field] = map[string]any{}
		}
	}
	patchType, patch, err := difference(old, next)
	if err == nil && string(patch) != "{}" {
		err = o.forSubjects.Patch(ctx, next, client.RawPatch(patchType, patch), validation)
	}
	if err != nil {
		return fmt.Errorf("update %s: %w", object.RefOf(old), err)
	}
	return nil
}

func difference(old, next *unstructured.Unstructured) (types.PatchType, []byte, error) {
	before, err := old.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	after, err := next.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	if typed, err := kinds.BuiltInScheme().New(old.GroupVersionKind()); err == nil {
		// This fails on a change inside a map or list that is newer than the Go type. A merge patch needs no type.
		if patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, typed); err == nil {
			return types.StrategicMergePatchType, patch, nil
		}
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	return types.MergePatchType, patch, err
}

func (o *Objects) delete(ctx context.Context, obj *unstructured.Unstructured) error {
	err := o.forSubjects.Delete(ctx, obj.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete %s: %w", object.RefOf(obj), err)
	}
	return nil
}
