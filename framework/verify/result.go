package verify

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// Result is what a check has come to, as data.
type Result struct {
	Findings []Finding
	// Known are the findings that [Known] has let pass, and Checks is how each check has ended. Only [Into] gives these two.
	Known  []Finding
	Checks []Outcome
	// Skipped says why a check does not apply: the backend lacks something, or the operator creates nothing.
	Skipped error
	// Err is all that kept the trial from telling, such as a refused object, a spent budget or a control plane that has died.
	Err error
}

// Outcome is how one check has ended.
type Outcome struct {
	Name    string
	Verdict Verdict
	// Reason says why the check was skipped, or what has kept it from telling.
	Reason string
	Took   time.Duration
}

// Verdict is one word for an [Outcome].
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Skipped      Verdict = "skipped"
	Inconclusive Verdict = "inconclusive"
)

// Finding is a flaw of the operator: one that a check has found, or that it exits, panics,
// loops, keeps failing, lacks a right or does not let its resource go.
type Finding struct {
	// ID is the same in every run that shows the same flaw. [Known] takes it.
	ID string
	// Check is the name of the check that has found it.
	Check string
	// Object is the first that is amiss, as "Kind/name". It is empty if the flaw is in none.
	Object string
	// Message is the whole report, without secrets.
	Message string
	// Write is the one that was disturbed, or else the operator's last that has a part in the flaw. It may be empty.
	Write string
	// Differences has a line for each field or object that differs, with the cause first.
	Differences []string
	// Step is the index of the revision at which it shows. The deletion counts as the last one.
	Step int
	// Seen of so many Runs have shown it.
	Seen, Runs int
	// Also has the ids of other checks' findings with the same cause.
	Also []string
	// Replay is the value of SEATRIAL_REPLAY that repeats the one run, and Command is the whole command.
	Replay, Command string
	// Reason is the one that [Known] gives.
	Reason string
}

// conclude turns what the lab has found into what a check returns.
func (l *lab) conclude() (findings []checks.Finding, _ error) {
	for i, e := range l.errs {
		l.errs[i] = l.redact(e)
	}
	// A backend that lacks something skips the test, which must not hide another error.
	failures := slices.DeleteFunc(slices.Clone(l.errs), func(err error) bool { return errors.Is(err, errors.ErrUnsupported) })
	err := cmp.Or(errors.Join(failures...), errors.Join(l.errs...))
	result := ResultOf(errors.Join(l.errs...))
	for _, f := range byCause(l.findings) {
		found := l.publish(f)
		findings, result.Findings = append(findings, found), append(result.Findings, describe(found))
	}
	for _, f := range l.findings {
		i := slices.IndexFunc(l.outcomes, func(o Outcome) bool { return o.Name == f.check })
		if !f.isNew() {
			known := describe(l.publish(f))
			known.Reason = f.excuse
			result.Known = append(result.Known, known)
			l.logf("%s: %s is known: %s", f.check, known.ID, f.excuse)
		} else if i >= 0 {
			if l.outcomes[i].Verdict == Skipped {
				l.outcomes[i].Reason = ""
			}
			l.outcomes[i].Verdict = Failed
		}
	}
	if result.Checks = l.outcomes; l.into != nil {
		*l.into = result
	}
	return findings, err
}

func (l *lab) publish(f *finding) checks.Finding {
	e := f.attempt.experiment
	found := checks.Finding{
		ID: f.id(), Check: f.check, Object: f.objectName(), Write: f.symptoms[0].write, Step: f.sighting.step,
		Seen: f.seen, Runs: f.plays, Others: f.more, Replay: e.id, Report: l.redact(f.report()),
	}
	if f.family == races || f.family == convergence.family() && e.family != f.family {
		found.Replay = convergence.family() + ":life"
	} else if e.when != "" {
		found.When, found.Write = e.when, cmp.Or(e.write, found.Write)
	}
	if f.sighting.err != nil && found.Write != "" { // it quotes the API server
		found.Write = l.redact(errors.New(found.Write)).Error()
	}
	if found.Command = l.subject.Test().ReplayCommand(found.Replay); found.Step == deletion {
		found.Step = len(l.subject.Inputs().Revisions) - 1
	}
	for _, other := range f.also {
		disturbed := other.attempt.experiment
		found.Also = append(found.Also, checks.Related{Check: other.check, Object: other.objectName(), When: disturbed.when, ID: other.id()})
		found.Write = cmp.Or(found.Write, disturbed.write)
	}
	return found
}

func describe(found checks.Finding) Finding {
	f := Finding{
		ID: found.ID, Check: found.Check, Object: found.Object, Message: found.Error(), Write: found.Write,
		Step: found.Step, Seen: found.Seen, Runs: found.Runs, Replay: found.Replay, Command: found.Command,
	}
	if failure, ok := errors.AsType[*report.Failure](found.Report); ok {
		for _, m := range failure.Miss.Mismatches {
			f.Differences = append(f.Differences, m.String())
		}
	}
	for _, other := range found.Also {
		f.Also = append(f.Also, other.ID)
	}
	return f
}

// ResultOf takes apart an error of TryVerify, or of any other call on a trial. The Result of nil is zero.
func ResultOf(err error) (r Result) {
	for _, part := range joined(err) {
		found, isFinding := errors.AsType[checks.Finding](part)
		switch cause := report.CauseOf(part); {
		case isFinding:
			r.Findings = append(r.Findings, describe(found))
		case cause != "":
			r.Findings = append(r.Findings, Finding{
				ID: stemOf(convergence.family(), symptom{cause: cause}), Check: convergence.name, Object: objectIn(part.Error()), Message: part.Error(), Seen: 1, Runs: 1,
			})
		case errors.Is(part, errors.ErrUnsupported), errors.Is(part, errNoneMade):
			r.Skipped = errors.Join(r.Skipped, part)
		default:
			r.Err = errors.Join(r.Err, part)
		}
	}
	return r
}

func isBlamed(err error) bool { return report.CauseOf(err) != "" }

// joined returns the parts of an error. It does not look into a wrapper, whose text may be the only one that is redacted.
func joined(err error) (parts []error) {
	switch err := err.(type) { //nolint:errorlint // see above
	case nil:
		return nil
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			parts = append(parts, joined(part)...)
		}
		return parts
	}
	return []error{err}
}

// label matches the way in which a report names an object.
var label = regexp.MustCompile(`\b([A-Z]\w*) "([^"]+)"`)

// objectIn returns the first object in the headline of a report as "Kind/name", or "".
func objectIn(message string) string {
	headline, _, _ := strings.Cut(message, "\n")
	if named := label.FindStringSubmatch(headline); named != nil {
		return named[1] + "/" + compare.Text(named[2])
	}
	return ""
}
