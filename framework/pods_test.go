package framework_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// These tests give most waits no matcher, and judge what they return: the first state at rest has to be the right one.

func migration(policy corev1.RestartPolicy, backoffLimit int32) *batchv1.Job {
	template := statefulSet("migrate", 1).Spec.Template
	template.Spec.RestartPolicy = policy
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "migrate"}, Spec: batchv1.JobSpec{BackoffLimit: &backoffLimit, Template: template}}
}

func deploymentOf(name string, replicas int32) *appsv1.Deployment {
	set := statefulSet(name, replicas)
	return &appsv1.Deployment{ObjectMeta: set.ObjectMeta, Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: set.Spec.Selector, Template: set.Spec.Template}}
}

func TestAJobWhosePodsCrashFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		job  *batchv1.Job
		pods int
	}{
		"Never":                  {migration(corev1.RestartPolicyNever, 0), 1},
		"Never, with retries":    {migration(corev1.RestartPolicyNever, 2), 3},
		"OnFailure":              {migration(corev1.RestartPolicyOnFailure, 0), 0},
		"OnFailure, six retries": {migration(corev1.RestartPolicyOnFailure, 6), 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, trial := NewWithT(t), env.Trial(t)
			trial.FailPods()
			framework.Apply(trial, c.job)
			g.Expect(framework.Get[*batchv1.Job](trial, "migrate").Should()).To(match.HaveCondition(batchv1.JobFailed, corev1.ConditionTrue, "BackoffLimitExceeded"))
			framework.List[*corev1.Pod](trial, "").Should(HaveLen(c.pods))
		})
	}
}

func TestAJobSucceedsAfterTheExitsThatWereCounted(t *testing.T) {
	t.Parallel()
	job := framework.Apply(env.Trial(t, framework.SteerPods(framework.Exit(2).Times(2), "job/migrate")), migration(corev1.RestartPolicyNever, 6))
	NewWithT(t).Expect(framework.Get[*batchv1.Job](job.Trial, "migrate").Should().Status).To(And(HaveField("Failed", int32(2)), HaveField("Succeeded", int32(1))))
}

func TestRestartsThatReachTheLimitFailAJobThatWouldThenSucceed(t *testing.T) {
	t.Parallel()
	for exits, outcome := range map[int]batchv1.JobConditionType{2: batchv1.JobComplete, 3: batchv1.JobFailed} {
		job := framework.Apply(env.Trial(t, framework.SteerPods(framework.Exit(1).Times(exits))), migration(corev1.RestartPolicyOnFailure, 3))
		NewWithT(t).Expect(framework.Get[*batchv1.Job](job.Trial, "migrate").Should().Status.Conditions).To(ContainElement(HaveField("Type", outcome)))
	}
}

func TestAJobsPodThatLosesItsMachineHasFailed(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*framework.Trial, string){
		"drained": (*framework.Trial).DrainNode, "failed": (*framework.Trial).FailNode, "removed": (*framework.Trial).RemoveNode,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial := env.Trial(t, framework.SteerPods(framework.StayRunning()))
			framework.Apply(trial, migration(corev1.RestartPolicyNever, 1))
			job := framework.Get[*batchv1.Job](trial, "migrate")
			lose(trial, job.Pods().Should()[0].Node.Hostname)
			NewWithT(t).Expect(job.Should().Status).To(And(HaveField("Succeeded", BeZero()), HaveField("Failed", int32(1)), HaveField("Active", int32(1))))
		})
	}
}

func TestATrialSettlesWithAJobThatIsKeptRunning(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t, framework.SteerPods(framework.StayRunning(), "job/migrate"))
	framework.Apply(trial, migration(corev1.RestartPolicyNever, 0))
	job := framework.Get[*batchv1.Job](trial, "migrate")
	trial.Settle()
	g.Expect(job.Should().Status).To(And(HaveField("Active", int32(1)), HaveField("Ready", HaveValue(Equal(int32(1))))))
	trial.ReleasePods()
	g.Expect(job.Should()).To(match.HaveCondition(batchv1.JobComplete, corev1.ConditionTrue, "CompletionsReached"))
}

