package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Reporter turns an error of a trial into the report that a person reads, and saves the artefacts of a trial that has failed.
type Reporter struct {
	*scope
	subjects *subjects
	objects  *Objects
	secrets  *secrets

	mu       sync.Mutex
	failures []error // those already returned to the test
}

// lookLimit bounds the reading for a report, which comes after the step's own time has run out.
const lookLimit = 20 * time.Second

// missed makes the failure of a wait, with the fillers behind each mismatch.
func (r *Reporter) missed(w Wait, miss report.Miss, cause error) *report.Failure {
	target := w.Targets[0].Ref
	var writes fill.Writes
	filled := false
	for _, s := range r.subjects.all() {
		last, _ := s.latest()
		writes = append(writes, report.Redacted(last.Writes)...)
		if obj, ok := last.Config.(client.Object); ok {
			kind, _ := r.Env.KindOf(obj)
			filled = filled || kind.GroupKind() == target.Kind.GroupKind() && obj.GetName() == target.Name
		}
	}
	failure := &report.Failure{What: w.What, Miss: miss, Cause: cause, Origins: map[string][]string{}}
	for _, m := range miss.Mismatches {
		failure.Origins[m.Path] = report.Origins(writes, target.Name, filled, m)
	}
	return failure
}

// NearMisses describes what the trial has in place of an object that is absent.
func (r *Reporter) NearMisses(ref object.Ref) []string {
	if r.place.Alive().Err() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	inventory, _ := r.objects.Inventory(ctx) // a report makes do with what can be read
	var names, lines []string
	for _, obj := range inventory {
		switch {
		case kinds.IsRootCA(obj):
		case obj.GetNamespace() != "" && obj.GetNamespace() != cmp.Or(ref.Namespace, r.Namespace):
			if obj.GetKind() == ref.Kind.Kind && obj.GetName() == ref.Name {
				lines = append(lines, fmt.Sprintf("there is one in namespace %s; name that with In", obj.GetNamespace()))
			}
		case obj.GetKind() == ref.Kind.Kind:
			names = append(names, obj.GetName())
		case obj.GetName() == ref.Name:
			lines = append(lines, fmt.Sprintf("there is a %s of that name", obj.GetKind()))
		}
	}
	if near := suggest.Near(ref.Name, names); len(near) > 0 {
		return append([]string{"near misses: " + strings.Join(report.First(5, near), ", ")}, lines...)
	}
	if len(names) > 0 {
		return append([]string{"of that kind there are: " + strings.Join(report.First(10, names), ", ")}, lines...)
	}
	return lines
}

// Explain turns an error into a *report.Failure that holds the state of the trial. It passes
// on nil, an error that has been explained, and one that means the trial is to be skipped.
func (r *Reporter) Explain(err error) error {
	failure, isFailure := errors.AsType[*report.Failure](err)
	if _, skip := errors.AsType[*backend.UnsupportedError](err); err == nil || skip || isFailure && failure.Explained {
		return err
	}
	if !isFailure {
		failure = &report.Failure{Cause: err}
		err = failure
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	if skip := r.cutOff(ctx); skip != nil {
		return skip
	}
	failure.Sections = append(failure.Sections, r.networkSections(ctx)...)
	if r.reachable() {
		failure.Sections = append(failure.Sections,
			report.Section{Title: "Conditions", Lines: report.First(8, r.conditions(ctx))},
			report.Section{Title: "Pods that are not ready", Lines: report.First(6, r.obstacles(ctx))})
	}
	failure.Sections = append(failure.Sections, r.controllerSections()...)
	failure.Explained = true
	return redactError(r.secrets.redactor(ctx), err)
}

// Redact takes the trial's secrets out of an error on its way to the test, and those in the
// given values: a config or its objects, which need not have been applied.
func (r *Reporter) Redact(err error, unapplied ...any) error {
	if err == nil || len(unapplied) == 0 && explained(err) {
		return err
	}
	if parts, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(parts.Unwrap()...).Error() == err.Error() { // only errors.Join, whose parts stay apart
		var redacted []error
		for _, part := range parts.Unwrap() {
			redacted = append(redacted, r.Redact(part, unapplied...))
		}
		return errors.Join(redacted...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	redactor := r.secrets.redactor(ctx)
	for _, value := range unapplied {
		redactor.Learn(value)
	}
	return redactError(redactor, err)
}

// Reported notes an error that the test has been given, for the artefacts and so that Finish does not repeat it.
func (r *Reporter) Reported(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.failures); n == 0 || r.failures[n-1].Error() != err.Error() {
		r.failures = append(r.failures, err)
	}
}

// hasReported says whether the test has been given an error, by itself or within another.
func (r *Reporter) hasReported(target error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.failures, func(err error) bool { return errors.Is(err, target) })
}
