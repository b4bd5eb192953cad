package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend/crdwait"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/internal/served"
)

// This file is about plans that bring their own CRDs, or use kinds whose CRDs are elsewhere.

// Omission has the same fields as framework.Omission, which documents them.
type Omission struct{ Kind, Name, Part, Reason string }

func (o Omission) String() string {
	what := fmt.Sprintf("%s %q", o.Kind, o.Name)
	if o.Part != "" {
		what = "the " + o.Part + " of " + what
	}
	return what + " is left out, since " + o.Reason
}

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// asCRD returns nil for any other object, and for a CRD that the API server is going to refuse.
func asCRD(obj client.Object) *apiextensionsv1.CustomResourceDefinition {
	crd, _ := obj.(*apiextensionsv1.CustomResourceDefinition)
	if u, ok := obj.(*unstructured.Unstructured); ok && u != nil && u.GroupVersionKind() == crdKind {
		if crd = new(apiextensionsv1.CustomResourceDefinition); runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, crd) != nil {
			return nil
		}
	}
	return crd
}

func crdsAmong(objects []client.Object) (crds []*apiextensionsv1.CustomResourceDefinition) {
	for _, obj := range objects {
		if crd := asCRD(obj); crd != nil {
			crds = append(crds, crd)
		}
	}
	return crds
}

// applicable returns the objects of a plan that are to be sent, and all that is left out.
// Of shipped manifests it leaves out the custom resources that nothing defines, and passes over the CRDs that the Env has.
func (o *Objects) applicable(ctx context.Context, plan Plan) (objects []client.Object, leftOut []Omission, err error) {
	if !plan.Shipped {
		return plan.Objects, plan.LeftOut, nil
	}
	objects, leftOut = slices.Clone(plan.Objects[:plan.Fixtures]), slices.Clone(plan.LeftOut)
	crds, serves := slices.Concat(crdsAmong(plan.Objects), o.Env.Setup.CRDs), map[schema.GroupVersionKind]bool{}
	for _, obj := range plan.Objects[plan.Fixtures:] {
		kind := obj.GetObjectKind().GroupVersionKind()
		if _, untyped := obj.(*unstructured.Unstructured); untyped && kinds.IsCustom(kind) && served.Definition(crds, kind.GroupKind()) == nil {
			if _, asked := serves[kind]; !asked {
				if serves[kind], err = o.serves(ctx, kind); err != nil {
					return nil, nil, err
				}
			}
			if !serves[kind] {
				leftOut = append(leftOut, Omission{Kind: kind.Kind, Name: obj.GetName(), Reason: "neither the config nor the cluster has a CRD for it in " + kind.GroupVersion().String()})
				continue
			}
		}
		if !o.Env.hasCRD(asCRD(obj)) {
			objects = append(objects, obj)
		}
	}
	return objects, leftOut, nil
}

// serves asks the API server, since the mapper still knows the kinds that earlier trials have defined.
func (o *Objects) serves(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	var list metav1.APIResourceList
	err := o.api.typed.Discovery().RESTClient().Get().AbsPath("/apis", kind.Group, kind.Version).Do(ctx).Into(&list)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("look for the kind %s: %w", kind.Kind, err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }), nil
}

// hasCRD reports whether the Env installs a CRD, which may be nil, with the same versions and schemas.
func (e *Env) hasCRD(crd *apiextensionsv1.CustomResourceDefinition) bool {
	return crd != nil && slices.ContainsFunc(e.Setup.CRDs, func(own *apiextensionsv1.CustomResourceDefinition) bool {
		return own.Name == crd.Name && own.Spec.Scope == crd.Spec.Scope && equality.Semantic.DeepEqual(own.Spec.Versions, crd.Spec.Versions)
	})
}

// establish waits until the objects of CRDs that have just been written can be.
func (o *Objects) establish(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	api, err := clientset.NewForConfigAndClient(o.api.config, o.api.http)
	if err == nil {
		_, err = crdwait.Until(ctx, api, 20*time.Millisecond, names)
	}
	return err
}
