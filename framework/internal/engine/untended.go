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

// untended finds a subject with custom resources of which no controller has reconciled any. If nothing at all has been
// reconciled, those that came by another way count too. On a real cluster, an operator that is deployed there may be the one to act.
func (ds *doubts) untended(target Target) *doubt {
	if ds.Env.Has(backend.Containers) {
		return nil
	}
	for _, s := range ds.subjects.all() {
		if d := ds.untendedAmong(s.customResources(), target, s.Deleted()); d != nil {
			return d
		}
	}
	if len(ds.inspector().Tended()) > 0 {
		return nil
	}
	return ds.untendedAmong(ds.liveCustomResources(), target, false)
}

func (ds *doubts) untendedAmong(custom []object.Ref, target Target, deleted bool) *doubt {
	isTarget := func(ref object.Ref) bool {
		return ref.Kind.GroupKind() == target.Kind.GroupKind() && ref.Name == target.Name
	}
	tended := func(ref object.Ref) bool { return ds.inspector().Tended().Has(ref.Kind.GroupKind()) }
	// A test of the resource alone, of its deletion or of its defaults, needs no controller.
	alone := slices.ContainsFunc(custom, isTarget) && (deleted || ds.Options.Controllers != nil && len(ds.Options.Controllers) == 0)
	if len(custom) == 0 || alone || slices.ContainsFunc(custom, tended) {
		return nil
	}
	has := "framework.WithControllers has"
	if ds.runsProgram() {
		has = "the operator runs"
	}
	return &doubt{error: fmt.Errorf("no controller has reconciled %s; see that %s one for its kind, and that no predicate leaves it out", custom[0], has)}
}

// customResources are those of the subject's last revision.
func (s *subject) customResources() (custom []object.Ref) {
	last, _ := s.latest()
	for _, obj := range last.adopted {
		if kinds.IsCustom(obj.GroupVersionKind()) {
			custom = append(custom, object.RefOf(obj))
		}
	}
	return custom
}

// liveCustomResources are the trial's objects of the suite's CRDs.
func (ds *doubts) liveCustomResources() (custom []object.Ref) {
	var targets []Target
	for _, crd := range ds.Env.Setup.CRDs {
		if mapping, err := ds.api.mapper.RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); err == nil {
			targets = append(targets, Target{Ref: object.Ref{Kind: mapping.GroupVersionKind}})
		}
	}
	ctx, cancel := context.WithTimeout(quiet(ds.life), lookLimit)
	defer cancel()
	objects, _ := ds.objects.Read(ctx, targets...) // the wait itself reports a control plane that does not answer
	for _, obj := range objects {
		if obj.GetNamespace() != "" || obj.GetLabels()[trialname.Label] != "" {
			custom = append(custom, object.RefOf(obj))
		}
	}
	return custom
}
