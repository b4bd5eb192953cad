package framework_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func TestAWebhookHoldsAPodUpOnlyWhileItRefusesIt(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	config := file(t, "hooks.yaml", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: pods},
  webhooks: [{name: pods.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: system, name: hooks, path: /pods}},
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}`)
	var open atomic.Bool
	own := ownEnv(t, framework.WithWebhooks(config, func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/pods", &admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, req admission.Request) admission.Response {
			return admission.ValidationResponse(open.Load() || req.Name != "db-1", "one member is enough")
		})})
		return nil
	}))
	s := framework.Run(t, own, statefulSet("db", 2))
	s.Pod("db-1").ShouldBeAbsent()
	g.Expect(s.StatefulSet("db").Within(time.Millisecond).TryShould(t.Context(), match.BeReady())).Error().To(MatchError(ContainSubstring("one member is enough")))

	open.Store(true)
	g.Expect(s.StatefulSet("db").Should()).To(match.BeReady())
}
