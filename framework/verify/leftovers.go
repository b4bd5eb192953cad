package verify

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
)

// LeavesNothing deletes the subject, and checks that all that the reconciler created goes too,
// in whatever namespace. Name what is meant to outlive its owner with [Ignoring].
func LeavesNothing(opts ...Option) framework.Check {
	return check("LeavesNothing", opts, leavesNothing)
}

func leavesNothing(ctx context.Context, s checks.Subject, o options) error {
	if !s.Deleted() {
		if _, err := converge(ctx, s); err != nil {
			return err
		}
		if err := s.Delete(ctx); err != nil {
			return err
		}
	}
	live, err := converge(ctx, s)
	if err != nil {
		return err
	}
	created := createdFor(s, o)
	if len(created) == 0 {
		return errNoneMade
	}
	left := slices.DeleteFunc(live, func(obj *unstructured.Unstructured) bool { return !created[obj.GetUID()] })
	var found []diff.Mismatch
	for _, obj := range left {
		why := "it has no owner, and no finalizer deleted it"
		switch owners := obj.GetOwnerReferences(); {
		case obj.GetDeletionTimestamp() != nil:
			why = "it " + garbage.Lingering(obj)
		case len(owners) > 0 && !s.Cluster().CanCollect(obj):
			why = "it is cluster-scoped, so its namespaced owner " + owners[0].Name + " cannot take it along"
		case len(owners) > 0:
			why = "its owner, " + owners[0].Kind + " " + owners[0].Name + ", is still there"
		}
		found = append(found, diff.Mismatch{Path: diff.Label(obj), Note: why})
	}
	if len(found) > 0 {
		return finding(s, "the subject", "is gone, but not all that the reconciler made", found)
	}
	return nil
}

// createdFor returns what the reconciler created on the subject's account. What it created for a fixture,
// for another subject, or in turn for such an object, rightly stays.
func createdFor(s checks.Subject, o options) map[types.UID]bool {
	in := s.Inputs()
	own, strangers := namesOf(slices.Concat(in.Revisions...)), namesOf(given(s))
	created := map[types.UID]bool{}
	for _, w := range s.Operator().Writes() {
		switch {
		case !w.Created() || w.Object == nil:
		case strangers.Has(w.For) && !own.Has(w.For):
			strangers.Insert(w.Name)
		default:
			own.Insert(w.Name)
			if !o.ignores(w.Object, "") {
				created[w.Object.GetUID()] = true
			}
		}
	}
	return created
}
