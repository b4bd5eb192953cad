package object

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref names an object.
type Ref struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
}

// RefOf returns the Ref that names obj.
func RefOf(obj *unstructured.Unstructured) Ref {
	return Ref{Kind: obj.GroupVersionKind(), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (r Ref) String() string { return fmt.Sprintf("%s %q", r.Kind.Kind, r.Name) }
