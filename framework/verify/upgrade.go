package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// UpgradeSafe lets an older operator make the subject's objects in a side trial, and then runs the trial's own on them, through the
// rest of the subject's life. It finds pods that restart, data that is lost, writes that the API server refuses, and whatever
// differs from a clean run of the trial's own. The older one is chosen by [framework.OnlyControllers], process.Older or process.WithEnv.
func UpgradeSafe(older framework.Option, opts ...Option) framework.Check {
	return upgradesFrom(older).check(opts)
}

// UpgradingFrom adds [UpgradeSafe] to the checks of [All].
func UpgradingFrom(older framework.Option) Option { return func(o *options) { o.older = older } }

func upgradesFrom(older framework.Option) property {
	p := upgrades
	p.plan = func(_ context.Context, l *lab) (experiments []experiment, _ error) {
		subject, err := l.subject.Older(checks.OptionOf(older))
		if err != nil {
			return nil, err
		}
		// The first config has the most updates still to come, and the last may have other objects.
		for _, revision := range slices.Compact([]int{0, len(l.updates()) - 1}) {
			experiments = append(experiments, experiment{id: "upgradesafe:" + stepID(revision), rank: revision, play: func(ctx context.Context, a *attempt) error {
				return a.forkOf(ctx, subject, traffic.Sabotage{}, func(p *player) error { return p.upgradeAfter(ctx, revision) })
			}})
		}
		return experiments, nil
	}
	return p
}

var upgrades = property{name: "UpgradeSafe"}

func (p *player) upgradeAfter(ctx context.Context, revision int) error {
	if err := p.takeUpTo(ctx, revision); err != nil {
		// Only the text is kept, or it would be taken for a flaw of the trial's own operator.
		return errors.New("the older operator does not come through " + stepName(p.step) + ": " + err.Error())
	}
	before, upgrade := p.last(), "the upgrade after "+stepName(revision)
	if !slices.ContainsFunc(p.stages, func(st stage) bool { return len(st.changes) > 0 }) {
		return errors.New("the older operator has written nothing, so there is nothing to upgrade")
	}
	err := p.fork.Upgrade(ctx)
	var after stage
	if err == nil {
		after, err = p.observe(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", upgrade, err)
	}
	p.look(p.played(), scene{what: upgrade, summary: "disrupts what the older operator has left running"}, func() []symptom { return p.upsets(before, after) })
	for i, step := range p.life()[revision:] {
		index, what := revision+i, upgrade
		if i > 0 {
			what = stepName(step) + ", which follows " + upgrade + ","
			if _, err := p.take(ctx, step, p.likeClean(index)); err != nil {
				return fmt.Errorf("in %s %w", what, err)
			}
		}
		stages := slices.Clone(p.stages)
		if p.look(p.played(), scene{what, "ends differently from a clean run of the new operator", pathHint}, func() []symptom {
			b, got := *p.baseline(), stages[len(stages)-1].state
			b.model = b.model.OfAnyLength()
			return diagnose(append(p.withOldDefaults(b.acrossPaths(p.lab.stages()[index].state, got)), b.model.Copies(index, got)...), changesIn(stages), nil)
		}) {
			break
		}
	}
	return nil
}

// upsets is [lab.disruptions] for an upgrade, which may well have changed what the pods use.
func (l *lab) upsets(before, after stage) []symptom {
	symptoms := l.disruptions(before, after, nil)
	for i, s := range symptoms {
		if m := &symptoms[i].Mismatch; diff.Under(s.Field, "spec.template") && s.Origin != compare.Kubernetes {
			m.Note = "was " + m.Want + ", became " + m.Got + ", so the pods restart"
		}
	}
	return symptoms
}

// withOldDefaults excuses the spec of a subject, which keeps the defaults of the webhook that has admitted it. If one of those
// has another value, so may any field that the operator writes. A default that the subject only lacks excuses nothing more.
func (l *lab) withOldDefaults(found []compare.Difference) []compare.Difference {
	inSpec := func(d compare.Difference) bool { return d.Origin == compare.Test && diff.Under(d.Field, "spec") }
	otherValue := slices.ContainsFunc(found, func(d compare.Difference) bool {
		return inSpec(d) && d.Nature != compare.Missing && len(l.unexcused([]symptom{{Difference: d}})) > 0
	})
	return slices.DeleteFunc(found, func(d compare.Difference) bool {
		return inSpec(d) || otherValue && d.Field != "" && !diff.Under(d.Field, "metadata.finalizers")
	})
}
