package engine

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Target is the objects of one kind that a wait looks at: all, or the one with a name, or those
// with labels. An empty namespace is the trial's first. Other trials' cluster-scoped objects are left out.
type Target struct {
	object.Ref
	Labels, Fields string
	// OnlyMade leaves out the ConfigMap that Kubernetes keeps in every namespace.
	OnlyMade bool
}

// covers reports whether an object is of the target's kind and, if that has a name, has it too.
func (t Target) covers(ref object.Ref) bool {
	return ref.Kind.GroupKind() == t.Kind.GroupKind() && (t.Name == "" || ref.Name == t.Name)
}

func (o *Objects) sources(targets ...Target) ([]watch.Source, error) {
	sources := make([]watch.Source, len(targets))
	for i, target := range targets {
		mapping, err := o.mapping(target.Kind)
		if err != nil {
			return nil, err
		}
		namespace := ""
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			namespace = cmp.Or(target.Namespace, o.Namespace)
		}
		if target.Name != "" {
			target.Fields = fields.OneTermEqualSelector("metadata.name", target.Name).String()
		}
		sources[i] = watch.Source{
			Resource: o.api.dynamic.Resource(mapping.Resource).Namespace(namespace),
			Options:  metav1.ListOptions{LabelSelector: target.Labels, FieldSelector: target.Fields},
			Skip: func(obj *unstructured.Unstructured) bool {
				return trialname.Foreign(obj, o.Namespace) || target.OnlyMade && kinds.IsRootCA(obj)
			},
		}
	}
	return sources, nil
}

// Read returns the targets' objects as they are now.
func (o *Objects) Read(ctx context.Context, targets ...Target) ([]*unstructured.Unstructured, error) {
	sources, err := o.sources(targets...)
	if err != nil {
		return nil, err
	}
	state, err := watch.Read(ctx, sources)
	return slices.Concat(state...), err
}
