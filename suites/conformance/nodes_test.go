package conformance

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// agents runs a pod on every Node that has no taint.
func agents() *appsv1.DaemonSet {
	template := webPods()
	template.Labels = map[string]string{"app": "agent"}
	return &appsv1.DaemonSet{ObjectMeta: named("agent"), Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template}}
}

func twoWorkers() framework.Option {
	return framework.WithNodes(controlPlane("cp"),
		framework.Node{Hostname: "left", Role: "worker", Labels: map[string]string{"side": "left"}},
		framework.Node{Hostname: "right", Role: "worker", Labels: map[string]string{"side": "right"}})
}

func onLeft(p *corev1.PodSpec) { p.NodeSelector = map[string]string{"side": "left"} }

var _ = Describe("A DaemonSet", func() {
	It("has a pod on each of its trial's Nodes that it tolerates, and is stored as it was sent", func() {
		env.Trial(GinkgoTB(), twoWorkers()).Nodes() // on envtest, these are three more
		trial := env.Trial(GinkgoTB(), twoWorkers())
		create(trial, agents())
		set := framework.Get[*appsv1.DaemonSet](trial, "agent")
		Expect(set.Should()).To(And(match.BeReady(), HaveField("Status.DesiredNumberScheduled", int32(2)), HaveField("Spec.Template.Spec.NodeSelector", BeEmpty())))
		set.Pods().Should(ConsistOf(HaveField("Node.Hostname", "left"), HaveField("Node.Hostname", "right")))
	})
})

var _ = Describe("A machine", func() {
	var trial *framework.Trial
	var front *appsv1.Deployment
	BeforeEach(func() {
		trial = env.Trial(GinkgoTB(), twoWorkers(), framework.Needs(framework.NodeFailures))
		front = &appsv1.Deployment{ObjectMeta: named("front"), Spec: appsv1.DeploymentSpec{Selector: webSelector, Template: webPods()}}
		front.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: corev1.NodeSelectorTerm{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "side", Operator: corev1.NodeSelectorOpIn, Values: []string{"left"}}},
			}}},
		}}
		create(trial, front, agents())
		trial.Deployment("front").Pods().Should(match.BeReady(), match.RunOn("left"))
	})
	agentPods := func() framework.Selection[framework.Pod] {
		return framework.Get[*appsv1.DaemonSet](trial, "agent").Pods()
	}
	disruptedBy := func(reason string) OmegaMatcher {
		return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", corev1.DisruptionTarget), HaveField("Reason", reason))))
	}

	It("is drained as far as the budgets allow, and keeps its daemons", func() {
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: named("front"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: webSelector, MinAvailable: new(intstr.FromInt32(1))}}
		create(trial, budget)
		framework.Get[*policyv1.PodDisruptionBudget](trial, "front").Should(HaveField("Status.CurrentHealthy", int32(1)))
		// A drain waits for a budget until its context ends. On a busy cluster that may be before it has asked for an eviction.
		Eventually(func() error {
			ctx, cancel := context.WithTimeout(trial.Context(), 3*time.Second)
			defer cancel()
			return trial.TryDrainNode(ctx, "left")
		}).Should(MatchError(ContainSubstring("The disruption budget front needs 1 healthy pods")))

		Expect(trial.Client().Delete(trial.Context(), budget)).To(Succeed())
		trial.DrainNode("left")
		trial.Node("left").Should(HaveField("Spec.Unschedulable", true))
		trial.Deployment("front").Pods().Should(match.BeReady(), match.RunOn("right"))
		agentPods().Should(HaveLen(2), match.BeReady())

		trial.RecoverNode("left")
		trial.Node("left").Should(HaveField("Spec.Unschedulable", false))
	})

	It("loses its pods when it fails, and they stop only once it is back", slow, func() {
		create(trial, pod("patient", onLeft), pod("hasty", func(p *corev1.PodSpec) {
			onLeft(p)
			p.Tolerations = []corev1.Toleration{{
				Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(1)),
			}}
		}))
		trial.DisconnectNode("left")
		trial.Node("left").Should(match.HaveCondition(corev1.NodeReady, corev1.ConditionUnknown, "NodeStatusUnknown"))
		trial.Pod("patient").Should(inPhase(corev1.PodRunning), Not(match.BeReady()), Not(beTerminating()))
		trial.Deployment("front").Should(match.HaveReadyReplicas(0))
		trial.Pod("hasty").Should(beTerminating(), disruptedBy("DeletionByTaintManager"))

		trial.FailNode("left")
		trial.Pod("patient").Should(inPhase(corev1.PodRunning), beTerminating(), disruptedBy("DeletionByTaintManager"))
		trial.Deployment("front").Pods().Should(match.BeReady(), match.RunOn("right"))
		agentPods().Should(HaveLen(2))

		trial.RecoverNode("left")
		trial.Pod("patient").ShouldBeAbsent()
		agentPods().Should(HaveLen(2), match.BeReady())
	})

	It("takes its pods along when it is removed", slow, func() {
		watched := pod("watched", onLeft)
		watched.Finalizers = held
		create(trial, watched)
		trial.RemoveNode("left")
		trial.Node("left").ShouldBeAbsent()
		trial.Pod("watched").Should(inPhase(corev1.PodFailed), beTerminating(), disruptedBy("DeletionByPodGC"))
		trial.Deployment("front").Pods().Should(match.BeReady(), match.RunOn("right"))
		Expect(framework.Get[*appsv1.DaemonSet](trial, "agent").Should().Status.DesiredNumberScheduled).To(BeEquivalentTo(1))
	})
})
