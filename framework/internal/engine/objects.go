package engine

import (
	"bytes"
	"context"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// KindOf returns the kind of a typed or unstructured object.
func (e *Env) KindOf(obj runtime.Object) (schema.GroupVersionKind, error) {
	kind, err := apiutil.GVKForObject(obj, e.Scheme)
	if runtime.IsNotRegisteredError(err) {
		return kind, fmt.Errorf("%T is not in the scheme; add it with framework.WithScheme", obj)
	}
	return kind, err
}

func (t *Trial) mapping(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	mapping, err := t.plane.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("%w; add its CRD with framework.WithCRDPaths", err)
	}
	return mapping, err
}

// Adopt returns copies of objects as the trial would create them: in its namespace or,
// if they have none, with its label; without a status or anything else that a server wrote.
func (t *Trial) Adopt(objects []client.Object) ([]*unstructured.Unstructured, error) {
	adopted := make([]*unstructured.Unstructured, len(objects))
	seen := map[object.Ref]bool{}
	for i, obj := range objects {
		if obj == nil || reflect.ValueOf(obj).IsNil() {
			return nil, fmt.Errorf("object %d is nil", i+1)
		}
		kind, err := t.Env.KindOf(obj)
		if err != nil {
			return nil, err
		}
		mapping, err := t.mapping(kind)
		if err != nil {
			return nil, err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj.DeepCopyObject())
		if err != nil {
			return nil, err
		}
		u := &unstructured.Unstructured{Object: content}
		u.SetGroupVersionKind(kind)
		if err := t.rehome(u); err != nil {
			return nil, err
		}
		delete(u.Object, "status")
		for _, field := range []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
			unstructured.RemoveNestedField(u.Object, "metadata", field)
		}
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			u.SetNamespace(t.Namespace)
		} else {
			t.label(u)
		}
		switch ref := object.RefOf(u); {
		case ref.Name == "":
			return nil, fmt.Errorf("a %s has no metadata.name", kind.Kind)
		case seen[ref]:
			return nil, fmt.Errorf("%s is given twice; all objects of a trial share one namespace", ref)
		default:
			seen[ref], adopted[i] = true, u
		}
	}
	return adopted, nil
}

// rehome keeps a replay away from the original's namespace, and from the names that were made from it.
func (t *Trial) rehome(obj *unstructured.Unstructured) error {
	if t.Options.Replays == "" {
		return nil
	}
	text, err := obj.MarshalJSON()
	if err != nil {
		return err
	}
	return obj.UnmarshalJSON(bytes.ReplaceAll(text, []byte(t.Options.Replays), []byte(t.Namespace)))
}

func (t *Trial) label(obj client.Object) {
	labels := obj.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	labels[trialname.Label] = t.Namespace
	obj.SetLabels(labels)
}

func (t *Trial) create(ctx context.Context, obj *unstructured.Unstructured) error {
	err := t.Client().Create(ctx, obj.DeepCopy())
	if apierrors.IsAlreadyExists(err) && obj.GetNamespace() == "" {
		err = fmt.Errorf("%w; it is cluster-scoped, so put trial.Namespace() in its name or give the trial framework.Exclusive()", err)
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", object.RefOf(obj), err)
	}
	return nil
}

// patch sends only the difference between two desired states, so that what others wrote survives.
func (t *Trial) patch(ctx context.Context, old, next *unstructured.Unstructured) error {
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
		err = t.outside.client.Patch(ctx, next, client.RawPatch(patchType, patch))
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
		patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, typed)
		return types.StrategicMergePatchType, patch, err
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	return types.MergePatchType, patch, err
}

func (t *Trial) delete(ctx context.Context, obj *unstructured.Unstructured) error {
	err := t.outside.client.Delete(ctx, obj.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete %s: %w", object.RefOf(obj), err)
	}
	return nil
}

// Client reads from the API server and works in the trial's namespace.
// The cluster-scoped objects that it creates, by whatever verb, are the trial's, and are deleted with it.
func (t *Trial) Client() client.Client {
	return client.NewNamespacedClient(t.outside.forTest, t.Namespace)
}
