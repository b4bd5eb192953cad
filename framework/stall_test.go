package framework_test

import (
	"context"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var nextImage = fill.Set(func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "db:2" })

func TestAStuckRolloutCanBeTested(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, statefulSet("db", 3))
	db := s.StatefulSet("db")
	db.ShouldStayDuring(func() { s.Update(withEnvFrom("settings")) }, match.HaveReadyReplicas(BeNumerically(">=", 2)))
	db.Should(match.HaveReadyReplicas(2), match.HaveContainer("main", match.HaveEnvFrom("settings")))
	db.ShouldNot(match.BeReady())
	db.Pods().Should(HaveLen(3), ContainElement(match.BeWaiting("settings")))
	db.Pods().Midway().Should(onWorkers)
	db.Pods().Should(ContainElement(match.HaveContainer("main", match.HaveEnvFrom("settings"))))
	s.Pod("db-0").Should(match.BeReady())

	quorum := match.HaveReadyReplicas(BeNumerically(">=", 2))
	NewWithT(t).Expect(db.Within(time.Second).TryShould(t.Context(), quorum)).Error().To(MatchError(ContainSubstring("only with the old pods")))
	db.ShouldStayDuring(s.Settle, quorum)
	_, err := db.Pods().Within(time.Second).TryShould(t.Context(), HaveLen(3))
	NewWithT(t).Expect(err).To(MatchError(HavePrefix(
		`The list of pods of StatefulSet "db" is as wanted only with the old pods, and the rollout of StatefulSet "db" is stuck: Pod "db-2" cannot start`)))
}

func TestAStagedRolloutCanBeStuckToo(t *testing.T) {
	t.Parallel()
	db := statefulSet("db", 3)
	db.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(2))}
	s := framework.Run(t, env, db)
	pods := s.StatefulSet("db").Pods()
	pods.Should(onWorkers)
	s.Update(withImage("db:2"))
	pods.Should(onWorkers)
	s.Update(withEnvFrom("settings"))
	_, err := pods.Within(time.Second).TryShould(t.Context(), onWorkers)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`is stuck: Pod "db-2" cannot start`)))
}

func TestAHeldRolloutCanBeTested(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, deployment("web", statefulSet("db", 3)))
	web := s.Deployment("web")
	web.Should(match.BeReady())
	s.HoldPods()
	s.Update(nextImage)
	web.Should(match.HaveReadyReplicas(3), HaveField("Status.UpdatedReplicas", int32(1)))
	web.Pods().Should(HaveLen(4))
	s.ReleasePods()
	web.Should(match.BeReady())
}

func TestARolloutWhosePodsAreRefusedIsStuck(t *testing.T) {
	t.Parallel()
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "two"}, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("2")}}}
	trial := env.Trial(t, framework.WithObjects(quota))
	framework.Get[*corev1.ResourceQuota](trial, "two").Should()
	s := framework.Apply(trial, deployment("web", statefulSet("db", 2)))
	s.Deployment("web").Should(match.BeReady())
	s.Update(nextImage)
	_, err := s.Deployment("web").Within(time.Second).TryShould(t.Context(), match.HaveReadyReplicas(2))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("is stuck: the API server refuses its new pods")))
	s.Deployment("web").Midway().Should(match.HaveReadyReplicas(2))
}

func TestWorkloadsThatRestLateOrNeverHoldUpNoPositiveWait(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	web, ordered, unplaced := deployment("web", statefulSet("db", 1)), statefulSet("ordered", 3), statefulSet("unplaced", 1)
	web.Spec.MinReadySeconds, ordered.Spec.MinReadySeconds, ordered.Spec.PodManagementPolicy = 500, 500, ""
	unplaced.Spec.Template.Spec.SchedulerName = "another"
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "idle"}, Spec: batchv1.JobSpec{Parallelism: new(int32(0)), Template: statefulSet("idle", 1).Spec.Template}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	framework.Apply(trial, ordered)
	framework.Apply(trial, unplaced)
	framework.Apply(trial, job)
	pinned := statefulSet("pinned", 1)
	pinned.Spec.Template.Spec.NodeName = "elsewhere"
	framework.Apply(trial, pinned)
	s := framework.Apply(trial, web)
	s.Deployment("web").Should(match.HaveReadyReplicas(1))
	s.StatefulSet("ordered").Should(match.HaveReplicas(3), match.HaveReadyReplicas(1))

	s.Update(nextImage)
	_, err := s.Deployment("web").Within(time.Second).Pods().TryShould(t.Context(), onWorkers)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("it waits out its minReadySeconds")))
}

