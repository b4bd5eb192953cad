package engine

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/internal/secret"
)

// secrets knows the texts that no report or artefact of a trial may show.
type secrets struct {
	*scope
	subjects *subjects
	objects  *Objects
	// olderGiven is what an older release of the operator has been given, in this trial or in a side trial.
	olderGiven atomic.Pointer[corev1.Container]
}

func redactError(r *redact.Redactor, err error) error {
	failure, isFailure := errors.AsType[*report.Failure](err)
	if isFailure {
		failure.Redact(r)
	}
	if !isFailure || err != error(failure) { //nolint:errorlint // a wrapper may have copied the text before it was redacted
		err = r.Error(err)
	}
	if err != nil {
		secret.Clear(err.Error())
	}
	return err
}

// explained reports whether an error is nothing but reports, which are redacted already.
func explained(err error) bool {
	switch err := err.(type) { //nolint:errorlint // the words of a wrapper have not been redacted
	case *report.Failure:
		return err.Explained
	case checks.Finding: // the rest of its text is names, and in the id of a run "Secret:name" is no secret
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(part error) bool { return !explained(part) })
	}
	return false
}

// redactor knows the secrets of the trial's history and the live Secrets.
func (s *secrets) redactor(ctx context.Context) *redact.Redactor {
	r := s.past()
	if s.reachable() {
		secrets, _ := s.live(ctx)
		if len(secrets) > 0 { // one may hold a word that is also the name of an object or of a key
			inventory, _ := s.objects.Inventory(ctx)
			secrets = append(secrets, inventory...)
		}
		s.learn(r, secrets)
	}
	return r
}

// past knows those of the trial's configs and fixtures, of its operator's arguments and variables, and of all that the test and the controllers have written.
func (s *secrets) past() *redact.Redactor {
	r := &redact.Redactor{}
	r.Learn(s.Options.Objects)
	if s.program != nil {
		r.Learn(s.program.Given(s.home(), s.Options.ProgramEnv))
	}
	if given := s.olderGiven.Load(); given != nil {
		r.Learn(*given)
	}
	for _, subject := range s.subjects.all() {
		for _, revision := range subject.revisions() {
			r.Learn(revision.Config)
			r.Learn(revision.Objects)
		}
	}
	s.learn(r, s.objects.sent.objects())
	if s.record != nil {
		for _, w := range s.record.Writes() {
			if r.Keep(w.Name); w.Object != nil {
				r.LearnObject(w.Object.Object, s.tagged(w.Object))
			}
		}
	}
	return r
}

func (s *secrets) live(ctx context.Context) ([]*unstructured.Unstructured, error) {
	return s.objects.Read(ctx, s.everywhere(corev1.SchemeGroupVersion.WithKind("Secret"))...)
}

func (s *secrets) learn(r *redact.Redactor, objects []*unstructured.Unstructured) {
	for _, obj := range objects {
		r.LearnObject(obj.Object, s.tagged(obj))
	}
}

// tagged returns a custom resource in its Go type, whose tags may mark fields as secret. It is nil for any other object.
func (s *secrets) tagged(obj *unstructured.Unstructured) any {
	typed, err := s.Env.Scheme.New(obj.GroupVersionKind())
	if err != nil || kinds.BuiltInScheme().Recognizes(obj.GroupVersionKind()) || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed) != nil {
		return nil
	}
	return typed
}
