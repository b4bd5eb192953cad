package watch

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Reached reports whether [Follow], which has last shown seen, has shown every change up to goal, which [Now] has returned.
// If it has not, it has another change to show.
func Reached(ctx context.Context, sources []Source, seen, goal Moment) (bool, error) {
	if same, err := isAsNew(ctx, sources, seen.State, goal.State); !same {
		return false, err
	}
	stop := time.Now().Add(lookBackLimit)
	for i, source := range sources {
		if visited, err := source.hadVisitor(ctx, seen.versions[i], goal.versions[i], stop); visited || err != nil {
			return false, err
		}
	}
	return true, nil
}

// lookBackLimit ends the search where a cluster writes too much to look at each version. The watch has had that long to catch up.
const lookBackLimit = 2 * time.Second

// hadVisitor reports whether an object was written after one version and until another, although it may have left since.
// A watch does not say how far it has come, and so this lists the source at each version between the two.
func (s Source) hadVisitor(ctx context.Context, after, until string, stop time.Time) (bool, error) {
	if strings.HasPrefix(s.Options.FieldSelector, metav1.ObjectNameField+"=") {
		return false, nil // a wait for one object ends with it there, in a version that tells
	}
	first, _ := strconv.ParseUint(after, 10, 64) // a server whose versions are no numbers cannot be asked
	last, _ := strconv.ParseUint(until, 10, 64)
	for version := last; version > first && time.Now().Before(stop); version-- {
		then := stream{Source: s}
		then.Options.ResourceVersion, then.Options.ResourceVersionMatch = strconv.FormatUint(version, 10), metav1.ResourceVersionMatchExact
		if err := then.list(ctx); apierrors.IsResourceExpired(err) {
			break
		} else if err != nil {
			return false, cmp.Or(context.Cause(ctx), err)
		}
		for _, obj := range then.objects {
			if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), after); err == nil && order > 0 {
				return true, nil
			}
		}
	}
	return false, nil
}

// isAsNew reports whether seen is at least as new as goal, as far as their objects tell.
func isAsNew(ctx context.Context, sources []Source, seen, goal State) (bool, error) {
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
