package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// differences compares two states that need not come from one trial.
func differences(want, got objects, o options) []diff.Mismatch {
	o.saw(slices.Concat(want, got))
	found := diff.Sets(normalised(want, o.varies(want, got)), normalised(got, o.varies(got, want)), o.ignores)
	if len(want) == 1 && len(got) == 1 {
		for i := range found {
			found[i].Path = diff.Label(want[0]) + " " + found[i].Path
		}
	}
	return found
}

// varies says what may differ between a state and another. That is any UUID which is not fixed, and a time that
// the other state has too, give or take the length of the run: a certificate that lasts an hour is no difference.
func (o options) varies(state, other objects) normalize.Varies {
	own, otherTimes := normalize.OwnUIDs(state), normalize.QuotedIn(other).Times.Difference(o.fixed).UnsortedList()
	return normalize.Varies{
		UUID: func(uuid string, inData bool) bool { return own.Has(uuid) || !inData && !o.fixed.Has(uuid) },
		Time: func(text string) bool {
			return !o.fixed.Has(text) && slices.ContainsFunc(otherTimes, func(other string) bool { return normalize.WithinOneRun(text, other) })
		},
	}
}

// findFixed takes as fixed the times that the test gave, and each UUID in the subject's trial that is no object's UID.
// One of those that the reconciler drew at random does no harm between side trials, as none of them will draw it again.
func (o *options) findFixed(ctx context.Context, s checks.Subject) error {
	inputs := given(s)
	o.fixed = normalize.QuotedIn(append(written(s.Operator().Writes()), inputs...)).UUIDs
	if len(o.fixed) > 0 {
		uids, err := s.Cluster().UIDs(ctx)
		if err != nil {
			return err
		}
		o.fixed = o.fixed.Difference(uids)
	}
	for text := range normalize.QuotedIn(inputs).Times {
		if !normalize.FromThisRun(text) {
			o.fixed.Insert(text)
		}
	}
	return nil
}

// dropRandom is for a comparison within the subject's own trial. It keeps as fixed only what a side trial comes to as well.
func (o *options) dropRandom(ctx context.Context, s checks.Subject) error {
	return s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
		for revision := range s.Inputs().Revisions {
			if _, err := play(ctx, f, revision); err != nil {
				return err
			}
		}
		again := normalize.QuotedIn(append(written(f.Subject().Operator().Writes()), given(s)...))
		o.fixed = o.fixed.Intersection(again.UUIDs.Union(again.Times))
		return nil
	})
}

func (o options) withNothingFixed() options {
	o.fixed = sets.New[string]()
	return o
}

// written returns each version of an object that the writes left.
func written(writes []traffic.Write) (versions objects) {
	for _, w := range writes {
		if w.Object != nil {
			versions = append(versions, w.Object)
		} else {
			named := &unstructured.Unstructured{}
			named.SetGroupVersionKind(w.Kind)
			named.SetName(w.Name)
			versions = append(versions, named)
		}
	}
	return versions
}

// given returns the trial's fixtures, and each version of the objects of its subjects.
func given(s checks.Subject) objects {
	in := s.Inputs()
	return slices.Concat(in.Fixtures, in.Others, slices.Concat(in.Revisions...))
}

func normalised(live objects, varies normalize.Varies) objects {
	out := make(objects, len(live))
	for i, obj := range live {
		out[i] = normalize.Object(obj, varies)
		if kinds.BuiltInScheme().Recognizes(obj.GroupVersionKind()) {
			delete(out[i].Object, "status") // which Kubernetes writes, with its own history in it
		}
		// The order of conditions and of finalizers means nothing, and follows from timing.
		if conditions, ok, _ := unstructured.NestedFieldNoCopy(out[i].Object, "status", "conditions"); ok {
			sortByContent(conditions)
		}
		if finalizers, ok, _ := unstructured.NestedFieldNoCopy(out[i].Object, "metadata", "finalizers"); ok {
			sortByContent(finalizers)
		}
	}
	// Objects with generated names share one, and are paired in this order.
	slices.SortStableFunc(out, func(a, b *unstructured.Unstructured) int {
		if order := strings.Compare(diff.Label(a), diff.Label(b)); order != 0 {
			return order
		}
		return strings.Compare(fmt.Sprint(a.Object), fmt.Sprint(b.Object))
	})
	return out
}

func sortByContent(list any) {
	items, _ := list.([]any)
	slices.SortFunc(items, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}
