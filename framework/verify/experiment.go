package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// experiment is one run of a check, which can be played any number of times.
type experiment struct {
	// id names it in every run of the test, for SEATRIAL_REPLAY.
	id string
	// topic, if set, is shared by the experiments in which the same error is the same flaw.
	topic string
	// family is that of its findings, if not the check's own.
	family string
	// when says what is done to the operator, as in "the reply is lost to write 2 of 9". If it is set,
	// that is the cause of all that goes wrong in a run, which is then one finding.
	when string
	// write is the one that is disturbed, if there is one.
	write string
	// rank orders the experiments that show the same flaw. The report tells of the lowest.
	rank int
	// play returns an error if the run could not go on.
	play func(context.Context, *attempt) error
	// inClean, if set, judges a clean run. The shared ones then stand in for the first attempts.
	inClean func(*attempt, *run)
}

// attempt is one playing of an experiment.
type attempt struct {
	*lab
	experiment *experiment
	// focus holds what earlier attempts have found, if this one is for the rate of that.
	focus []symptom
	// step is that of the subject's life which is being played.
	step int
	// pending is true until the experiment's disturbance has happened. Whatever goes wrong before that is not its fault.
	// An attempt that ends so has shown nothing.
	pending bool
	// whole is true if it does not stop at what it finds, and so has nothing more to show once that is excused.
	whole bool

	sightings []sighting
	err       error // which has kept the attempt from telling
	ended     bool  // and not cut short
}

// scene says what has been compared, as the first line of a report: `the creation` `ends differently from the clean run`.
type scene struct{ what, summary, hint string }

// sighting is what was amiss at one moment of an attempt.
type sighting struct {
	scene
	step     int
	family   string
	symptoms []symptom
	// judge finds the symptoms again, after more has been learnt. It is nil for an error.
	judge    func() []symptom
	sections []report.Section
	// err is the report of a run that could not go on.
	err error
}

// fork plays in a side trial. That is saved as failed if it is the first to show a flaw.
func (a *attempt) fork(ctx context.Context, sabotage traffic.Sabotage, do func(*player) error) error {
	return a.forkOf(ctx, a.subject, sabotage, do)
}

func (a *attempt) forkOf(ctx context.Context, s checks.Subject, sabotage traffic.Sabotage, do func(*player) error) error {
	var evidence error
	err := s.Fork(ctx, sabotage, func(f checks.Fork) error {
		if err := a.playerIn(f).run(ctx, do); err != nil {
			return err
		}
		evidence = a.evidence()
		return evidence
	})
	if evidence != nil {
		return errors.Join(slices.DeleteFunc(joined(err), func(part error) bool { return errors.Is(part, evidence) })...)
	}
	return err
}

// at calls do with a subject that has come to a revision: the test's own if it may be used, or one in a side trial.
func (a *attempt) at(ctx context.Context, revision int, own bool, do func(*player) error) error {
	if a.step = revision; own && a.focus == nil {
		a.onSubject.Lock()
		defer a.onSubject.Unlock()
		return a.ownPlayer().run(ctx, do)
	}
	return a.fork(ctx, traffic.Sabotage{}, func(p *player) error {
		for step := range revision + 1 {
			if _, err := p.take(ctx, step, a.likeClean(step)); err != nil {
				return err
			}
		}
		return do(p)
	})
}

// look notes the symptoms that judge finds, and reports whether there are any. The subject gives the circumstances, and is nil for a trial that is over.
func (a *attempt) look(s checks.Subject, seen scene, judge func() []symptom) bool {
	sighted := sighting{scene: seen, step: a.step, family: a.family(), judge: func() []symptom { return a.unexcused(judge()) }}
	if a.pending {
		sighted.family, sighted.scene = races, raceScene(a.step)
	}
	if sighted.symptoms = sighted.judge(); len(sighted.symptoms) == 0 {
		return false
	}
	if s != nil {
		failure := &report.Failure{}
		_ = s.Test().Explain(failure) // which adds to it
		sighted.sections = failure.Sections
	}
	a.sightings = append(a.sightings, sighted)
	return true
}

func mismatches(symptoms []symptom) (list []diff.Mismatch) {
	for _, s := range symptoms {
		list = append(list, s.Mismatch)
	}
	return list
}

func (a *attempt) family() string {
	if a.experiment.family != "" {
		return a.experiment.family
	}
	return a.current.family()
}

// outOfTime is the cause of a wait that runs out of time while no reconcile hangs.
const outOfTime = "runs out of time"

// blame notes an error that is the operator's doing, and returns any other. refused is the write that it may come from.
func (a *attempt) blame(ctx context.Context, err error, refused string) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	cause, family := report.CauseOf(err), a.family()
	switch {
	case cause != "":
	case !a.subject.Cluster().Answers(ctx):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		cause = outOfTime
	case a.experiment.when != "" && !a.pending:
		cause = "cannot go on"
	default:
		return err
	}
	if a.pending {
		family = convergence.family()
	}
	s := symptom{cause: cause, write: refused}
	if family != convergence.family() || cause == outOfTime { // another run may fail in the same way for another reason
		s.after = cmp.Or(a.experiment.topic, a.experiment.id)
	}
	a.sightings = append(a.sightings, sighting{step: a.step, family: family, symptoms: []symptom{s}, err: err})
	return nil
}

// evidence returns the report of a flaw that is new, and of which no side trial has been saved yet.
func (a *attempt) evidence() error {
	for _, f := range a.group([]*attempt{a}) {
		if _, saved := a.saved.LoadOrStore(f.stem+f.excuse, true); f.isNew() && !saved {
			return &evidenceError{a.redact(f.report())}
		}
	}
	return nil
}

// evidenceError has a side trial saved.
type evidenceError struct{ error }

func (a *attempt) timedOut() bool {
	return slices.ContainsFunc(a.sightings, func(s sighting) bool { return errors.Is(s.err, context.DeadlineExceeded) })
}
