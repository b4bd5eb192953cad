package watch

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Reached reports whether seen, a state that [Until] has shown, is at least as new as goal, a state that [Read] has returned.
// If it is not, Until has another change to show.
func Reached(ctx context.Context, sources []Source, seen, goal State) (bool, error) {
	if len(seen) != len(goal) {
		return false, nil
	}
	if slices.EqualFunc(seen, goal, func(a, b []*unstructured.Unstructured) bool { return holds(a, b) && holds(b, a) }) {
		return true, nil
	}
	// An object that only one of the two states has may have come or gone at any time. A third state, newer than both, tells.
	now, err := Read(ctx, sources)
	if err != nil {
		return false, err
	}
	for i := range sources {
		remaining := slices.DeleteFunc(slices.Clone(goal[i]), func(obj *unstructured.Unstructured) bool { return !holds(now[i], []*unstructured.Unstructured{obj}) })
		if !holds(seen[i], remaining) || !holds(now[i], seen[i]) {
			return false, nil
		}
	}
	return true, nil
}

// holds reports whether a list has each of the objects, in that version or a later one.
func holds(list, objects []*unstructured.Unstructured) bool {
	for _, obj := range objects {
		i := slices.IndexFunc(list, func(other *unstructured.Unstructured) bool { return other.GetUID() == obj.GetUID() })
		if i < 0 {
			return false
		}
		if order, err := resourceversion.CompareResourceVersion(list[i].GetResourceVersion(), obj.GetResourceVersion()); err != nil || order < 0 {
			return false
		}
	}
	return true
}
