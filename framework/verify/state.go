package verify

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

type objects = []*unstructured.Unstructured

// converge brings a trial to where it would be after a long time: settled, and with its garbage collected.
// It returns the subject's objects and all that the reconciler wrote to, or why that state proves nothing.
func converge(ctx context.Context, s checks.Subject) (objects, error) {
	return convergeBy(ctx, s, s.Operator().Confirm)
}

// convergeOn is converge for a check that knows what to expect. Where settling is inferred, only a state that would be a finding is made sure of.
func convergeOn(ctx context.Context, s checks.Subject, expected func(objects) bool) (objects, error) {
	live, err := convergeBy(ctx, s, s.Operator().Settle)
	if ctx.Err() == nil && s.Operator().Infers() && (live != nil || err == nil) && (err != nil || !expected(live)) {
		return converge(ctx, s)
	}
	return live, err
}

func convergeBy(ctx context.Context, s checks.Subject, settle func(context.Context) error) (objects, error) {
	for {
		if err := settle(ctx); err != nil {
			return nil, err
		}
		live, going, err := read(ctx, s)
		if err != nil {
			return nil, err
		}
		if len(going) == 0 {
			return live, s.Operator().Doubt()
		}
		for _, obj := range going {
			if err := s.Cluster().AwaitGone(ctx, obj); err != nil {
				return nil, err
			}
		}
	}
}

func sameVersion(a, b *unstructured.Unstructured) bool {
	return a.GetUID() == b.GetUID() && a.GetResourceVersion() == b.GetResourceVersion()
}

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

// read returns the objects that concern the subject, and those of them that Kubernetes is about to remove.
func read(ctx context.Context, s checks.Subject) (live, going objects, err error) {
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	identify := func(ref object.Ref) identity { return identity{ref.Kind.GroupKind(), ref.Namespace, ref.Name} }
	wanted, listed := map[identity]bool{}, map[identity]bool{}
	var targets []object.Ref
	list := func(ref object.Ref) {
		if ref.Name = ""; !listed[identify(ref)] {
			listed[identify(ref)] = true
			targets = append(targets, ref)
		}
	}
	for _, obj := range s.Inputs().Current {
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
		found, err := s.Cluster().Read(ctx, targets...)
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
	going = slices.DeleteFunc(garbage.Collectable(all), func(obj *unstructured.Unstructured) bool {
		return unwanted(obj) || !s.Cluster().CanCollect(obj)
	})
	live = slices.DeleteFunc(all, unwanted)
	slices.SortStableFunc(live, func(a, b *unstructured.Unstructured) int { return strings.Compare(diff.Label(a), diff.Label(b)) })
	return slices.CompactFunc(live, sameVersion), going, nil
}

// made returns those of the live objects that the reconciler created, with the write that did it.
func made(s checks.Subject, live objects, o options) (found objects, by []traffic.Write) {
	writes := writesFor(s)
	for _, obj := range live {
		i := slices.IndexFunc(writes, func(w traffic.Write) bool {
			return w.Created() && w.Object != nil && w.Object.GetUID() == obj.GetUID()
		})
		if i >= 0 && !o.ignores(obj, "") {
			found, by = append(found, obj), append(by, writes[i])
		}
	}
	return found, by
}

// wrote reports whether any of the writes took effect on an object that the check looks at.
func wrote(writes []traffic.Write, o options) bool {
	return slices.ContainsFunc(writes, func(w traffic.Write) bool { return w.Succeeded() && !o.ignoresIn(w.Kind.Kind, stableName(w), "") })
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
