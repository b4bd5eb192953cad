package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/internal/output"
)

// property is what one check asks of an operator.
type property struct {
	name string
	// plan returns the experiments that put it to the test.
	plan func(context.Context, *lab) ([]experiment, error)
	// onSubject says that the check, when it is run by itself, acts on the subject and needs no clean runs.
	onSubject bool
	// replays are how the ids of its experiments begin, if not with its family.
	replays []string
}

// family is the first word in the id of a finding.
func (p property) family() string { return strings.ToLower(p.name) }

func (p property) check(opts []Option) framework.Check { return newCheck([]property{p}, false, opts) }

// lab is one run of a check, or of all of them.
type lab struct {
	options
	subject checks.Subject
	// together is true under All.
	together bool
	clean    *cleanRuns
	// current is the property that is being examined.
	current property
	// revisions is how many of the subject's the side trials play.
	revisions int

	// onSubject lets one experiment at a time act on the subject itself.
	onSubject sync.Mutex
	mu        sync.Mutex
	seen      objects // in side trials: the Secrets, and for Ignoring all
	unsteady  unsteady
	saved     sync.Map // the stems of the findings whose side trial has been saved

	// inClean are the experiments that have looked at the clean runs, of which there may be more by the end.
	inClean  []cleanJudge
	findings []*finding
	outcomes []Outcome
	errs     []error
}

func newCheck(list []property, together bool, opts []Option) framework.Check {
	o := optionsOf(opts)
	return func(ctx context.Context, s checks.Subject) ([]checks.Finding, error) {
		l := &lab{options: o, subject: s, together: together, clean: checks.Shared[cleanRuns](s), revisions: len(s.Inputs().Revisions)}
		if err := cmp.Or(o.err, l.checkReplay(), s.Test().Need(backend.Pods)); err != nil { // pods come with the garbage collector
			l.fail(list[0].name, err)
			return l.conclude()
		}
		if o.budget > 0 { // a deadline would make a wait take a requeue after it for one that never comes
			var cancel context.CancelCauseFunc
			ctx, cancel = context.WithCancelCause(ctx)
			defer cancel(nil)
			defer time.AfterFunc(o.budget, func() { cancel(fmt.Errorf("the budget of %s is spent", o.budget)) }).Stop()
		}
		for _, p := range list {
			l.examine(ctx, p)
		}
		l.review(ctx)
		return l.conclude()
	}
}

// examine runs one check, and notes its outcome.
func (l *lab) examine(ctx context.Context, p property) {
	l.current = p
	began := time.Now()
	outcome := Outcome{Name: p.name, Verdict: Skipped, Reason: l.whyNot(p)}
	asked := outcome.Reason == ""
	if asked {
		err := l.try(ctx, p)
		_, empty := errors.AsType[inapplicable](err)
		switch outcome.Verdict = Passed; {
		case err == nil:
		case l.together && (empty || errors.Is(err, errors.ErrUnsupported) && p.name != convergence.name),
			errors.Is(err, errNoStart) && slices.ContainsFunc(l.findings, (*finding).isNew):
			outcome.Verdict, outcome.Reason = Skipped, l.redact(err).Error()
		default:
			err = withCauseOfEnd(ctx, err)
			outcome.Verdict, outcome.Reason = Inconclusive, l.redact(err).Error()
			if !slices.ContainsFunc(l.errs, func(earlier error) bool { return errors.Is(earlier, err) }) {
				l.fail(p.name, err)
			}
		}
	}
	if outcome.Took = time.Since(began); outcome.Verdict == Skipped && l.together == asked {
		l.logf("%s is skipped: %s", p.name, outcome.Reason)
	}
	l.outcomes = append(l.outcomes, outcome)
}

// withCauseOfEnd names why ctx has ended, if it has. A request that is cut short says only "context canceled",
// and the wait around it would blame the reconciler.
func withCauseOfEnd(ctx context.Context, err error) error {
	switch cause := context.Cause(ctx); {
	case cause == nil || errors.Is(err, cause):
		return err
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("it was cut short: %w", cause)
	default:
		return fmt.Errorf("%w; %w", cause, err)
	}
}

