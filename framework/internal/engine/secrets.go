package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
	"github.com/seatrial/seatrial/internal/secret"
)

// Redact takes the trial's secrets out of an error on its way to the test, and those of the plans, which need not have been applied.
func (t *Trial) Redact(err error, plans ...Plan) error {
	if err == nil || len(plans) == 0 && explained(err) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	r := t.redactor(ctx)
	for _, plan := range plans {
		learnPlan(r, plan)
	}
	return redactError(r, err)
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
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(part error) bool { return !explained(part) })
	}
	return false
}

// redactor knows the secrets of the trial's history and the live Secrets.
func (t *Trial) redactor(ctx context.Context) *redact.Redactor {
	r := t.pastSecrets()
	if t.plane != nil && t.place.Alive().Err() == nil {
		secrets, _ := t.liveSecrets(ctx)
		if len(secrets) > 0 { // one may hold a word that is also the name of an object or of a key
			inventory, _ := t.Inventory(ctx)
			secrets = append(secrets, inventory...)
		}
		t.learnObjects(r, secrets)
	}
	return r
}

// pastSecrets knows those of the trial's configs and fixtures, and of all that the test and the controllers have written.
func (t *Trial) pastSecrets() *redact.Redactor {
	r := &redact.Redactor{}
	r.Learn(t.Options.Objects)
	for _, s := range t.Subjects() {
		for _, plan := range s.History() {
			learnPlan(r, plan)
		}
	}
	t.learnObjects(r, t.sent.objects())
	if t.host != nil {
		for _, w := range t.host.Writes() {
			if r.Keep(w.Name); w.Object != nil {
				r.LearnObject(w.Object.Object, t.tagged(w.Object))
			}
		}
	}
	return r
}

func (t *Trial) liveSecrets(ctx context.Context) ([]*unstructured.Unstructured, error) {
	return t.Read(ctx, Target{Ref: object.Ref{Kind: corev1.SchemeGroupVersion.WithKind("Secret")}})
}

func (t *Trial) learnObjects(r *redact.Redactor, objects []*unstructured.Unstructured) {
	for _, obj := range objects {
		r.LearnObject(obj.Object, t.tagged(obj))
	}
}

// SecretsAround implements [normal.Source]. It brings no trial up.
func (e *Env) SecretsAround(text string) ([]string, error) {
	ctx, cancel := context.WithTimeout(quiet(context.Background()), e.Timeout())
	defer cancel()
	var all []string
	for _, t := range e.openTrials() {
		if !t.provisioned.Load() || !t.isIn(text) {
			continue
		}
		secrets, err := t.liveSecrets(ctx)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("list the trial's Secrets: %w", err)
		}
		r := t.pastSecrets()
		t.learnObjects(r, secrets)
		all = append(all, r.Secrets()...)
	}
	return all, nil
}

// isIn reports whether a text has the trial's name, or the UID of an object that it made outside its namespace.
func (t *Trial) isIn(text string) bool {
	return strings.Contains(text, t.Namespace) ||
		slices.ContainsFunc(t.outside.set.Created(), func(obj ownership.Object) bool { return strings.Contains(text, string(obj.UID)) })
}

func learnPlan(r *redact.Redactor, plan Plan) {
	r.Learn(plan.Config)
	r.Learn(plan.Objects)
}

// tagged returns a custom resource in its Go type, whose tags may mark fields as secret. It is nil for any other object.
func (t *Trial) tagged(obj *unstructured.Unstructured) any {
	typed, err := t.Env.Scheme.New(obj.GroupVersionKind())
	if err != nil || kinds.BuiltInScheme().Recognizes(obj.GroupVersionKind()) || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed) != nil {
		return nil
	}
	return typed
}
