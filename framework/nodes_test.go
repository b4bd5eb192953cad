package framework_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func daemonSet(name string) *appsv1.DaemonSet {
	set := statefulSet(name, 1)
	return &appsv1.DaemonSet{ObjectMeta: set.ObjectMeta, Spec: appsv1.DaemonSetSpec{Selector: set.Spec.Selector, Template: set.Spec.Template}}
}

func TestADaemonSetFollowsItsTrialsNodes(t *testing.T) {
	t.Parallel()
	env.Trial(t).Nodes()
	g, agent := NewWithT(t), framework.Run(t, env, daemonSet("agent"))
	set := framework.Get[*appsv1.DaemonSet](agent.Trial, "agent")
	g.Expect(set.Should().Status).To(And(HaveField("DesiredNumberScheduled", int32(3)), HaveField("NumberReady", int32(3))))

	taint := func(hostname string, effect corev1.TaintEffect) {
		node := agent.Node(hostname).Should()
		node.Spec.Taints = []corev1.Taint{{Key: "example.test/out", Effect: effect}}
		g.Expect(agent.Client().Update(t.Context(), node)).To(Succeed())
	}
	taint("worker-0", corev1.TaintEffectNoExecute)
	g.Expect(set.Should().Status).To(And(HaveField("DesiredNumberScheduled", int32(2)), HaveField("NumberReady", int32(2))))
	taint("worker-1", corev1.TaintEffectNoSchedule)
	g.Expect(set.Pods().Should()).To(HaveLen(2))
	agent.Update(fill.Set(func(d *appsv1.DaemonSet) { d.Labels = map[string]string{"looked-at": "again"} }))
	set.Should(HaveField("Status.NumberReady", int32(1)), HaveField("Status.NumberMisscheduled", int32(1)))
}

func TestAMachineHasTheConditionThatItsTaintStandsFor(t *testing.T) {
	t.Parallel()
	tainted := func(hostname, key string) framework.Node {
		return framework.Node{Hostname: hostname, Taints: []corev1.Taint{{Key: key, Effect: corev1.TaintEffectNoSchedule}}}
	}
	trial := env.Trial(t, framework.WithNodes(tainted("full", corev1.TaintNodeDiskPressure), tainted("cordoned", corev1.TaintNodeUnschedulable)))
	framework.Apply(trial, statefulSet("db", 1)).Pod("db-0").Should(HaveField("Spec.NodeName", BeEmpty()))
	trial.Node("full").Should(HaveField("Spec.Taints", HaveLen(1)), HaveField("Status.Conditions", ContainElement(HaveField("Type", corev1.NodeDiskPressure))))
	trial.Node("cordoned").Should(HaveField("Spec.Taints", HaveLen(1)), HaveField("Spec.Unschedulable", true))
}

func TestADaemonSetInSomebodyElsesNamespaceKeepsToItsTrialsNodes(t *testing.T) {
	t.Parallel()
	env.Trial(t).Nodes()
	trial := env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		set := daemonSet(src.Namespace)
		set.Namespace = "kube-system"
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, set))
	}))
	framework.Apply(trial, source())
	_, err := kubernetes.NewForConfigOrDie(trial.RESTConfig()).AppsV1().DaemonSets("default").Create(t.Context(), daemonSet(trial.Namespace()), metav1.CreateOptions{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, namespace := range []string{"kube-system", "default"} {
		framework.Get[*appsv1.DaemonSet](trial, trial.Namespace()).In(namespace).Within(time.Minute).
			Should(HaveField("Status.NumberReady", int32(3)), HaveField("Status.DesiredNumberScheduled", int32(3)))
	}
}

func TestAStatefulSetsPodOnAFailedNodeIsReplacedOnlyOnceTheNodeIsGone(t *testing.T) {
	t.Parallel()
	g, db := NewWithT(t), framework.Run(t, env, statefulSet("db", 1))
	before := db.StatefulSet("db").Pods().Should()[0]
	db.FailNode(before.Node.Hostname)
	g.Expect(db.Pod("db-0").Should()).To(And(HaveField("UID", before.UID), HaveField("DeletionTimestamp", Not(BeNil()))))
	g.Expect(db.StatefulSet("db").Should()).To(match.HaveReadyReplicas(0))
	db.DrainNode(before.Node.Hostname) // which does not wait for a pod that cannot stop

	db.RemoveNode(before.Node.Hostname)
	g.Expect(db.StatefulSet("db").Pods().Should()).To(And(match.BeReady(), Not(match.RunOn(before.Node.Hostname))))
	g.Expect(db.Nodes()).To(HaveLen(2))
}

func TestAMachineOrAServiceThatTheTrialLacksFailsTheTest(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	g.Expect(failureOf(t, func(trial *framework.Trial) { trial.FailNode("worker0") })).To(ContainSubstring(`the trial has no node "worker0"`))
	g.Expect(failureOf(t, func(trial *framework.Trial) { trial.SetLoadBalancer("front", "198.51.100.7") })).To(ContainSubstring(`the trial has no Service "front"`))
}
