package docs_test

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func TestTheSnippetOfFailingPods(t *testing.T) {
	t.Parallel()
	m := framework.Run(t, env, sample, WithSize(3))
	m.StatefulSet("sample").Should(match.BeReady())

	m.SteerPods(framework.OOMKilled(), "sample-1")
	m.Pod("sample-1").Should(match.BeWaiting("CrashLoopBackOff"))
	m.StatefulSet("sample").Should(match.HaveReadyReplicas(2))

	m.ReleasePods("sample-1")
	m.StatefulSet("sample").Should(match.BeReady())
}

func TestTheSnippetOfAFailingJob(t *testing.T) {
	t.Parallel()
	migration := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "migrate"}, Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyOnFailure, Containers: []corev1.Container{{Name: "migrate", Image: "migrate:1"}},
	}}}}

	trial := env.Trial(t, framework.SteerPods(framework.Exit(3), "job/migrate"))
	framework.Apply(trial, migration)
	framework.Get[*batchv1.Job](trial, "migrate").Should(match.HaveCondition(batchv1.JobFailed, corev1.ConditionTrue, "BackoffLimitExceeded"))
}

func TestTheSnippetOfAFailingMachine(t *testing.T) {
	t.Parallel()
	m := framework.Apply(env.Trial(t, framework.Needs(framework.NodeFailures)), sample)
	host := m.StatefulSet("sample").Pods().Should(HaveLen(1))[0].Node.Hostname

	m.FailNode(host)
	m.StatefulSet("sample").Should(match.HaveReadyReplicas(0))

	m.RecoverNode(host)
	m.StatefulSet("sample").Should(match.BeReady())
}

func _(m *framework.Trial) {
	tenant := m.Namespace() + "-tenant"
	m.Deployment("api").In(tenant).Should(match.BeReady())
}
