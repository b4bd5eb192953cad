package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/internal/plural"
)

const (
	// plays is how often a run that shows a flaw is played in all, for its rate.
	plays = 5
	// A run that waits until its time is up is played slowPlays times, and after mostSlow of those a check gives up.
	slowPlays, mostSlow = 2, 4
	progressEvery       = 10 * time.Second
)

// conduct plays experiments and notes their findings. Its error says what has kept it from telling.
func (l *lab) conduct(ctx context.Context, all []experiment) error {
	experiments, err := l.narrow(all)
	if err != nil {
		return err
	}
	var attempts []*attempt
	for i, e := range experiments {
		if e.inClean != nil {
			l.inClean = append(l.inClean, cleanJudge{l.current, &experiments[i]})
		}
		attempts = append(attempts, l.firstAttempts(ctx, &experiments[i])...)
	}
	l.playAll(ctx, attempts, "runs")
	attempts = l.reconsider(ctx, attempts, plays)
	more := l.repeats(attempts)
	l.playAll(ctx, more, "runs for the rate of its findings")
	// What a disturbance brings out only at times may be a rare race.
	if slices.ContainsFunc(l.group(slices.Concat(attempts, more)), (*finding).isDoubtful) {
		attempts = l.reconsider(ctx, attempts, mostCleanRuns)
		for _, a := range more {
			a.judgeAgain()
		}
	}
	l.keep(slices.DeleteFunc(l.group(slices.Concat(attempts, more)), l.mayBeSlowness))
	return l.shortfall(ctx, attempts, len(experiments) == len(all))
}

// mayBeSlowness reports whether a finding is only that one play of a run has taken too long.
// Another has then come through, or else the check cannot tell.
func (l *lab) mayBeSlowness(f *finding) bool {
	if f.symptoms[0].cause != outOfTime || !f.isNew() || f.seen == f.plays && f.plays > 1 {
		return false
	}
	if f.seen == f.plays || f.attempt.experiment.inClean != nil || f.attempt.focus == nil && !l.together && l.current.onSubject {
		f.attempt.err = f.sighting.err
	} else {
		l.logf("%s: the run %s ran out of time once, and came through when it was played again", f.check, f.attempt.experiment.id)
	}
	return true
}

func (l *lab) firstAttempts(ctx context.Context, e *experiment) (attempts []*attempt) {
	if e.inClean == nil {
		return []*attempt{{lab: l, experiment: e}}
	}
	for _, r := range l.baseline().runs {
		a := &attempt{lab: l, experiment: e, ended: true}
		if e.inClean(a, r); e.family == convergence.family() {
			a.step = r.failedAt
			a.err = a.blame(ctx, r.failure, r.refused)
		}
		attempts = append(attempts, a)
	}
	return attempts
}

var errTooSlow = errors.New("too many runs have waited until their time was up")

// playAll plays the attempts that have not ended, several at a time.
func (l *lab) playAll(ctx context.Context, attempts []*attempt, what string) {
	attempts = slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.ended })
	if ctx.Err() != nil {
		return
	}
	var slow atomic.Int32
	l.inParallel(len(attempts), what, func(i int) {
		if ctx.Err() != nil || slow.Load() >= mostSlow {
			return
		}
		a := attempts[i]
		a.err = a.experiment.play(ctx, a)
		if a.ended = a.err == nil || ctx.Err() == nil; a.timedOut() && !l.allKnown(a.sightings[len(a.sightings)-1]) {
			slow.Add(1)
		}
	})
}

// inParallel plays so many runs, and tells of their progress.
func (l *lab) inParallel(count int, what string, play func(int)) {
	if count > 1 {
		l.logf("%s: %d %s", l.current.name, count, what)
	}
	var done atomic.Int32
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		workqueue.ParallelizeUntil(context.Background(), l.subject.Test().Parallel(), count, func(i int) {
			play(i)
			done.Add(1)
		})
	}()
	for tick := time.Tick(progressEvery); ; {
		select {
		case <-finished:
			return
		case <-tick:
			if count == 1 {
				l.logf("%s: a run is still under way", l.current.name)
			} else {
				l.logf("%s: %d of %d %s are done", l.current.name, done.Load(), count, what)
			}
		}
	}
}

