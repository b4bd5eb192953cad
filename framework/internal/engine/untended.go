package engine

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// IsCustom reports whether a kind is not one of Kubernetes' own.
func IsCustom(kind schema.GroupVersionKind) bool {
	return !kinds.BuiltInScheme().IsGroupRegistered(kind.Group) && kind.Group != "apiextensions.k8s.io" && kind.Group != "apiregistration.k8s.io"
}

// untended finds a subject with custom resources of which no controller has reconciled any. If nothing at all has been
// reconciled, those that came by another way count too. On a real cluster, an operator that is deployed there may be the one to act.
func (t *Trial) untended(target Target) *doubt {
	if t.Env.Has(backend.Containers) {
		return nil
	}
	for _, s := range t.Subjects() {
		if d := t.untendedAmong(s.customResources(), target, s.Deleted()); d != nil {
			return d
		}
	}
	if t.host.HasReconciled() {
		return nil
	}
	return t.untendedAmong(t.liveCustomResources(), target, false)
}

func (t *Trial) untendedAmong(custom []object.Ref, target Target, deleted bool) *doubt {
	isTarget := func(ref object.Ref) bool {
		return ref.Kind.GroupKind() == target.Kind.GroupKind() && ref.Name == target.Name
	}
	tended := func(ref object.Ref) bool { return t.host.Tends(ref.Kind.GroupKind()) }
	// A test of the resource alone, of its deletion or of its defaults, needs no controller.
	alone := slices.ContainsFunc(custom, isTarget) && (deleted || t.Options.Controllers != nil && len(t.Options.Controllers) == 0)
	if len(custom) == 0 || alone || slices.ContainsFunc(custom, tended) {
		return nil
	}
	return &doubt{error: fmt.Errorf("no controller has reconciled %s; see that framework.WithControllers has one for its kind, and that no predicate leaves it out", custom[0])}
}

// customResources are those of the subject's last plan.
func (s *Subject) customResources() (custom []object.Ref) {
	history := s.History()
	if len(history) == 0 {
		return nil
	}
	for _, obj := range history[len(history)-1].Objects {
		if kind, err := s.Trial.Env.KindOf(obj); err == nil && IsCustom(kind) {
			custom = append(custom, object.Ref{Kind: kind, Name: obj.GetName()})
		}
	}
	return custom
}

// liveCustomResources are the trial's objects of the suite's CRDs.
func (t *Trial) liveCustomResources() (custom []object.Ref) {
	var targets []Target
	for _, crd := range t.Env.Setup.CRDs {
		if mapping, err := t.plane.mapper.RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); err == nil {
			targets = append(targets, Target{Ref: object.Ref{Kind: mapping.GroupVersionKind}})
		}
	}
	ctx, cancel := context.WithTimeout(quiet(t.life), lookLimit)
	defer cancel()
	objects, _ := t.Read(ctx, targets...) // the wait itself reports a control plane that does not answer
	for _, obj := range objects {
		if obj.GetNamespace() != "" || obj.GetLabels()[trialname.Label] != "" {
			custom = append(custom, object.RefOf(obj))
		}
	}
	return custom
}
