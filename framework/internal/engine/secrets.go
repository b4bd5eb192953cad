package engine

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/builtin"
	"github.com/seatrial/seatrial/framework/internal/host"
	"github.com/seatrial/seatrial/framework/internal/redact"
	"github.com/seatrial/seatrial/framework/internal/report"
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
	if isFailure && err == error(failure) { //nolint:errorlint // a wrapper may have copied the text before it was redacted
		return err
	}
	return r.Error(err)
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

// redactor knows the secrets of the trial's configs and fixtures, of what its controllers have written, and the live Secrets.
func (t *Trial) redactor(ctx context.Context) *redact.Redactor {
	r := &redact.Redactor{}
	r.Learn(t.Options.Objects)
	for _, s := range t.Subjects() {
		for _, plan := range s.History() {
			learnPlan(r, plan)
		}
	}
	if t.plane != nil && t.site.Alive().Err() == nil {
		secrets, _ := t.Read(ctx, Target{Ref: host.Ref{Kind: corev1.SchemeGroupVersion.WithKind("Secret")}})
		if len(secrets) > 0 { // one may hold a word that is also the name of an object or of a key
			inventory, _ := t.Inventory(ctx)
			secrets = append(secrets, inventory...)
		}
		for _, obj := range secrets {
			r.LearnObject(obj.Object, t.tagged(obj))
		}
	}
	if t.host != nil {
		for _, w := range t.host.Writes() {
			if r.Keep(w.Name); w.Object != nil {
				r.LearnObject(w.Object.Object, t.tagged(w.Object))
			}
		}
	}
	return r
}

func learnPlan(r *redact.Redactor, plan Plan) {
	r.Learn(plan.Config)
	r.Learn(plan.Objects)
}

// tagged returns a custom resource in its Go type, whose tags may mark fields as secret. It is nil for any other object.
func (t *Trial) tagged(obj *unstructured.Unstructured) any {
	typed, err := t.Env.Scheme.New(obj.GroupVersionKind())
	if err != nil || builtin.Scheme().Recognizes(obj.GroupVersionKind()) || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed) != nil {
		return nil
	}
	return typed
}
