package conformance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/framework"
)

func service(name string, kind corev1.ServiceType) *corev1.Service {
	return &corev1.Service{ObjectMeta: named(name), Spec: corev1.ServiceSpec{
		Type: kind, Selector: webSelector.MatchLabels, Ports: []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: intstr.FromInt32(8080)}},
	}}
}

var _ = Describe("A Service", func() {
	It("has its pods in EndpointSlices and Endpoints, ready or not", func() {
		web := framework.Run(GinkgoTB(), env, webSet(2))
		gated := pod("gated", func(p *corev1.PodSpec) {
			p.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/open"}}
		})
		gated.Labels = webSelector.MatchLabels
		create(web.Trial, service("web", corev1.ServiceTypeClusterIP), gated)
		slices := framework.List[*discoveryv1.EndpointSlice](web.Trial, discoveryv1.LabelServiceName+"=web")
		endpoint := func(pod string, ready bool) OmegaMatcher {
			return And(HaveField("TargetRef.Name", pod), HaveField("Conditions.Ready", HaveValue(Equal(ready))))
		}

		// With no matcher, a wait returns the first state at rest.
		Expect(slices.Should()).To(ConsistOf(And(
			HaveField("Endpoints", ConsistOf(endpoint("web-0", true), endpoint("web-1", true), endpoint("gated", false))),
			HaveField("Ports", ConsistOf(HaveField("Port", HaveValue(Equal(int32(8080)))))),
		)))
		web.Update(withReplicas(1))
		Expect(framework.Get[*corev1.Endpoints](web.Trial, "web").Should().Subsets).To(ConsistOf(And( //nolint:staticcheck // operators still read it
			HaveField("Addresses", ConsistOf(HaveField("TargetRef.Name", "web-0"))),
			HaveField("NotReadyAddresses", ConsistOf(HaveField("TargetRef.Name", "gated"))),
		)))

		Expect(web.Client().Delete(web.Context(), service("web", ""))).To(Succeed())
		slices.ShouldBeEmpty()
	})

	It("stays pending as a LoadBalancer until it is given an address", func() {
		trial := env.Trial(GinkgoTB())
		create(trial, service("front", corev1.ServiceTypeLoadBalancer))
		trial.Service("front").Should(HaveField("Status.LoadBalancer.Ingress", BeEmpty()))
		trial.SetLoadBalancer("front", "198.51.100.7")
		trial.Service("front").Should(HaveField("Status.LoadBalancer.Ingress", ConsistOf(HaveField("IP", "198.51.100.7"))))
		trial.SetLoadBalancer("front", "front.example.com")
		trial.Service("front").Should(HaveField("Status.LoadBalancer.Ingress", ConsistOf(corev1.LoadBalancerIngress{Hostname: "front.example.com"})))
	})

	It("gets an address by itself in a trial with load balancers", func() {
		trial := env.Trial(GinkgoTB(), framework.WithLoadBalancers())
		create(trial, service("front", corev1.ServiceTypeLoadBalancer), service("back", corev1.ServiceTypeClusterIP))
		trial.Service("front").Midway().Should(HaveField("Status.LoadBalancer.Ingress", ConsistOf(HaveField("IP", HavePrefix("198.19.")))))
		trial.Service("back").Should(HaveField("Status.LoadBalancer.Ingress", BeEmpty()))
	})
})
