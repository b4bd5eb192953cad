package conformance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// Should with no matcher returns the first state at rest, so these specs fail if the trial settles on a complaint that is out of date.
var _ = Describe("A trial settles only once a pod has started whose obstacle is gone:", slow, func() {
	var trial *framework.Trial
	BeforeEach(func() { trial = env.Trial(GinkgoTB(), twoWorkers()) })
	remove := func(object client.Object) {
		GinkgoHelper()
		Expect(trial.Client().Delete(trial.Context(), object)).To(Succeed())
	}

	It("a full quota", func() {
		quota := &corev1.ResourceQuota{ObjectMeta: named("none"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("0")}}}
		create(trial, quota)
		framework.Get[*corev1.ResourceQuota](trial, "none").Should()
		front := &appsv1.Deployment{ObjectMeta: named("front"), Spec: appsv1.DeploymentSpec{Selector: webSelector, Template: webPods()}}
		create(trial, webSet(1), front, agents(), job("once", corev1.RestartPolicyNever, "exit 0"))
		framework.List[*corev1.Pod](trial, "").ShouldBeEmpty()
		// After this many tries, each controller waits for more than a second.
		framework.List[*corev1.Event](trial, "").Should(ContainElement(And(HaveField("Reason", "FailedCreate"), HaveField("Count", BeNumerically(">=", 9)))))

		remove(quota)
		Expect(trial.StatefulSet("web").Should()).To(match.BeReady())
		Expect(trial.Deployment("front").Should()).To(match.BeReady())
		Expect(framework.Get[*appsv1.DaemonSet](trial, "agent").Should()).To(match.BeReady())
		trial.Settle() // unlike Should, it waits for a Job of any age
		Expect(framework.Get[*batchv1.Job](trial, "once").Should().Status.Succeeded).To(BeEquivalentTo(1))
	})

	It("a template that named a missing account", func() {
		account := func(name string) fill.Filler[appsv1.StatefulSet] {
			return fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.ServiceAccountName = name })
		}
		web := framework.Apply(trial, webSet(1), account("runner"))
		web.Pod("web-0").ShouldBeAbsent()
		web.Update(account("default"))
		Expect(web.StatefulSet("web").Should()).To(match.BeReady())
	})

	It("a Node's label", func() {
		create(trial, pod("picky", func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{trial.Namespace(): "yes"} }))
		trial.Pod("picky").Should(beUnschedulable("didn't match Pod's node affinity/selector"))
		label := func(value string) {
			patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"`+trial.Namespace()+`":`+value+`}}}`))
			Expect(trial.Client().Patch(trial.Context(), trial.Node("left").Midway().Should(), patch)).To(Succeed())
		}
		label(`"yes"`)
		defer label("null")
		Expect(trial.Pod("picky").Should()).To(match.BeReady())
	})

	DescribeTable("another pod", func(why string, rivalry func(*corev1.PodSpec)) {
		rival := func(name string) *corev1.Pod {
			p := pod(name, onLeft)
			p.Labels = webPods().Labels
			rivalry(&p.Spec)
			return p
		}
		first := rival("first")
		create(trial, first)
		trial.Pod("first").Should(match.BeReady())
		create(trial, rival("second"))
		trial.Pod("second").Should(beUnschedulable(why))
		remove(first)
		Expect(trial.Pod("second").Should()).To(match.BeReady())
	},
		Entry("that took the room", "Insufficient memory", func(p *corev1.PodSpec) {
			all := trial.Node("left").Should().Status.Allocatable.Memory().Value()
			p.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(all/3*2, resource.BinarySI)}
		}),
		Entry("that it must not be beside", "didn't match pod anti-affinity rules", func(p *corev1.PodSpec) {
			p.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: webSelector, TopologyKey: corev1.LabelHostname}},
			}}
		}),
	)

	It("a missing claim", func() {
		create(trial, pod("user", func(p *corev1.PodSpec) {
			source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}
			p.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
			p.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
		}))
		trial.Pod("user").Should(beUnschedulable(`persistentvolumeclaim "data" not found`))
		create(trial, &corev1.PersistentVolumeClaim{ObjectMeta: named("data"), Spec: smallClaim(nil)})
		Expect(trial.Pod("user").Should()).To(match.BeReady())
	})

	It("a gate", func() {
		const open corev1.PodConditionType = "example.com/open"
		gated := pod("gated", func(p *corev1.PodSpec) {
			p.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/wait"}}
			p.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: open}}
		})
		create(trial, gated)
		trial.Pod("gated").Should(match.HaveCondition(corev1.PodScheduled, corev1.ConditionFalse, corev1.PodReasonSchedulingGated))
		Expect(trial.Client().Patch(trial.Context(), gated, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"schedulingGates":null}}`)))).To(Succeed())
		Expect(trial.Pod("gated").Should()).To(match.HaveCondition(corev1.PodReady, corev1.ConditionFalse, "ReadinessGatesNotReady"))

		patch := client.RawPatch(types.StrategicMergePatchType, []byte(`{"status":{"conditions":[{"type":"`+open+`","status":"True"}]}}`))
		Expect(trial.Client().Status().Patch(trial.Context(), gated, patch)).To(Succeed())
		Expect(trial.Pod("gated").Should()).To(match.BeReady())
	})
})
