package fillers

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers/fill"
)

// objectList is one of a Config's lists of objects, which fillers address by name.
type objectList[T any, P interface {
	*T
	metav1.Object
	runtime.Object
}] struct {
	kind schema.GroupVersionKind
	in   func(*clusters.Config) *[]P
}

// with applies fillers to the object of that name, which it adds if need be.
func (l objectList[T, P]) with(name string, fs ...fill.Filler[T]) Filler {
	return fill.Each(func(c *clusters.Config) ([]*T, error) {
		object, _ := l.ensure(c, name)
		return []*T{object}, nil
	}, fs...)
}

func (l objectList[T, P]) ensure(c *clusters.Config, name string) (object P, added bool) {
	list := l.in(c)
	if i := slices.IndexFunc(*list, func(o P) bool { return o.GetName() == name }); i >= 0 {
		return (*list)[i], false
	}
	object = new(T)
	object.SetName(name)
	object.GetObjectKind().SetGroupVersionKind(l.kind)
	*list = append(*list, object)
	return object, true
}

func (l objectList[T, P]) remove(name string) Filler {
	return fill.Func(func(c *clusters.Config) error {
		return removeNamed(l.in(c), l.kind.Kind, name, func(o P) string { return o.GetName() })
	})
}

// removeNamed removes the entries of that name, of which there must be one at least.
func removeNamed[E any](list *[]E, what, name string, nameOf func(E) string) error {
	if _, err := findNamed(*list, what, name, nameOf); err != nil {
		return err
	}
	*list = slices.DeleteFunc(*list, func(e E) bool { return nameOf(e) == name })
	return nil
}

func findNamed[E any](list []E, what, name string, nameOf func(E) string) (*E, error) {
	var names []string
	for i, entry := range list {
		if nameOf(entry) == name {
			return &list[i], nil
		}
		names = append(names, nameOf(entry))
	}
	return nil, notFound(what, name, names)
}

// put replaces the entry that has the key of entry, or else appends it.
func put[E any, K comparable](list *[]E, entry E, key func(E) K) {
	if i := slices.IndexFunc(*list, func(e E) bool { return key(e) == key(entry) }); i >= 0 {
		(*list)[i] = entry
	} else {
		*list = append(*list, entry)
	}
}