func TestEachPodRestartsAsOftenAsItIsTold(t *testing.T) {
	t.Parallel()
	db := framework.Run(t, env, statefulSet("db", 2))
	db.Settle()
	db.SteerPods(framework.OOMKilled().In("main").Times(5), "statefulset/db")
	NewWithT(t).Expect(db.StatefulSet("db").Pods().Should()).To(And(match.BeReady(), HaveEach(HaveField("Status.ContainerStatuses", ConsistOf(And(
		HaveField("RestartCount", int32(5)), HaveField("LastTerminationState.Terminated.Reason", "OOMKilled"),
	))))))
}

func TestAWorkloadGoesOnAsFarAsItCanPastAPodThatStaysTerminating(t *testing.T) {
	t.Parallel()
	for strategy, replaced := range map[appsv1.DeploymentStrategyType]int32{appsv1.RollingUpdateDeploymentStrategyType: 2, appsv1.RecreateDeploymentStrategyType: 0} {
		t.Run(string(strategy), func(t *testing.T) {
			t.Parallel()
			g, base := NewWithT(t), deploymentOf("web", 2)
			base.Spec.Strategy.Type = strategy
			web := framework.Apply(env.Trial(t, framework.SteerPods(framework.StayTerminating(), "deployment/web")), base)
			web.Settle() // only a pod that runs can stay terminating
			web.Update(fill.Set(func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "db:2" }))
			pods := framework.List[*corev1.Pod](web.Trial, "")
			g.Expect(web.Deployment("web").Should().Status.UpdatedReplicas).To(Equal(replaced))
			g.Expect(pods.Should()).To(HaveLen(int(2 + replaced)))

			web.ReleasePods()
			g.Expect(pods.Should()).To(And(HaveLen(2), HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", "db:2"))))))
		})
	}
}

func TestAResizeWaitsForRoomOnItsNode(t *testing.T) {
	t.Parallel()
	cpus := func(n string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(n)}
	}
	g, trial := NewWithT(t), env.Trial(t, framework.WithNodes(framework.Node{Hostname: "small", Allocatable: cpus("4")}))
	db := framework.Apply(trial, statefulSet("db", 2), fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.Containers[0].Resources.Requests = cpus("2") }))
	pod := db.Pod("db-0").Should()
	if pod.Status.ContainerStatuses[0].Resources == nil {
		t.Skip("pods can be resized from Kubernetes 1.33")
	}
	pod.Spec.Containers[0].Resources.Requests = cpus("3")
	g.Expect(trial.Client().SubResource("resize").Update(t.Context(), pod)).To(Succeed())
	g.Expect(db.Pod("db-0").Should()).To(match.HaveCondition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonDeferred))

	db.Update(withReplicas(1))
	g.Expect(db.Pod("db-0").Should().Status.ContainerStatuses[0].Resources.Requests.Cpu().String()).To(Equal("3"))
}

func TestTheReportSaysHowAContainerHasFailed(t *testing.T) {
	t.Parallel()
	for want, behavior := range map[string]framework.Behavior{
		`db-0: CrashLoopBackOff: back-off 10s .*: container "main" ended with exit code 137 \(OOMKilled\)`: framework.OOMKilled(),
		`db-0: container "main" runs, and the test keeps it from being ready`:                              framework.StayUnready(),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
				framework.Apply(trial, statefulSet("db", 1)).StatefulSet("db").Within(time.Second).Should(match.BeReady())
			}, framework.SteerPods(behavior))).To(MatchRegexp(want))
		})
	}
}

func TestABehaviorThatCannotApplyFailsTheTest(t *testing.T) {
	t.Parallel()
	for want, steer := range map[string]framework.Option{
		`names the container "mian"`:             framework.SteerPods(framework.Exit(1).In("mian")),
		"did you mean statefulset/db?":           framework.SteerPods(framework.Exit(1), "statefulset/bd"),
		"an exit code is from 0 to 255":          framework.SteerPods(framework.Exit(-1)),
		"Times(0): it takes a number from 1":     framework.SteerPods(framework.Exit(1).Times(0)),
		"is for Exit and OOMKilled":              framework.SteerPods(framework.StayUnready().Times(2)),
		"is for Exit, OOMKilled and StayUnready": framework.SteerPods(framework.StayRunning().In("main")),
	} {
		NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) { framework.Apply(trial, statefulSet("db", 1)) }, steer)).To(ContainSubstring(want))
	}
}
