package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Again opens another trial with the same options, in which this one's steps can be played again. It logs nothing.
func (t *Trial) Again() (*Trial, error) { return t.Env.Open(t.optionsAgain()) }

func (t *Trial) optionsAgain() Options {
	opts := t.Options
	opts.Logf, opts.Replays, opts.ExpectedErrors = nil, t.Namespace, t.doubts.expectedErrors()
	return opts
}

// fork is a side trial for one subject. No pod is steered in it, and no declared fault is armed.
type fork struct {
	trial   *Trial
	history []Revision[any] // of the original subject
	subject *Subject[any]   // nil until the first Play
	earlier int             // how many writes the other subjects took
}

func (s checkedSubject) Fork(ctx context.Context, sabotage traffic.Sabotage, do func(checks.Fork) error) error {
	return s.fork(ctx, s.trial.optionsAgain(), sabotage, do)
}

func (s checkedSubject) fork(ctx context.Context, opts Options, sabotage traffic.Sabotage, do func(checks.Fork) error) error {
	parent := s.trial
	defer parent.attend()()
	opts.Steerings, opts.Faults, opts.Expected = nil, nil, nil
	opts.Exclusive = opts.Exclusive || parent.takesSharedNames()
	side, err := parent.Env.Open(opts)
	if err != nil {
		return err
	}
	side.parent = parent
	if err := s.applyOthers(ctx, side); err != nil {
		return errors.Join(err, side.Close(context.WithoutCancel(ctx)))
	}
	f := &fork{trial: side, history: s.revisions()}
	if err = side.upOn(ctx, f.history[0].Nodes); err == nil {
		f.earlier = side.record.WriteCount()
		side.record.Arm(sabotage)
		err = do(f)
	}
	outcome := Abandoned
	if err != nil { // the evidence is here, not in the test's own trial
		outcome = Failed
		side.Reporter.Reported(err)
		side.Options.Logf = func(format string, args ...any) { parent.Options.Logf("side trial: "+format, args...) }
	}
	return errors.Join(err, side.Finish(context.WithoutCancel(ctx), outcome))
}

// applyOthers gives a side trial the other subjects of s's trial, as they are now, and lets it settle after each.
func (s *subject) applyOthers(ctx context.Context, side *Trial) error {
	for _, other := range s.trial.subjects.all() {
		last, applied := other.latest()
		if other == s || other.Deleted() || !applied {
			continue
		}
		if _, err := Apply(ctx, side, last); err != nil {
			return err
		}
		if err := side.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *fork) Play(ctx context.Context, revision int) (err error) {
	if f.subject != nil {
		return f.subject.Update(ctx, f.history[revision])
	}
	f.subject, err = Apply(ctx, f.trial, f.history[revision])
	return err
}

func (f *fork) Subject() checks.Subject {
	if f.subject == nil {
		return nil
	}
	return f.subject.ForChecks()
}

func (f *fork) Writes() []traffic.Write { return f.trial.record.WritesSince(f.earlier) }
func (f *fork) Struck() bool            { return f.trial.record.Struck() }

// takesSharedNames reports whether a fork on the same control plane would ask for names that this trial or
// another fork holds. Forks settle fully after each step, and so may make what the trial itself never did.
func (t *Trial) takesSharedNames() bool {
	shared := func(ref object.Ref) bool { return !strings.Contains(ref.Namespace+"/"+ref.Name, t.Namespace) }
	return t.forksShareNames.Load() || slices.ContainsFunc(t.Objects.outside(), shared)
}
