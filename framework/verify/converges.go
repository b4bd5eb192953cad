package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// Converges checks that the trial comes to rest, that a controller has reconciled the subject, that the reconciler does
// not keep failing, and that it does not keep sending a write that is refused. Every other check begins with this.
// Under [All] it also looks at each step of the clean runs, and reports it as a race if those end differently.
func Converges(opts ...Option) framework.Check { return convergence.check(opts) }

var convergence = property{name: "Converges", onSubject: true}

// beginWith does what comes before the first check: the subject has to converge, and most checks need the clean runs.
func (l *lab) beginWith(ctx context.Context, first property) error {
	family, last := convergence.family(), l.revisions-1
	err := l.conduct(ctx, []experiment{{id: family, family: family, play: func(ctx context.Context, a *attempt) error {
		return a.at(ctx, last, true, func(p *player) error {
			_, err := p.observe(ctx, nil)
			if err == nil {
				err = p.noteRefusals(ctx)
			}
			if err == nil {
				a.lookAtRefusals(p, p.stages[len(p.stages)-1:])
			}
			return err
		})
	}}})
	if err != nil || first.name == convergence.name && !l.together {
		return err
	}
	if slices.ContainsFunc(l.findings, func(f *finding) bool { return f.sighting.err != nil }) {
		if l.revisions--; !l.together || l.revisions == 0 {
			return l.cannotStart()
		}
	}
	if first.onSubject && !l.together {
		return nil
	}
	if len(l.baseline().runs) == 0 {
		l.logf("%s: %d clean runs", l.current.name, leastCleanRuns)
	}
	count := leastCleanRuns
	if l.replay() == family+":life" { // which may be that of a rare race
		count = mostCleanRuns
	}
	if err := l.learn(ctx, count); err != nil {
		return err
	}
	if err := l.conduct(ctx, []experiment{cleanLife(family+":life", family, func(a *attempt, p *player, r *run) { a.lookAtRefusals(p, r.stages) })}); err != nil {
		return err
	}
	if life := l.life(); len(life) > 0 && !slices.Contains(life, deletion) {
		l.logf("the checks go only as far as %s, since the operator does not come through the next step", stepName(life[len(life)-1]))
	}
	if len(l.life()) > 0 && !l.wrote(changesIn(l.stages())) {
		return errNoWrites
	}
	return nil
}

// cannotStart is for a subject that does not converge. Under All, each of the other checks says so for itself.
func (l *lab) cannotStart() error {
	switch {
	case l.together:
		return nil
	case slices.ContainsFunc(l.findings, (*finding).isNew):
		return errNoStart
	}
	return errors.New("the operator does not converge, so there is nothing to check")
}

// cleanLife is an experiment that only looks at a clean run. judge has no player for one that is over.
func cleanLife(id, family string, judge func(*attempt, *player, *run)) experiment {
	return experiment{
		id: id, family: family,
		inClean: func(a *attempt, r *run) { judge(a, nil, r) },
		play: func(ctx context.Context, a *attempt) error {
			return a.fork(ctx, traffic.Sabotage{}, func(p *player) error {
				r := p.live(ctx)
				if judge(a, p, r); family == convergence.family() || ctx.Err() != nil {
					return r.failure
				}
				return nil // Converges tells of it
			})
		},
	}
}

// lookAt is look for a stage of a run, whose player may be nil.
func (a *attempt) lookAt(p *player, st stage, seen scene, judge func() []symptom) bool {
	if a.step = st.step; p == nil {
		return a.look(nil, seen, judge)
	}
	return a.look(p.played(), seen, judge)
}

func (a *attempt) lookAtRefusals(p *player, stages []stage) {
	for _, st := range stages {
		seen := scene{"after " + stepName(st.step) + ", the reconciler", "keeps sending a write that the API server refuses, and returns no error", ""}
		a.lookAt(p, st, seen, func() (found []symptom) {
			for _, d := range st.refused {
				found = append(found, symptom{Difference: d, write: d.Field[1:len(d.Field)-1] + " " + d.Label()})
			}
			return found
		})
	}
}

// noteRefusals adds to the last stage the writes that have been refused, and that one more reconcile sends again.
func (p *player) noteRefusals(ctx context.Context) error {
	operator := p.played().Operator()
	before := operator.Refusals()
	if len(before) == 0 {
		return nil
	}
	count := len(operator.Writes())
	if err := operator.Reconcile(ctx); err != nil {
		return err
	}
	st := &p.stages[len(p.stages)-1]
	for _, w := range operator.Refusals() {
		same := func(other traffic.Write) bool { return other.Ref == w.Ref && other.Code == w.Code }
		if slices.ContainsFunc(before, same) && slices.ContainsFunc(operator.Writes()[count:], same) {
			item := compare.Item{Kind: w.Kind.Kind, Name: st.state.Text(w.Name)}
			st.refused = append(st.refused, compare.About(item, fmt.Sprintf("(%s)", w.Verb), compare.Value, w.Message))
		}
	}
	return nil
}
