package conformance

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("A resize in place", func() {
	var trial *framework.Trial
	var db *corev1.Pod
	BeforeEach(func() {
		if trial = env.Trial(GinkgoTB()); !atLeast(trial, 33) {
			Skip("pods can be resized from Kubernetes 1.33")
		}
		db = pod("db", func(p *corev1.PodSpec) {
			p.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
			p.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer}}
		})
		create(trial, db)
		trial.Pod("db").Should(match.BeReady())
	})
	resize := func(name corev1.ResourceName, amount string) error {
		patch := fmt.Appendf(nil, `{"spec":{"containers":[{"name":"main","resources":{"requests":{%q:%q}}}]}}`, name, amount)
		return trial.Client().SubResource("resize").Patch(trial.Context(), db, client.RawPatch(types.StrategicMergePatchType, patch))
	}
	have := func(name corev1.ResourceName, amount string, restarts int32) OmegaMatcher {
		return HaveField("Status.ContainerStatuses", ConsistOf(And(
			HaveField("Resources.Requests", HaveKeyWithValue(name, resource.MustParse(amount))), HaveField("RestartCount", restarts))))
	}

	It("shows in the status, and restarts only what asks for that", func() {
		Expect(resize(corev1.ResourceCPU, "200m")).To(Succeed())
		resized := trial.Pod("db").Should(match.BeReady(), have(corev1.ResourceCPU, "200m", 0))
		if atLeast(trial, 34) {
			Expect(resized.Status.ObservedGeneration).To(BeEquivalentTo(2))
			Expect(resized.Status.Conditions).To(ContainElement(And(HaveField("Type", corev1.PodReady), HaveField("ObservedGeneration", int64(2)))))
		}
		Expect(resize(corev1.ResourceMemory, "32Mi")).To(Succeed())
		trial.Pod("db").Should(match.BeReady(), have(corev1.ResourceMemory, "32Mi", 1))
	})

	It("is not made if the Node is too small", func() {
		if err := resize(corev1.ResourceCPU, "5000"); atLeast(trial, 36) {
			Expect(err).To(MatchError(ContainSubstring("enough")))
			return
		}
		trial.Pod("db").Should(match.HaveCondition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonInfeasible), have(corev1.ResourceCPU, "100m", 0))
	})
})

var _ = Describe("A Node", func() {
	It("declares its features from Kubernetes 1.36", func() {
		trial := env.Trial(GinkgoTB())
		declared := trial.Node(trial.Nodes()[0].Hostname).Should().Status.DeclaredFeatures
		Expect(slices.Contains(declared, "RestartAllContainersOnContainerExits")).To(Equal(atLeast(trial, 36)), "it declares %v", declared)
	})
})
