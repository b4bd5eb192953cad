package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// run is one playing of the subject's life.
type run struct {
	stages []stage
	// failure is why it has ended before the life did, at the step failedAt. refused is the write that it may come from.
	failure  error
	failedAt int
	refused  string
}

// cleanRuns are played with nothing disturbed. All the checks of one Verify share them.
type cleanRuns struct{ known atomic.Pointer[baseline] }

// baseline is what is known from the clean runs so far. It does not change.
type baseline struct {
	// runs has the longest first. That one is "the clean run" of a report.
	runs  []*run
	model *compare.Model
}

func (l *lab) baseline() *baseline {
	if b := l.clean.known.Load(); b != nil {
		return b
	}
	return &baseline{model: &compare.Model{}}
}

// stages are those of the clean run, one for each step of [lab.life].
func (l *lab) stages() []stage {
	if b := l.baseline(); len(b.runs) > 0 {
		return b.runs[0].stages
	}
	return nil
}

// life returns the steps that the operator comes through: the index of each revision, and then the deletion.
func (l *lab) life() (steps []int) {
	for _, st := range l.stages() {
		steps = append(steps, st.step)
	}
	return steps
}

// updates returns the stages of the clean run but for the deletion.
func (l *lab) updates() []stage {
	return slices.DeleteFunc(slices.Clone(l.stages()), func(st stage) bool { return st.step == deletion })
}

// history is the steps that a clean run sets out to take.
func (l *lab) history() (steps []int) {
	for i := range l.revisions {
		steps = append(steps, i)
	}
	if l.revisions == len(l.subject.Inputs().Revisions) {
		steps = append(steps, deletion)
	}
	return steps
}

// leastCleanRuns is how many it takes to see what is generated.
const leastCleanRuns = 2

// learn sees to it that there are so many clean runs, or more if those differ.
func (l *lab) learn(ctx context.Context, count int) error {
	for l.revisions > 0 {
		known := l.baseline().runs
		if len(known) >= count || slices.ContainsFunc(known, func(r *run) bool { return errors.Is(r.failure, context.DeadlineExceeded) }) {
			if !l.findRaces() || count >= plays {
				break
			}
			count = plays // a value that only reads like a word may yet be generated
			continue
		}
		// The first two take turns. They then show a value that follows the clock, and a name that side trials cannot share.
		more := make([]*run, 1)
		if len(known) >= leastCleanRuns {
			more = make([]*run, count-len(known))
		}
		if err := l.playClean(ctx, more); err != nil {
			return fmt.Errorf("with nothing disturbed: %w", err)
		}
		l.clean.known.Store(newBaseline(slices.Concat(known, more)))
	}
	return nil
}

func (l *lab) playClean(ctx context.Context, runs []*run) error {
	errs := make([]error, len(runs))
	l.inParallel(len(runs), "clean runs", func(i int) {
		errs[i] = l.subject.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
			runs[i] = (&attempt{lab: l}).playerIn(f).live(ctx)
			if ctx.Err() != nil || errors.Is(runs[i].failure, errors.ErrUnsupported) {
				return runs[i].failure
			}
			return nil
		})
	})
	return cmp.Or(errs...)
}

type cleanJudge struct {
	property   property
	experiment *experiment
}

// lookAtLaterRuns finds what has gone wrong only in a clean run that a later check has had played.
func (l *lab) lookAtLaterRuns(ctx context.Context) {
	for _, judge := range l.inClean {
		l.current = judge.property
		attempts := l.firstAttempts(context.WithoutCancel(ctx), judge.experiment)
		l.keep(slices.DeleteFunc(l.group(attempts), l.mayBeSlowness))
		if i := slices.IndexFunc(attempts, func(a *attempt) bool { return a.err != nil }); i >= 0 && len(l.errs) == 0 {
			l.fail(judge.property.name, attempts[i].err)
		}
	}
}

// live plays the whole history.
func (p *player) live(ctx context.Context) *run {
	for i, step := range p.history() {
		_, err := p.take(ctx, step, p.likeClean(i))
		if err == nil {
			err = p.noteRefusals(ctx)
		}
		if err != nil {
			return &run{stages: p.stages[:i], failure: fmt.Errorf("in %s: %w", stepName(step), err), failedAt: step, refused: p.lastRefusal()}
		}
	}
	return &run{stages: p.stages}
}

func newBaseline(runs []*run) *baseline {
	slices.SortStableFunc(runs, func(a, b *run) int { return len(b.stages) - len(a.stages) })
	states := make([][]compare.State, len(runs))
	for i, r := range runs {
		for _, st := range r.stages {
			states[i] = append(states[i], st.state)
		}
	}
	return &baseline{runs: runs, model: compare.Learn(states)}
}

// likeClean tells the state that a run which has taken the steps of the life up to an index is expected to have.
// It is nil as long as too little is known for that.
func (l *lab) likeClean(index int) func(stage) bool {
	b := l.baseline()
	if len(b.runs) < leastCleanRuns || index >= len(b.runs[0].stages) {
		return nil
	}
	return func(st stage) bool { return len(l.unexcused(diagnose(b.stateDifferences(index, st), nil, nil))) == 0 }
}
