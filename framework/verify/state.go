package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/report"
)

type objects = []*unstructured.Unstructured

// converge brings a trial to where it would be after a long time: settled, and with its garbage collected.
// It returns the subject's objects and all that the reconciler wrote to, or why that state proves nothing.
func converge(ctx context.Context, s *engine.Subject) (objects, error) {
	t := s.Trial
	for {
		if err := t.Settle(ctx); err != nil {
			return nil, err
		}
		live, garbage, err := read(ctx, s)
		if err != nil {
			return nil, err
		}
		if len(garbage) == 0 {
			return live, t.Doubt()
		}
		for _, obj := range garbage {
			if err := awaitGone(ctx, t, obj); err != nil {
				return nil, err
			}
		}
	}
}

func sameVersion(a, b *unstructured.Unstructured) bool {
	return a.GetUID() == b.GetUID() && a.GetResourceVersion() == b.GetResourceVersion()
}

// awaitGone waits for the end of one object, whether or not another takes its name.
func awaitGone(ctx context.Context, t *engine.Trial, obj *unstructured.Unstructured) error {
	return t.AwaitAbsence(ctx, object.RefOf(obj), obj.GetUID(), 0)
}

// writesFor returns the reconciler's writes, less those made while it reconciled another subject.
func writesFor(s *engine.Subject) []inprocess.Write {
	others := map[string]bool{}
	for _, subject := range append(s.Trial.Subjects(), s) {
		for _, plan := range subject.History() {
			for _, obj := range plan.Objects {
				others[normalize.Text(obj.GetName())] = subject != s
			}
		}
	}
	return slices.DeleteFunc(s.Trial.Host().Writes(), func(w inprocess.Write) bool { return others[normalize.Text(w.For)] })
}

// read returns the objects that concern the subject, and those of them that Kubernetes is about to remove.
func read(ctx context.Context, s *engine.Subject) (live, garbage objects, err error) {
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	identify := func(ref object.Ref) identity { return identity{ref.Kind.GroupKind(), ref.Namespace, ref.Name} }
	wanted, listed := map[identity]bool{}, map[identity]bool{}
	var targets []engine.Target
	list := func(ref object.Ref) {
		if ref.Name = ""; !listed[identify(ref)] {
			listed[identify(ref)] = true
			targets = append(targets, engine.Target{Ref: ref})
		}
	}
	for _, obj := range s.Objects() {
		wanted[identify(object.RefOf(obj))] = true
		list(object.RefOf(obj))
	}
	for _, w := range writesFor(s) {
		if w.Succeeded() {
			wanted[identify(w.Ref)] = true
			list(w.Ref)
		}
	}
	unwanted := func(obj *unstructured.Unstructured) bool { return !wanted[identify(object.RefOf(obj))] }

	// The kinds of the owners are read too, to tell which objects have lost theirs.
	var all objects
	for len(targets) > 0 {
		found, err := s.Trial.Read(ctx, targets...)
		if err != nil {
			return nil, nil, err
		}
		all, targets = append(all, found...), nil
		for _, obj := range found {
			for _, owner := range obj.GetOwnerReferences() {
				list(object.Ref{Kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), Namespace: obj.GetNamespace()})
			}
		}
	}
	garbage = slices.DeleteFunc(engine.Collectable(all), func(obj *unstructured.Unstructured) bool {
		return unwanted(obj) || !s.Trial.CanCollect(obj)
	})
	live = slices.DeleteFunc(all, unwanted)
	slices.SortStableFunc(live, func(a, b *unstructured.Unstructured) int { return strings.Compare(diff.Label(a), diff.Label(b)) })
	return slices.CompactFunc(live, sameVersion), garbage, nil
}

// made returns those of the live objects that the reconciler created, with the write that did it.
func made(s *engine.Subject, live objects, o options) (found objects, by []inprocess.Write) {
	writes := writesFor(s)
	for _, obj := range live {
		i := slices.IndexFunc(writes, func(w inprocess.Write) bool {
			return w.Created() && w.Object != nil && w.Object.GetUID() == obj.GetUID()
		})
		if i >= 0 && !o.ignores(obj, "") {
			found, by = append(found, obj), append(by, writes[i])
		}
	}
	return found, by
}

// wrote reports whether any of the writes took effect on an object that the check looks at.
func wrote(writes []inprocess.Write, o options) bool {
	return slices.ContainsFunc(writes, func(w inprocess.Write) bool { return w.Succeeded() && !o.ignoresIn(w.Kind.Kind, stableName(w), "") })
}

// passedOver returns an error if all that the reconciler wrote was for fixtures of the subject's own kinds.
// A check has then seen their objects, and none of the subject's.
func passedOver(s *engine.Subject) error {
	kinds, peers := sets.New[schema.GroupVersionKind](), sets.New[string]()
	for _, plan := range s.History() {
		for _, obj := range plan.Objects {
			kind, _ := s.Trial.Env.KindOf(obj) // it has been applied
			kinds.Insert(kind)
		}
	}
	for _, fixture := range s.Trial.Options.Objects {
		if kind, _ := s.Trial.Env.KindOf(fixture); kinds.Has(kind) {
			peers.Insert(fixture.GetName())
		}
	}
	for _, plan := range s.History() {
		for _, obj := range plan.Objects {
			peers.Delete(obj.GetName())
		}
	}
	if len(peers) == 0 || slices.ContainsFunc(writesFor(s), func(w inprocess.Write) bool { return w.Succeeded() && !peers.Has(w.For) }) {
		return nil
	}
	return errOnlyFixtures
}

// shownMismatches keeps a report short.
const shownMismatches = 12

// finding is a failed check, with the circumstances of the trial in which it showed.
func finding(t *engine.Trial, what, summary string, found []diff.Mismatch, details ...string) error {
	if more := len(found) - shownMismatches; more > 0 {
		found, details = found[:shownMismatches], append([]string{fmt.Sprintf("(%d more)", more)}, details...)
	}
	return t.Explain(&report.Failure{What: what, Miss: report.Miss{Summary: summary, Mismatches: found, Details: details}})
}
