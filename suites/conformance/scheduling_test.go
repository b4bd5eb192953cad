package conformance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

const controlPlaneKey = "node-role.kubernetes.io/control-plane"

func controlPlane(hostname string) framework.Node {
	return framework.Node{Hostname: hostname, Role: "control-plane", Taints: []corev1.Taint{{Key: controlPlaneKey, Effect: corev1.TaintEffectNoSchedule}}}
}

var _ = Describe("Scheduling", func() {
	var trial *framework.Trial
	BeforeEach(func() {
		trial = env.Trial(GinkgoTB(), framework.WithNodes(
			controlPlane("cp"),
			framework.Node{Hostname: "fast", Role: "worker", Labels: map[string]string{"disk": "ssd"}},
			framework.Node{Hostname: "slow", Role: "worker", Labels: map[string]string{"disk": "hdd"}},
		))
	})
	beOn := func(hostname string) OmegaMatcher {
		return HaveField("Spec.NodeName", trial.Node(hostname).Should().Name)
	}

	It("follows the machines' labels and taints", func() {
		onControlPlane := func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{controlPlaneKey: ""} }
		create(trial,
			pod("ssd", func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{"disk": "ssd"} }),
			pod("tape", func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{"disk": "tape"} }),
			pod("intolerant", onControlPlane),
			pod("tolerant", func(p *corev1.PodSpec) {
				onControlPlane(p)
				p.Tolerations = []corev1.Toleration{{Key: controlPlaneKey, Operator: corev1.TolerationOpExists}}
			}),
		)
		trial.Pod("ssd").Should(match.BeReady(), beOn("fast"))
		trial.Pod("tolerant").Should(match.BeReady(), beOn("cp"))
		trial.Pod("tape").Should(beUnschedulable("didn't match Pod's node affinity/selector"))
		trial.Pod("intolerant").Should(beUnschedulable("untolerated taint"))
	})

	It("leaves a pod pending that anti-affinity has no machine for", func() {
		web := framework.Apply(trial, webSet(3), fill.Set(func(s *appsv1.StatefulSet) {
			s.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: webSelector, TopologyKey: corev1.LabelHostname}},
			}}
		}))
		web.Pod("web-2").Should(beUnschedulable("2 node(s) didn't match pod anti-affinity rules"))
		web.StatefulSet("web").Pods().Should(ConsistOf(
			HaveField("Node.Hostname", "fast"), HaveField("Node.Hostname", "slow"), HaveField("Node.Hostname", BeEmpty()),
		))
	})

	It("leaves a pod pending that is too big for any machine", func() {
		create(trial, pod("huge", func(p *corev1.PodSpec) {
			p.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5000")}
		}))
		trial.Pod("huge").Should(beUnschedulable("Insufficient cpu"))
	})
})
