package python_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

var env = framework.NewEnv(
	envtest.Backend(),
	process.Operator(process.Binary("./notebook_operator.py"), process.Install("install.yaml")),
)

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

var sample = framework.MustLoad("sample.yaml")

func needPython(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skipf("the operator needs Python: %v", err)
	}
}

// atEachPace runs a test on an operator that pauses between its first two writes, and in the full run also on one that does not.
func atEachPace(t *testing.T, test func(*testing.T, *framework.Trial)) {
	needPython(t)
	t.Parallel()
	pauses := []string{"0", "400"}
	if testing.Short() {
		pauses = pauses[1:]
	}
	for _, pause := range pauses {
		t.Run("pause of "+pause+" ms", func(t *testing.T) {
			t.Parallel()
			test(t, env.Trial(t, process.NeedsSandbox(), process.WithEnv("PAUSE_MS", pause)))
		})
	}
}

func notebook(trial *framework.Trial) framework.Handle[*unstructured.Unstructured] {
	return framework.GetUnstructured(trial, sample.GroupVersionKind(), "sample")
}

func TestANotebookIsMadeUpdatedAndDeleted(t *testing.T) {
	atEachPace(t, func(_ *testing.T, trial *framework.Trial) {
		n := framework.Apply(trial, sample)
		n.ConfigMap("sample").Should(match.HaveData("text", "Hello"))
		n.StatefulSet("sample").Should(match.HaveReplicas(1), match.BeReady(), match.BeControlledBy("Notebook", "sample"))
		notebook(trial).Should(match.HaveFields(`status: {phase: Serving}`))

		n.Update(fill.Field("spec.text", "Goodbye"), fill.Field("spec.replicas", 2))
		n.ConfigMap("sample").Should(match.HaveData("text", "Goodbye"))
		n.StatefulSet("sample").Should(match.HaveReplicas(2), match.BeReady())
		notebook(trial).Should(match.HaveFields(`status: {phase: Serving, observedGeneration: 2}`))

		n.Delete()
		n.ConfigMap("sample").ShouldBeAbsent()
		n.StatefulSet("sample").ShouldBeAbsent()
	})
}

// Each of these waits would pass if it judged between the operator's two writes.
func TestAWaitDoesNotJudgeBeforeTheSecondWrite(t *testing.T) {
	atEachPace(t, func(t *testing.T, trial *framework.Trial) {
		g, ctx := NewWithT(t), t.Context()
		n := framework.Apply(trial, sample)
		g.Expect(framework.List[*appsv1.StatefulSet](trial, "").TryShould(ctx, BeEmpty())).Error().To(MatchError(ContainSubstring(`create StatefulSet "sample"`)))

		n.Update(fill.Field("spec.text", "Goodbye"), fill.Field("spec.replicas", 2))
		g.Expect(n.StatefulSet("sample").TryShould(ctx, Not(match.HaveReplicas(2)))).Error().To(MatchError(ContainSubstring("not to have the wanted replicas")))
	})
}

func TestSettlingWaitsForTheSecondWrite(t *testing.T) {
	atEachPace(t, func(t *testing.T, trial *framework.Trial) {
		framework.Apply(trial, sample).Settle()
		NewWithT(t).Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: "sample"}, &appsv1.StatefulSet{})).To(Succeed())
	})
}

func TestTheChecksFindNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("each side trial waits for several quiet periods")
	}
	atEachPace(t, func(_ *testing.T, trial *framework.Trial) {
		n := framework.Apply(trial, sample)
		n.Verify(verify.Idempotent(), verify.SelfHealing())
		n.Update(fill.Field("spec.text", "Goodbye"), fill.Field("spec.replicas", 2))
		n.Verify(verify.PathIndependent(), verify.StaleSafe(), verify.CrashSafe(), verify.LeavesNothing())
	})
}

func TestWithoutASandboxTheReportSaysWhatTheOperatorMisses(t *testing.T) {
	needPython(t)
	g, ctx := NewWithT(t), t.Context()
	if trial, err := env.Open(ctx, process.NeedsSandbox()); !errors.Is(err, errors.ErrUnsupported) {
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(trial.Close(ctx)).To(Succeed())
		t.Skip("there is a sandbox; SEATRIAL_SANDBOX=false runs this test")
	}
	if _, err := os.Stat("/var/run/secrets/kubernetes.io/serviceaccount"); err == nil {
		t.Skip("the test runs in a pod, whose own service account the operator would find")
	}
	trial, err := env.Open(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	defer trial.Close(context.WithoutCancel(ctx)) // its error repeats what the test has seen
	_, err = framework.TryApply(ctx, trial, sample)
	g.Expect(errors.Join(err, trial.TrySettle(ctx))).To(MatchError(MatchRegexp(`(?s)exit status 1.*No such file.*serviceaccount/namespace`)))
}
