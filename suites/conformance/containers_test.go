package conformance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func exiting(name string, policy corev1.RestartPolicy, script string) *corev1.Pod {
	return pod(name, func(p *corev1.PodSpec) {
		p.RestartPolicy = policy
		runs(&p.Containers[0], script)
	})
}

func inPhase(phase corev1.PodPhase) types.GomegaMatcher { return HaveField("Status.Phase", phase) }

// endedWith matches a container's state.
func endedWith(code int32, reason string) types.GomegaMatcher {
	return HaveField("Terminated", And(Not(BeNil()), HaveField("ExitCode", code), HaveField("Reason", reason)))
}

func haveEnded(code int32, reason string) types.GomegaMatcher {
	return HaveField("Status.ContainerStatuses", ConsistOf(And(HaveField("State", endedWith(code, reason)), HaveField("RestartCount", BeZero()))))
}

// beCrashLooping matches a container's status.
func beCrashLooping(code int32, reason string) types.GomegaMatcher {
	return And(
		beWaiting("CrashLoopBackOff", MatchRegexp(`^back-off \w+ restarting failed container=\w+ pod=`)),
		HaveField("RestartCount", BeNumerically(">=", 1)), HaveField("LastTerminationState", endedWith(code, reason)),
	)
}

func job(name string, policy corev1.RestartPolicy, script string) *batchv1.Job {
	template := corev1.PodTemplateSpec{Spec: exiting(name, policy, script).Spec}
	return &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: template}}
}

const idles = `trap "exit 0" TERM; sleep 86400 & wait`

var _ = Describe("A container", func() {
	var trial *framework.Trial
	BeforeEach(func() { trial = env.Trial(GinkgoTB()) })

	failingInit := func(name string, policy corev1.RestartPolicy) *corev1.Pod {
		p := exiting(name, policy, idles)
		p.Spec.InitContainers = []corev1.Container{idleContainer("prepare")}
		runs(&p.Spec.InitContainers[0], "exit 4")
		return p
	}
	behindInit := HaveField("Status.ContainerStatuses", ConsistOf(beWaiting("PodInitializing", BeEmpty())))

	It("ends its pod if it is not to restart", func() {
		greedy := exiting("greedy", corev1.RestartPolicyNever, "sleep 2; exec tail /dev/zero")
		greedy.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")}
		mimic(trial, framework.Exit(3), "failing")
		mimic(trial, framework.Exit(0), "done")
		mimic(trial, framework.OOMKilled(), "greedy")
		mimic(trial, framework.Exit(4).In("prepare"), "unprepared")
		create(trial, exiting("failing", corev1.RestartPolicyNever, "exit 3"), exiting("done", corev1.RestartPolicyOnFailure, "exit 0"),
			greedy, failingInit("unprepared", corev1.RestartPolicyNever))

		trial.Pod("failing").Should(inPhase(corev1.PodFailed), haveEnded(3, "Error"), match.HaveCondition(corev1.PodReady, corev1.ConditionFalse, "PodFailed"))
		trial.Pod("done").Should(inPhase(corev1.PodSucceeded), haveEnded(0, "Completed"))
		killed := haveEnded(137, "OOMKilled")
		if !simulated { // containerd can learn of the exit before it learns of the cause, and then reports none
			killed = Or(killed, haveEnded(137, "Error"))
		}
		trial.Pod("greedy").Should(inPhase(corev1.PodFailed), killed)
		trial.Pod("unprepared").Should(inPhase(corev1.PodFailed), behindInit,
			HaveField("Status.InitContainerStatuses", ConsistOf(HaveField("State", endedWith(4, "Error")))))
	})

	It("is restarted and counted as its policy says", func() {
		mimic(trial, framework.Exit(3), "failing")
		mimic(trial, framework.Exit(0), "done")
		mimic(trial, framework.Exit(4).In("prepare"), "unprepared")
		create(trial, exiting("failing", corev1.RestartPolicyOnFailure, "exit 3"), exiting("done", corev1.RestartPolicyAlways, "exit 0"),
			failingInit("unprepared", corev1.RestartPolicyAlways))

		// Real containers take turns at starting again, so there may be no moment at which all of them wait.
		trial.Pod("failing").Midway().Should(inPhase(corev1.PodRunning), HaveField("Status.ContainerStatuses", ConsistOf(beCrashLooping(3, "Error"))))
		trial.Pod("done").Midway().Should(inPhase(corev1.PodRunning), HaveField("Status.ContainerStatuses", ConsistOf(beCrashLooping(0, "Completed"))))
		trial.Pod("unprepared").Midway().Should(inPhase(corev1.PodPending), behindInit,
			HaveField("Status.InitContainerStatuses", ConsistOf(beCrashLooping(4, "Error"))))
	})

	It("can run without being ready, and the trial still settles", func() {
		mimic(trial, framework.StayUnready(), "sick")
		create(trial, pod("sick", func(p *corev1.PodSpec) {
			never := corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"sh", "-c", "exit 1"}}}
			p.Containers[0].ReadinessProbe = &corev1.Probe{ProbeHandler: never, PeriodSeconds: 1, TimeoutSeconds: 10}
		}))
		trial.Pod("sick").ShouldNot(match.BeReady())
		trial.Pod("sick").Should(inPhase(corev1.PodRunning), match.HaveCondition(corev1.PodReady, corev1.ConditionFalse, "ContainersNotReady"),
			HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Running", Not(BeNil())))))
	})

	It("is stopped at the deadline of its pod or its Job", func() {
		late := job("late", corev1.RestartPolicyNever, idles)
		late.Spec.ActiveDeadlineSeconds = new(int64(2))
		mimic(trial, framework.StayRunning(), "job/late")
		create(trial, late, pod("slow", func(p *corev1.PodSpec) { p.ActiveDeadlineSeconds = new(int64(2)) }))

		trial.Pod("slow").Should(inPhase(corev1.PodFailed), HaveField("Status.Reason", "DeadlineExceeded"))
		framework.Get[*batchv1.Job](trial, "late").Should(match.HaveCondition(batchv1.JobFailed, corev1.ConditionTrue, "DeadlineExceeded"))
	})

	It("fails its Job under either policy", func() {
		mimic(trial, framework.Exit(1))
		create(trial, job("never", corev1.RestartPolicyNever, "exit 1"), job("on-failure", corev1.RestartPolicyOnFailure, "exit 1"))
		for _, name := range []string{"never", "on-failure"} {
			framework.Get[*batchv1.Job](trial, name).Should(match.HaveCondition(batchv1.JobFailed, corev1.ConditionTrue, "BackoffLimitExceeded"))
		}
	})

	It("keeps its Job active, and its deleted pod terminating, for as long as it runs", func() {
		stubborn := exiting("stubborn", corev1.RestartPolicyAlways, `trap "" TERM; sleep 86400`)
		stubborn.Spec.TerminationGracePeriodSeconds = new(int64(3600))
		mimic(trial, framework.StayTerminating())
		create(trial, job("long", corev1.RestartPolicyNever, idles), stubborn)
		// A real kubelet does not say that a container will go on, so such a trial does not settle there.
		framework.Get[*batchv1.Job](trial, "long").Midway().Should(HaveField("Status.Active", int32(1)), HaveField("Status.Ready", HaveValue(Equal(int32(1)))))
		trial.Pod("stubborn").Midway().Should(match.BeReady())

		Expect(trial.Client().Delete(trial.Context(), stubborn)).To(Succeed())
		trial.Pod("stubborn").Midway().Should(beTerminating(), inPhase(corev1.PodRunning))
	})
})
