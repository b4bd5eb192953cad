package conformance

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("A service account", func() {
	It("must exist before its pods do, and the report names one that does not", func() {
		web := framework.Run(GinkgoTB(), env, webSet(1), fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.ServiceAccountName = "runner" }))
		web.Pod("web-0").ShouldBeAbsent()
		_, err := web.StatefulSet("web").Within(time.Millisecond).TryShould(web.Context(), match.BeReady())
		Expect(err).To(MatchError(ContainSubstring(`serviceaccount "runner" not found`)))

		create(web.Trial, &corev1.ServiceAccount{ObjectMeta: named("runner")})
		Expect(web.StatefulSet("web").Should()).To(match.BeReady())
	})

	It("has its token mounted beside the authority's certificate, and put into a Secret that asks for one", func() {
		trial := env.Trial(GinkgoTB())
		asking := &corev1.Secret{ObjectMeta: named("token"), Type: corev1.SecretTypeServiceAccountToken}
		asking.Annotations = map[string]string{corev1.ServiceAccountNameKey: "default"}
		create(trial, pod("plain", nil), pod("without", func(p *corev1.PodSpec) { p.AutomountServiceAccountToken = new(false) }), asking)

		trial.Pod("plain").Should(match.BeReady(), HaveField("Spec.ServiceAccountName", "default"), HaveField("Spec.Containers", ConsistOf(
			HaveField("VolumeMounts", ConsistOf(HaveField("MountPath", "/var/run/secrets/kubernetes.io/serviceaccount"))))))
		trial.Pod("without").Should(match.BeReady(), HaveField("Spec.Volumes", BeEmpty()))
		trial.ConfigMap("kube-root-ca.crt").Should(HaveField("Data", HaveKeyWithValue("ca.crt", HavePrefix("-----BEGIN CERTIFICATE-----"))))
		framework.List[*corev1.ConfigMap](trial, "").ShouldBeEmpty()
		Expect(trial.Secret("token").Should().Data).To(HaveKeyWithValue("token", Not(BeEmpty())))
	})
})
