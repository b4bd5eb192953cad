package engine

import (
	"fmt"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/internal/served"
)

// Objects reads and writes the objects of a trial.
type Objects struct {
	*scope
	// These clients note what they create: forSubjects changes the subjects, and forTest is the test's own.
	forSubjects, forTest client.WithWatch
	sent                 sent
	fixtures             []*unstructured.Unstructured
}

// KindOf returns the kind of a typed or unstructured object.
func (e *Env) KindOf(obj runtime.Object) (schema.GroupVersionKind, error) {
	kind, err := apiutil.GVKForObject(obj, e.Scheme)
	if runtime.IsNotRegisteredError(err) {
		return kind, fmt.Errorf("%T is not in the scheme; add it with framework.WithScheme", obj)
	}
	return kind, err
}

func (o *Objects) mapping(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	mapping, err := o.api.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("%w; add its CRD with framework.WithCRDPaths", err)
	}
	return mapping, err
}

// isNamespaced also knows the kinds of CRDs that have yet to be created.
func (o *Objects) isNamespaced(kind schema.GroupVersionKind, crds []*apiextensionsv1.CustomResourceDefinition) (bool, error) {
	if crd := served.Definition(crds, kind.GroupKind()); crd != nil {
		return crd.Spec.Scope != apiextensionsv1.ClusterScoped, nil
	}
	mapping, err := o.mapping(kind)
	return err == nil && mapping.Scope.Name() == meta.RESTScopeNameNamespace, err
}

// adopt returns copies of objects as the trial would create them: in its namespace or,
// if they have none, with its label; without a status or anything else that a server wrote.
// A shipped object stays in its own namespace if that is among the objects before it.
func (o *Objects) adopt(objects []client.Object, shipped bool) ([]*unstructured.Unstructured, error) {
	adopted := make([]*unstructured.Unstructured, len(objects))
	seen, crds := map[object.Ref]bool{}, crdsAmong(objects)
	for i, obj := range objects {
		if obj == nil || reflect.ValueOf(obj).IsNil() {
			return nil, fmt.Errorf("object %d is nil", i+1)
		}
		kind, err := o.Env.KindOf(obj)
		if err != nil {
			return nil, err
		}
		namespaced, err := o.isNamespaced(kind, crds)
		if err != nil {
			return nil, err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj.DeepCopyObject())
		if err != nil {
			return nil, err
		}
		u := &unstructured.Unstructured{Object: content}
		u.SetGroupVersionKind(kind)
		if err := o.rehome(u); err != nil {
			return nil, err
		}
		home := u.GetNamespace()
		if !shipped || !seen[object.Ref{Kind: kinds.Namespace.WithVersion("v1"), Name: home}] {
			home = o.Namespace
		}
		delete(u.Object, "status")
		for _, field := range []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
			unstructured.RemoveNestedField(u.Object, "metadata", field)
		}
		if namespaced {
			u.SetNamespace(home)
		} else {
			o.label(u)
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
func (o *Objects) rehome(obj *unstructured.Unstructured) error {
	if o.Options.Replays == "" {
		return nil
	}
	text, err := obj.MarshalJSON()
	if err != nil {
		return err
	}
	return obj.UnmarshalJSON([]byte(o.Rehome(string(text))))
}

func (o *Objects) label(obj client.Object) {
	labels := obj.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	labels[trialname.Label] = o.Namespace
	obj.SetLabels(labels)
}
