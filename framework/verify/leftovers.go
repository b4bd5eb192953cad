package verify

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// LeavesNothing deletes the subject, and checks that all that the reconciler created goes too,
// in whatever namespace. Name what is meant to outlive its owner with [Ignoring].
func LeavesNothing(opts ...Option) framework.Check { return tidiness.check(opts) }

var tidiness = property{name: "LeavesNothing", onSubject: true, plan: func(_ context.Context, l *lab) ([]experiment, error) {
	const id = "leavesnothing"
	switch {
	case !l.together:
		return []experiment{{id: id, play: func(ctx context.Context, a *attempt) error {
			return a.at(ctx, l.revisions-1, true, func(p *player) error { return p.depart(ctx) })
		}}}, nil
	case !slices.Contains(l.life(), deletion):
		return nil, errNoEnd
	case !l.wrote(slices.DeleteFunc(changesIn(l.stages()), func(c change) bool { return !c.Created() })):
		return nil, errNoneMade
	}
	return []experiment{cleanLife(id, "", func(a *attempt, p *player, r *run) { a.lookAtLeftovers(p, r.stages) })}, nil
}}

func (p *player) depart(ctx context.Context) (err error) {
	if p.played().Deleted() {
		p.step = deletion
		_, err = p.observe(ctx, nil)
	} else {
		_, err = p.take(ctx, deletion, nil)
	}
	if err != nil {
		return err
	}
	if !p.wrote(changesBy(createdFor(p.played()), nil, p.last().state.Text)) {
		return errNoneMade
	}
	p.lookAtLeftovers(p, p.stages)
	return nil
}

func (a *attempt) lookAtLeftovers(p *player, stages []stage) {
	if len(stages) == 0 {
		return
	}
	last := stages[len(stages)-1]
	a.lookAt(p, last, scene{what: "the subject", summary: "is gone, but not all that the reconciler made"}, func() []symptom {
		return diagnose(a.renamed(last.left), changesIn(stages), nil)
	})
}

// renamed takes out of the names of objects what the operator generates.
func (l *lab) renamed(found []compare.Difference) []compare.Difference {
	found = slices.Clone(found)
	for i, d := range found {
		found[i].Name = l.baseline().model.Name(d.Kind, d.Name)
	}
	return found
}

// leftovers says of each object that the reconciler made for a subject which is gone why it is still there.
func leftovers(s checks.Subject, state compare.State) (found []compare.Difference) {
	created := map[types.UID]bool{}
	for _, w := range createdFor(s) {
		created[w.Object.GetUID()] = true
	}
	for _, item := range state.Items {
		why := "it has no owner, and no finalizer deleted it"
		switch owners := item.Live.GetOwnerReferences(); {
		case item.Kind == "Pod" && item.Origin == compare.Kubernetes && len(owners) == 0:
			why = "its owner was deleted without it, as a Job is unless the request has a propagation policy"
		case !created[item.UID]:
			continue
		case item.Live.GetDeletionTimestamp() != nil:
			why = "it " + garbage.Lingering(item.Live)
		case len(owners) > 0 && !s.Cluster().CanCollect(item.Live):
			why = "it is cluster-scoped, so its namespaced owner " + owners[0].Name + " cannot take it along"
		case len(owners) > 0:
			why = "its owner, " + owners[0].Kind + " " + owners[0].Name + ", is still there"
		}
		found = append(found, compare.About(item, "", compare.Extra, why))
	}
	return found
}

// createdFor returns the writes by which the reconciler created something on the subject's account.
// What it created for a fixture, for another subject, or in turn for such an object, rightly stays.
func createdFor(s checks.Subject) (creates []traffic.Write) {
	in := s.Inputs()
	own, strangers := namesOf(slices.Concat(in.Revisions...)), namesOf(given(s))
	for _, w := range s.Operator().Writes() {
		switch {
		case !w.Created() || w.Object == nil:
		case strangers.Has(w.For) && !own.Has(w.For):
			strangers.Insert(w.Name)
		default:
			own.Insert(w.Name)
			creates = append(creates, w)
		}
	}
	return creates
}
