package verify

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// writesFor returns the reconciler's writes, less those made while it reconciled another subject.
func writesFor(s checks.Subject) []traffic.Write {
	in := s.Inputs()
	others := sets.New[string]()
	for _, obj := range in.Others {
		others.Insert(normalize.Text(obj.GetName()))
	}
	for _, obj := range slices.Concat(in.Revisions...) {
		others.Delete(normalize.Text(obj.GetName()))
	}
	return slices.DeleteFunc(s.Operator().Writes(), func(w traffic.Write) bool { return others.Has(normalize.Text(w.For)) })
}

// given returns the trial's fixtures, and each version of the objects of its subjects.
func given(s checks.Subject) objects {
	in := s.Inputs()
	return slices.Concat(in.Fixtures, in.Others, slices.Concat(in.Revisions...))
}

// passedOver returns an error if all that the reconciler wrote was for fixtures of the subject's own kinds.
// A check has then seen their objects, and none of the subject's.
func passedOver(s checks.Subject) error {
	in := s.Inputs()
	own, peers := slices.Concat(in.Revisions...), sets.New[string]()
	for _, fixture := range in.Fixtures {
		if slices.ContainsFunc(own, func(obj *unstructured.Unstructured) bool { return obj.GroupVersionKind() == fixture.GroupVersionKind() }) {
			peers.Insert(fixture.GetName())
		}
	}
	peers = peers.Difference(namesOf(own))
	if len(peers) == 0 || slices.ContainsFunc(writesFor(s), func(w traffic.Write) bool { return w.Succeeded() && !peers.Has(w.For) }) {
		return nil
	}
	return errOnlyFixtures
}

func namesOf(list objects) sets.Set[string] {
	names := sets.New[string]()
	for _, obj := range list {
		names.Insert(obj.GetName())
	}
	return names
}
