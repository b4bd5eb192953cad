package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// MissedEventSafe lets steps of the subject's life pass unseen, while the operator is down or its watches are cut off. It then
// sees only what has come of them, and must end as in the clean run. The steps are an update, two in a row, one and its undoing,
// the deletion, and the deletion with another subject of the same name after it.
func MissedEventSafe(opts ...Option) framework.Check { return gaps.check(opts) }

var gaps = property{name: "MissedEventSafe", plan: func(_ context.Context, l *lab) (experiments []experiment, _ error) {
	for rank, g := range l.gaps() {
		experiments = append(experiments, experiment{id: g.id(), when: g.String(), rank: rank, play: func(ctx context.Context, a *attempt) error {
			a.pending = true
			return a.fork(ctx, traffic.Sabotage{}, func(p *player) error { return g.play(ctx, p) })
		}})
	}
	if len(experiments) == 0 {
		return nil, errNoEnd
	}
	return experiments, nil
}}

// gap is some steps that the operator does not see.
type gap struct {
	// seen are the revisions before it. One that follows the deletion in unseen makes the subject again.
	seen, unseen []int
	// down says that the operator starts afresh after the gap. Otherwise it keeps its memory, and gets one event for each object.
	down bool
}

// gaps leaves out those that an operator cannot tell from a restart, from a plain step, or from another gap.
func (l *lab) gaps() (all []gap) {
	life, last := l.life(), len(l.updates())-1
	for i := 1; i <= last; i++ {
		all = append(all, gap{seen: life[:i], unseen: []int{i}, down: true}, gap{seen: life[:i-1], unseen: []int{i - 1, i}})
		if l.oneWay(i-1, i) == "" {
			all = append(all, gap{seen: life[:i], unseen: []int{i, i - 1}})
		}
	}
	if !slices.Contains(life, deletion) {
		return all
	}
	all = append(all, gap{seen: life[:last+1], unseen: []int{deletion}, down: true})
	if last > 0 {
		all = append(all, gap{seen: life[:last], unseen: []int{last, deletion}, down: true})
	}
	// A finalizer keeps the subject until the operator has seen its deletion.
	if slices.ContainsFunc(l.stages()[last].state.Items, isHeld) {
		return all
	}
	// The two subjects of one name have the same generation, and if they can, different specs.
	predecessor := last
	if l.oneWay(0, last) != "" {
		predecessor = 0
	}
	return append(all, gap{seen: life[:last+1], unseen: []int{deletion}}, gap{seen: []int{predecessor}, unseen: []int{deletion, 0}})
}

func isHeld(item compare.Item) bool {
	return item.Origin == compare.Test && len(item.Live.GetFinalizers()) > 0
}

func (g gap) id() string {
	words := []string{"missedeventsafe", "cut"}
	if g.down {
		words[1] = "down"
	}
	for _, step := range g.unseen {
		words = append(words, stepID(step))
	}
	return strings.Join(words, ":")
}

func (g gap) String() string {
	steps := stepName(g.unseen[0])
	switch end := g.end(); {
	case len(g.unseen) == 1:
	case g.unseen[0] == deletion:
		steps += " and the creation of another subject of that name"
	case end != deletion && end < g.unseen[0]:
		steps += " and its undoing"
	default:
		steps += " and " + stepName(end)
	}
	if g.down {
		return "the reconciler is down during " + steps
	}
	return "the reconciler's watches are cut off during " + steps
}

func (g gap) end() int { return g.unseen[len(g.unseen)-1] }

func (g gap) play(ctx context.Context, p *player) error {
	finish, still, err := g.pass(ctx, p)
	if refusedByAdmission(err) {
		p.pending = false
		p.logf("MissedEventSafe leaves out %s: the API server refuses the config", g.id())
		return nil
	} else if err != nil {
		return err
	}
	p.pending = false
	if err := g.close(ctx, p, still); err != nil {
		return err
	}
	if err := finish(ctx); err != nil {
		return err
	}
	stages := slices.Clone(p.stages)
	after, err := p.observe(ctx, func(st stage) bool { return len(p.unexcused(g.judge(p.lab, stages, st))) == 0 })
	if err != nil {
		return err
	}
	p.look(p.played(), scene{what: "catching up", summary: "ends differently from the clean run"}, func() []symptom { return g.judge(p.lab, stages, after) })
	return nil
}

// pass takes the steps. It returns the wait for the end of a deletion, and the moment at which the operator's caches stand.
// The operator runs even when it counts as down, since its webhooks may be needed.
func (g gap) pass(ctx context.Context, p *player) (finish func(context.Context) error, still *traffic.Moment, err error) {
	for _, step := range g.seen {
		if _, err := p.take(ctx, step, p.likeClean(step)); err != nil {
			return nil, nil, err
		}
	}
	if still, err = p.fork.Freeze(ctx); err != nil {
		return nil, nil, err
	}
	nothing := func(context.Context) error { return nil }
	finish = nothing
	for i, step := range g.unseen {
		switch p.step = step; {
		case step == deletion:
			// The garbage collector has its time. What it has yet to collect would tell the operator, or be found by a successor.
			if finish, err = p.fork.BeginDelete(ctx); err == nil {
				err = p.awaitCollection(ctx)
			}
		case i > 0 && g.unseen[i-1] == deletion:
			if err, finish = finish(ctx), nothing; err == nil {
				err = p.fork.Recreate(ctx, step)
			}
		default:
			err = p.fork.Play(ctx, step)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("in %s: %w", stepName(step), err)
		}
	}
	return finish, still, nil
}

// close lets the operator see the present. It learns of the subject's deletion first, or it would
// make what Kubernetes has collected again and again, for as long as its informers take to list.
func (g gap) close(ctx context.Context, p *player, still *traffic.Moment) error {
	if g.down {
		return p.fork.RestartOn(ctx, traffic.View{})
	}
	if slices.Contains(g.unseen, deletion) {
		view := p.viewOf(nil, still)
		view.Relist = true
		if err := p.fork.Show(ctx, view); err != nil {
			return err
		}
	}
	return p.fork.Show(ctx, traffic.View{})
}