func (l *lab) fail(name string, err error) { l.errs = append(l.errs, fmt.Errorf("%s: %w", name, err)) }

// whyNot returns the reason for which a check is not to run, or "".
func (l *lab) whyNot(p property) string {
	switch {
	case p.name == convergence.name:
	case slices.Contains(l.skip, p.name):
		return "it is named among those to skip"
	case len(l.only) > 0 && !slices.Contains(l.only, p.name):
		return "it is not named among those to run"
	case l.replay() != "" && !p.replayed(l.replay()) && (l.together || !p.onSubject && !convergence.replayed(l.replay())):
		return "SEATRIAL_REPLAY names a run of another check"
	case len(l.outcomes) > 0 && l.outcomes[0].Verdict == Inconclusive:
		return "Converges could not tell"
	}
	return ""
}

func (l *lab) try(ctx context.Context, p property) error {
	if ctx.Err() != nil {
		return fmt.Errorf("it was not run: %w", context.Cause(ctx))
	}
	if first := len(l.outcomes) == 0; first {
		if err := l.beginWith(ctx, p); err != nil || p.name == convergence.name || !p.onSubject && convergence.replayed(l.replay()) {
			return err
		}
	}
	if (l.together || !p.onSubject) && len(l.life()) == 0 {
		return errNoStart
	}
	experiments, err := p.plan(ctx, l)
	if err == nil {
		err = l.conduct(ctx, experiments)
	}
	// A known finding may be one that comes only at times.
	for round := 1; err == nil && round < plays && l.awaitsKnown(p); round++ {
		l.logf("%s: a known finding has not occurred, so the check is run again", p.name)
		if experiments, err = p.plan(ctx, l); err == nil {
			err = l.conduct(ctx, experiments)
		}
	}
	if err == nil && ctx.Err() == nil {
		err = passedOver(l.subject)
	}
	l.noteFlips(p)
	return err
}

// review is for what can be judged only once every check has run.
func (l *lab) review(ctx context.Context) {
	name := l.outcomes[0].Name
	l.current = property{name: name}
	whole := ctx.Err() == nil && len(l.errs) == 0
	if whole {
		l.seekKnownRaces(ctx)
	}
	l.lookAtLaterRuns(ctx)
	l.current = property{name: name}
	l.noteRaces()
	if whole && ctx.Err() == nil {
		for _, err := range l.staleKnowledge() {
			l.fail(name, err)
		}
	}
	if ctx.Err() == nil && l.replay() == "" && l.subject.Test().Shard().Count <= 1 {
		if err := l.unmatched(ctx, len(l.errs)+len(l.findings) > 0); err != nil {
			l.fail(name, err)
		}
	}
}

func (l *lab) saw(st stage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, obj := range append(st.objects(), written(st.writes)...) {
		if len(l.ignored) > 0 || obj.GetKind() == "Secret" {
			l.seen = append(l.seen, obj)
		}
	}
}

// sighted returns what the side trials have had, the shared clean runs among them.
func (l *lab) sighted() objects {
	l.mu.Lock()
	defer l.mu.Unlock()
	seen := slices.Clone(l.seen)
	for _, r := range l.baseline().runs {
		for _, st := range r.stages {
			seen = slices.Concat(seen, st.objects(), written(st.writes))
		}
	}
	return seen
}

// redact takes out of a report the secrets of every run, since it may quote several.
func (l *lab) redact(err error) error {
	return l.subject.Test().Redact(err, slices.DeleteFunc(l.sighted(), func(obj *unstructured.Unstructured) bool { return obj.GetKind() != "Secret" }))
}

func (l *lab) logf(format string, args ...any) {
	if l.progress == nil {
		l.subject.Test().Logf(format, args...)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(l.progress, "seatrial:", output.Line(fmt.Sprintf(format, args...)))
}
