package verify

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// idleRounds is set by Go's maps: one of two keys comes in its other order only one time in eight,
// so it takes this many reconciles to miss it less than once in ten thousand.
const idleRounds = 72

// For a process, each round may take a restart and two quiet periods. The rounds beyond leastRounds then get only so long.
const (
	leastRounds = 8
	slowRounds  = 20 * time.Second
)

// Idempotent checks that reconciling again changes nothing, and names each field that flips. It reconciles
// many times and across a tick of the clock, to catch an order that comes from a map and a time stamp.
// A write that the API server finds to change nothing is allowed.
func Idempotent(opts ...Option) framework.Check { return idempotence.check(opts) }

var idempotence = property{name: "Idempotent", onSubject: true, plan: func(_ context.Context, l *lab) (experiments []experiment, _ error) {
	steps := []int{l.revisions - 1}
	switch {
	case l.together:
		steps = slices.DeleteFunc(l.life(), func(step int) bool { return step == deletion })
	case l.subject.Deleted():
		return nil, errDeleted
	case !l.wrote(changesBy(writesFor(l.subject), nil, compare.Text)):
		return nil, errNoWrites
	}
	for _, step := range steps {
		experiments = append(experiments, experiment{id: fmt.Sprintf("idempotent:%d", step), rank: step, play: func(ctx context.Context, a *attempt) error {
			return a.at(ctx, step, !l.together, func(p *player) error { return p.idle(ctx) })
		}})
	}
	return experiments, nil
}}

func (p *player) idle(ctx context.Context) error {
	if err := p.standStill(ctx); err != nil {
		return err
	}
	s := p.played()
	tick := time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	for round, began := 1, time.Now(); round <= idleRounds; round++ {
		if round > leastRounds && round < idleRounds && time.Since(began) > slowRounds && s.Operator().IsProcess() {
			p.logf("Idempotent: after %s it ends with %d of %d reconciles, since each takes so long", stepName(p.step), round, idleRounds)
			round = idleRounds
		}
		if round == idleRounds {
			<-tick // Kubernetes keeps times in whole seconds
		}
		err := s.Operator().Reconcile(ctx)
		if err == nil && round == idleRounds && s.Operator().Infers() {
			err = s.Operator().Confirm(ctx)
		}
		if err != nil {
			return err
		}
		if len(p.focus) > 0 && allAmong(p.focus, p.flips()) {
			break
		}
	}
	flips := p.flips()
	p.whole = true
	p.look(s, scene{what: "one more reconcile", summary: "changed something"}, func() []symptom { return flips })
	return s.Operator().Doubt()
}

// standStill makes sure that the player has a stage to start from.
func (p *player) standStill(ctx context.Context) (err error) {
	if len(p.stages) == 0 || p.played().Operator().Infers() {
		_, err = p.observe(ctx, nil)
	}
	return err
}

// flips lists what the writes since the last stage have done. It looks at each write, so a field that flips and flips back counts.
func (p *player) flips() []symptom {
	changes := changesBy(writesFor(p.played())[p.writes:], p.last().objects(), p.last().state.Text)
	var found []compare.Difference
	for i, c := range changes {
		if c.Object != nil {
			changes[i].name = compare.Timeless(compare.Name(c.Object))
		}
		item := compare.Item{Kind: c.Kind.Kind, Name: p.baseline().model.Name(c.Kind.Kind, changes[i].name)}
		switch {
		case c.Created():
			found = append(found, compare.About(item, "", compare.Extra, "it was created"))
		case c.Verb == "delete":
			found = append(found, compare.About(item, "", compare.Missing, "it was deleted"))
		}
		for _, d := range c.fields {
			d.Name, d.Mismatch.Note = item.Name, "was "+d.Mismatch.Want+", became "+d.Mismatch.Got
			found = append(found, d)
		}
	}
	var flips []symptom
	movesPods := slices.ContainsFunc(found, func(d compare.Difference) bool {
		return isWorkload(d.Kind) && diff.Under(d.Field, "spec") || d.Kind == "Pod"
	})
	for _, s := range diagnose(found, changes, nil) {
		s.follows = s.follows && (movesPods || !diff.Under(s.Field, "status")) || slices.ContainsFunc(writesFor(p.played()), func(w traffic.Write) bool {
			return w.Object != nil && s.Mismatch.Got == strconv.Quote(w.Object.GetResourceVersion())
		})
		if !slices.ContainsFunc(flips, s.same) {
			flips = append(flips, s)
		}
	}
	return causesFirst(flips)
}