func TestAWaitOutlastsAStallThatEnds(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, deployment("web", statefulSet("db", 2)))
	s.Deployment("web").Should(match.BeReady())
	s.Update(fill.Set(func(d *appsv1.Deployment) { d.Spec.Template.Spec.NodeSelector = map[string]string{"new": "yes"} }))
	var label sync.Once
	s.Deployment("web").Within(time.Minute).Should(match.HaveReadyReplicas(2), Satisfy(func(*appsv1.Deployment) bool {
		label.Do(func() { // the stall has been seen by now
			node := s.Node("worker-0").Midway().Should()
			node.Labels["new"] = "yes"
			NewWithT(t).Expect(s.Client().Update(t.Context(), node)).To(Succeed())
		})
		return true
	}))
}

func TestANegatedPlacementMeansNoPod(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	s := framework.Run(t, env, statefulSet("db", 2), withOnePerNode())
	pods := s.StatefulSet("db").Pods()
	taken := pods.Should()[0].Node.Hostname
	pods.Should(Not(match.RunOnNodesWith("type=etcd")))
	_, err := pods.Within(time.Second).TryShould(t.Context(), Not(match.RunOn(taken)))
	g.Expect(err).To(MatchError(ContainSubstring("db-0 is on " + taken + ", but no pod should run on one of " + taken)))
	pods.Should(Not(match.RunOn("worker-10", "spare")))
	_, err = pods.Within(time.Second).TryShould(t.Context(), Not(Or(match.RunOn("spare"), match.RunOn(taken))))
	g.Expect(err).To(MatchError(ContainSubstring("db-0 is on " + taken)))
	pods.Should(Or(Not(match.RunOn(taken)), Not(match.RunOn("spare"))))
	_, err = pods.TryShould(t.Context(), Not(match.RunOn("wroker-1")))
	g.Expect(err).To(MatchError(ContainSubstring(`the trial has no machine "wroker-1"; did you mean "worker-1"?`)))
	s.Update(withReplicas(4))
	_, err = pods.Within(time.Second).TryShould(t.Context(), Not(match.RunOnNodesWith("type=etcd")))
	g.Expect(err).To(MatchError(ContainSubstring("has no node yet")))
}

func TestAVolumeThatNothingMountsBlocksNoPod(t *testing.T) {
	t.Parallel()
	db := statefulSet("db", 1)
	db.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "spare", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "missing"}}}}
	framework.Run(t, env, db).StatefulSet("db").Should(match.BeReady())
}

func TestMidwaySeesAPhaseThatARequeueEnds(t *testing.T) {
	t.Parallel()
	polls := 0
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		if polls++; polls == 1 {
			return ctrl.Result{RequeueAfter: time.Hour}, c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "lock"}})
		}
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "lock"}}))
	})), source())
	s.ConfigMap("lock").Midway().Should()
	s.ConfigMap("lock").ShouldBeAbsent()
}

func TestAConditionStaysThroughAnUpdate(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, flaw{timing: atOnce}.operator(false)), shop())
	views{trial: s.Trial}.shop().ShouldStayDuring(func() { s.Update(upgrade) },
		match.HaveCondition("Degraded", "False"), Not(match.HaveCondition("Degraded", "True")))
}

func TestWhatIsAboutToBeCollectedDoesNotPass(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, reconciling(mirror)), source())
	s.ConfigMap("mirror").Should()
	// The garbage collector deletes the mirror, but this finalizer of Kubernetes' own keeps it in sight.
	live := read(t, s.Trial, "mirror")
	live.Finalizers = []string{"kubernetes.io/slow"}
	g := NewWithT(t)
	g.Expect(s.Client().Update(t.Context(), live)).To(Succeed())
	s.Delete()
	_, err := s.ConfigMap("mirror").Within(time.Second).TryShould(t.Context(), match.HaveData("colour", "red"))
	g.Expect(err).To(MatchError(MatchRegexp(`is as wanted for now, but .*ConfigMap "mirror" (is being deleted|are gone)`)))
	s.ConfigMap("mirror").Should(HaveField("DeletionTimestamp", Not(BeNil())))
}

func TestAStatusThatKubernetesHasYetToWriteDoesNotPass(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	db := framework.Apply(trial, statefulSet("db", 3))
	budget := framework.Apply(trial, &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "db"},
		Spec: policyv1.PodDisruptionBudgetSpec{Selector: db.Config().Spec.Selector, MinAvailable: new(intstr.FromInt32(1))}})
	g := NewWithT(t)
	for n := range int32(3) {
		budget.Update(fill.Set(func(b *policyv1.PodDisruptionBudget) { b.Spec.MinAvailable = new(intstr.FromInt32(n)) }))
		g.Expect(framework.Get[*policyv1.PodDisruptionBudget](trial, "db").Should().Status.DisruptionsAllowed).To(Equal(3 - n))
	}

	class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: trial.Namespace()}, Provisioner: "disk.example.com"}
	framework.Apply(trial, class)
	framework.Apply(trial, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &class.Name, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": resource.MustParse("1Gi")}},
	}})
	g.Expect(framework.Get[*corev1.PersistentVolumeClaim](trial, "data").Should().Status.Phase).To(Equal(corev1.ClaimBound))
}
