package framework_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// safe is a config whose planner repeats its secret.
type safe struct {
	Code   string `json:"code" fill:"secret"`
	Refuse bool   `json:"refuse"`
}

func (s *safe) DeepCopy() *safe { return new(*s) }

func planSafe(_, next *safe) (framework.Plan, error) {
	if next.Refuse {
		return framework.Plan{}, fmt.Errorf("%s is weak: %w", next.Code, rule{"weak", "code"})
	}
	labelled := source()
	labelled.Labels = map[string]string{"lock": next.Code}
	return framework.Plan{Objects: []framework.Object{labelled}, Warnings: []error{errors.New(next.Code + " is short")}}, nil
}

func TestRefusalsAndWarningsHoldNoSecret(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	says := func(err error, want string) {
		t.Helper()
		g.Expect(err).To(MatchError(ContainSubstring(want)))
		g.Expect(format.Object(err, 0)).NotTo(MatchRegexp(leaks), "as Gomega prints an error, with its fields")
	}
	r := record(func(tb framework.TB) { framework.Apply(env.Trial(tb), &safe{Code: "LEAK-warned"}) })
	g.Expect(r.logs).To(ConsistOf("warning: [redacted] is short"))

	trial := env.Trial(t)
	_, err := framework.TryApply(t.Context(), trial, &safe{Code: "LEAK-refused", Refuse: true})
	says(err, "[redacted] is weak")
	g.Expect(err).To(match.BreakRule("weak"))

	_, err = framework.TryApply(t.Context(), trial, &safe{Code: "LEAK, which is no label"})
	says(err, `Invalid value: "[redacted]"`)
	g.Expect(err).To(Satisfy(apierrors.IsInvalid))

	s := framework.Apply(trial, &safe{Code: "LEAK-first"})
	says(s.TryUpdate(t.Context(), fill.Set(func(s *safe) { s.Code = "LEAK, nor is this" })), `Invalid value: "[redacted]"`)
	says(s.TryUpdate(t.Context(), fill.Func(func(s *safe) error { return errors.New("cannot rotate " + s.Code) })), "cannot rotate [redacted]")
}

func TestAReconcileErrorHoldsNoSecret(t *testing.T) {
	t.Parallel()
	login := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "db-password"}, StringData: map[string]string{"a": "LEAK-one\nLEAK-two"}}
	text := failureOf(t, func(trial *framework.Trial) { framework.Apply(trial, source()).ConfigMap("mirror").ShouldBeAbsent() },
		framework.WithObjects(login), reconciling(func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
			a := login.StringData["a"]
			return ctrl.Result{}, fmt.Errorf(`Secret "db-password": 401 for %q, %v and amqp://app:LEAK-other@queue`, a, []byte(a))
		}))
	NewWithT(t).Expect(text).To(And(ContainSubstring(`Secret "db-password": 401 for "[redacted]"`), Not(MatchRegexp(leaks))))
}