// reconsider is for attempts that have seen a difference, which the clean runs so far are too few to be sure of. It plays more of
// those, and judges again. An attempt that has stopped at what turns out to be generated, or a race, is played anew.
func (l *lab) reconsider(ctx context.Context, attempts []*attempt, cleanRuns int) []*attempt {
	differs := func(a *attempt) bool {
		return slices.ContainsFunc(a.sightings, func(s sighting) bool { return s.judge != nil && !l.allKnown(s) })
	}
	if len(l.life()) == 0 || len(l.baseline().runs) >= cleanRuns || !slices.ContainsFunc(attempts, differs) {
		return attempts
	}
	if l.learn(ctx, cleanRuns) != nil {
		return attempts // they stand as they were judged
	}
	var kept []*attempt
	for _, a := range attempts {
		before := len(a.sightings)
		switch a.judgeAgain(); {
		case a.experiment.inClean != nil:
			if !slices.ContainsFunc(kept, func(other *attempt) bool { return other.experiment == a.experiment }) {
				kept = append(kept, l.firstAttempts(ctx, a.experiment)...)
			}
		case before > 0 && len(a.sightings) == 0 && !a.whole:
			kept = append(kept, &attempt{lab: l, experiment: a.experiment})
		default:
			kept = append(kept, a)
		}
	}
	l.playAll(ctx, kept, "runs again")
	return kept
}

func (a *attempt) judgeAgain() {
	for i, s := range a.sightings {
		if s.judge != nil {
			a.sightings[i].symptoms = s.judge()
		}
	}
	a.sightings = slices.DeleteFunc(a.sightings, func(s sighting) bool { return len(s.symptoms) == 0 })
}

// repeats returns the attempts that give each new finding its rate.
func (l *lab) repeats(attempts []*attempt) (more []*attempt) {
	focus, wanted := map[*experiment][]symptom{}, map[*experiment]int{}
	findings := l.group(attempts)
	for i, f := range findings {
		shown := !slices.ContainsFunc(slices.Concat(l.findings, findings[:i]), f.sharesCause)
		if e := f.attempt.experiment; f.isNew() && f.family != races && (shown || f.symptoms[0].cause == outOfTime) {
			focus[e], wanted[e] = append(focus[e], f.symptoms[0]), plays
			if f.attempt.timedOut() {
				wanted[e] = slowPlays
			}
			if f.symptoms[0].cause == outOfTime {
				focus[e] = []symptom{} // the run has to be played whole
			}
		}
	}
	for _, a := range attempts {
		wanted[a.experiment]--
	}
	for _, a := range attempts {
		for ; wanted[a.experiment] > 0; wanted[a.experiment]-- {
			more = append(more, &attempt{lab: l, experiment: a.experiment, focus: focus[a.experiment]})
		}
	}
	return more
}

// shortfall says what the first attempts have left open.
func (l *lab) shortfall(ctx context.Context, attempts []*attempt, whole bool) error {
	var errs []error
	var unplayed []string
	void := 0
	for _, a := range attempts {
		switch {
		case !a.ended:
			unplayed = append(unplayed, strings.ReplaceAll(a.experiment.id, ":", " ")) // "Secret:name" would be taken for a secret
		case a.err != nil:
			errs = append(errs, a.err)
		case a.pending && len(a.sightings) == 0:
			void++
		}
	}
	var err error
	switch {
	case len(unplayed) > 0:
		err = fmt.Errorf("%w, so %d of %s did not end: %s", cmp.Or(context.Cause(ctx), errTooSlow), len(unplayed), plural.Of(len(attempts), "run"), strings.Join(report.First(5, unplayed), ", "))
		if cut := slices.IndexFunc(attempts, func(a *attempt) bool { return !a.ended && a.err != nil }); len(attempts) == 1 && cut == 0 {
			err = attempts[cut].err // which says where it stood
		}
	case void == len(attempts) && (whole || l.replay() != ""):
		err = errors.New("no write of the clean run came again, so nothing was disturbed")
	case void > 0:
		l.logf("%s: %d of %d runs were not disturbed: their write depends on timing, and did not come again", l.current.name, void, len(attempts))
	}
	if first := cmp.Or(errs...); err == nil || first == nil {
		return cmp.Or(err, first)
	}
	return errors.Join(errs[0], err)
}
