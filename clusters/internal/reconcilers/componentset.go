package reconcilers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

// finalizer holds a component set until its cluster-scoped objects, which no garbage collector would find, are deleted.
const finalizer = "seatrial.test/cluster-scoped-objects"

var componentSets = kind[*v1alpha1.ComponentSet]{
	example:  &v1alpha1.ComponentSet{},
	converge: convergeComponentSet,
	finalize: finalizeComponentSet,
	status: func(s *v1alpha1.ComponentSet) (*int64, *[]metav1.Condition) {
		return &s.Status.ObservedGeneration, &s.Status.Conditions
	},
}

func convergeComponentSet(ctx context.Context, p *pass, set *v1alpha1.ComponentSet) (v verdict, err error) {
	objects, err := desired.OfComponentSet(set)
	if err != nil {
		return v, invalid(err)
	}
	wanted := make([]v1alpha1.ObjectRef, len(objects))
	for i, object := range objects {
		wanted[i] = v1alpha1.ObjectRef{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}
		// The rendering knows the scope of the built-in kinds and the set's own. The API server knows the rest.
		if namespaced, err := p.IsObjectNamespaced(object); err == nil && !namespaced {
			object.SetNamespace("")
		}
	}
	clusterScoped := slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetNamespace() == "" })

	objects, later, err := deferUndefined(ctx, p, objects)
	if err != nil {
		return v, err
	}
	steps, err := p.rehearse(ctx, objects)
	if err != nil {
		return v, err
	}
	// What is about to be made is recorded first, so that no crash can leave an object that nobody knows of.
	if clusterScoped {
		if err := setFinalizer(ctx, p, set, true); err != nil {
			return v, err
		}
	}
	if added := without(wanted, set.Status.Objects); len(added) > 0 {
		if !p.fresh {
			return v, errNeedsFreshPass
		}
		set.Status.Objects = append(set.Status.Objects, added...)
		if err := p.Status().Update(ctx, set); err != nil {
			return v, fmt.Errorf("record the objects: %w", err)
		}
	}
	live, err := p.perform(ctx, steps)
	if err != nil {
		return v, err
	}
	if err := removeAll(ctx, p, without(set.Status.Objects, wanted)); err != nil {
		return v, err
	}
	if err := setFinalizer(ctx, p, set, clusterScoped); err != nil {
		return v, err
	}
	set.Status.Objects = wanted

	if waiting := append(notRolledOut(live), later...); len(waiting) > 0 {
		return verdict{false, v1alpha1.ReasonComponentsNotReady, "waiting for " + strings.Join(waiting, ", ")}, nil
	}
	message := "all objects are applied, and all workloads have rolled out"
	if leftOut := set.Annotations[desired.LeftOutAnnotation]; leftOut != "" {
		message = leftOut + "; all other objects are applied, and all workloads have rolled out"
	}
	return verdict{true, v1alpha1.ReasonComponentsReady, message + withoutPods(live)}, nil
}

// deferUndefined sets aside the objects whose CRD is in the set and not established yet. The CRD's next change brings them back.
func deferUndefined(ctx context.Context, p *pass, objects []*unstructured.Unstructured) (now []*unstructured.Unstructured, later []string, err error) {
	pending, served := sets.New[schema.GroupKind](), sets.New[schema.GroupKind]()
	for _, object := range objects {
		kind, ok := desired.DefinedKind(object)
		if !ok {
			continue
		}
		crd, err := p.get(ctx, object.GroupVersionKind(), object.GetName())
		switch {
		case err != nil:
			return nil, nil, err
		case serves(crd):
			served.Insert(kind)
		default:
			pending.Insert(kind)
			if err := p.watches.stop(ctx, kind); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, object := range objects {
		kind := object.GroupVersionKind().GroupKind()
		if pending.Has(kind) {
			later = append(later, refOf(object).String())
			continue
		}
		if _, err := p.RESTMapper().RESTMapping(kind, object.GroupVersionKind().Version); meta.IsNoMatchError(err) && served.Has(kind) {
			return nil, nil, fmt.Errorf("%s is not served yet: %w", refOf(object), err) // discovery lags behind the condition
		}
		now = append(now, object)
	}
	return now, later, nil
}

func finalizeComponentSet(ctx context.Context, p *pass, set *v1alpha1.ComponentSet) error {
	if !controllerutil.ContainsFinalizer(set, finalizer) {
		return nil
	}
	if !p.fresh {
		return errNeedsFreshPass
	}
	if err := removeAll(ctx, p, set.Status.Objects); err != nil {
		return err
	}
	return setFinalizer(ctx, p, set, false)
}

func setFinalizer(ctx context.Context, p *pass, set *v1alpha1.ComponentSet, want bool) error {
	if controllerutil.ContainsFinalizer(set, finalizer) == want {
		return nil
	}
	if !p.fresh {
		return errNeedsFreshPass
	}
	before := set.DeepCopy()
	if !controllerutil.RemoveFinalizer(set, finalizer) {
		controllerutil.AddFinalizer(set, finalizer)
	}
	return p.Patch(ctx, set, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// removeAll deletes objects in the reverse of the order in which they were made.
func removeAll(ctx context.Context, p *pass, refs []v1alpha1.ObjectRef) error {
	if len(refs) > 0 && !p.fresh {
		return errNeedsFreshPass // the cache may not have seen them yet
	}
	for _, r := range slices.Backward(refs) {
		live, err := p.read(ctx, schema.FromAPIVersionAndKind(r.APIVersion, r.Kind), r.Name, false) // its CRD may be on the way out
		if live != nil {
			err = p.remove(ctx, live)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// without returns the refs that name none of the others, in whatever version.
func without(refs, others []v1alpha1.ObjectRef) []v1alpha1.ObjectRef {
	identity := func(r v1alpha1.ObjectRef) ref {
		return ref{schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind(), client.ObjectKey{Name: r.Name}}
	}
	drop := sets.New[ref]()
	for _, r := range others {
		drop.Insert(identity(r))
	}
	return slices.DeleteFunc(slices.Clone(refs), func(r v1alpha1.ObjectRef) bool { return drop.Has(identity(r)) })
}
