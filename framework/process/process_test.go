package process_test

import (
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

func TestTheProcessGetsWhatItsContainerWould(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("tell")), paint)
	wall(s).Should(match.HaveData("colour", "white"), match.HaveData("finish", "gloss"), match.HaveData("brush", "wide"), match.HaveData("home", s.Namespace()))
	framework.List[*corev1.Pod](s.Trial, "").ShouldBeEmpty()
	s.Secret("webhook-cert").Should(HaveField("Data", HaveKey("tls.crt")))
}

func TestAFixtureReplacesTheManifestsAndIsAdmitted(t *testing.T) {
	t.Parallel()
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}, Data: map[string]string{"finish": "matt", "brush": "fine"}}
	cert := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "webhook-cert"}, StringData: map[string]string{"seal": "wax"}}
	trial := env.Trial(t, quirks("tell"), framework.WithObjects(settings, cert, paint))
	trial.ConfigMap("wall").Should(match.HaveData("colour", "white"), match.HaveData("finish", "matt"), match.HaveData("seal", "wax"))
}

func TestEachTrialHasItsOwnProcessAndWebhook(t *testing.T) {
	t.Parallel()
	red := framework.Apply(env.Trial(t, process.WithEnv("DEFAULT", "red"), quirks("tell")), paint)
	blue := framework.Apply(env.Trial(t, process.WithEnv("DEFAULT", "blue")), paint)
	wall(red).ShouldStay(match.HaveData("colour", "red"), match.HaveData("brush", "wide"))
	wall(blue).ShouldStay(HaveField("Data", Equal(map[string]string{"colour": "blue"})))
}

func TestANamespaceThatTheTestCreatesIsWatched(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	tenant := paint.DeepCopy()
	tenant.SetNamespace(trial.Namespace() + "-tenant")
	NewWithT(t).Expect(trial.Client().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tenant.GetNamespace()}})).To(Succeed())
	NewWithT(t).Expect(trial.Client().Create(t.Context(), tenant)).To(Succeed())
	trial.ConfigMap("wall").In(tenant.GetNamespace()).Should(match.HaveData("colour", "white"))
}

func TestTheChecksPassASoundProcess(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, paint, colour("red"))
	s.Inject(framework.Fault{Verb: "update", Kind: "ConfigMap", Effect: framework.ServerError, Times: 2})
	s.Update(colour("blue"))
	s.Verify(verify.Idempotent(), verify.CrashSafe(), verify.SelfHealing(), verify.LeavesNothing())
}

func TestSideTrialsHaveProcessesToo(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("generation")), paint, colour("red"))
	config := wall(s).ShouldExist()
	s.Verify(verify.StaleSafe())
	NewWithT(t).Expect(s.Client().Delete(t.Context(), config)).To(Succeed())
	wall(s).ShouldBeAbsent() // it does not watch ConfigMaps, and no restart hides that
}

func TestAFailureOfTheProcessIsNamed(t *testing.T) {
	t.Parallel()
	for name, says := range map[string]string{
		"fatal":  `(?s)the operator ended with exit status 7; its output ends:.*the ladder has fallen`,
		"spilt":  `the operator panicked: assignment to entry in nil map\n  main.\(\*painter\).Reconcile\n    \S+/painter/main.go:\d+\n`,
		"secret": `(?s)role does not let it create secrets; add this rule`,
		"abroad": `role does not let it create secrets in the namespace "kube-public"; add this rule`,
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, "red")
			NewWithT(t).Expect(s.TryUpdate(t.Context(), colour(name))).To(MatchError(MatchRegexp(says)))
			NewWithT(t).Expect(s.Context().Err()).To(HaveOccurred())
		})
	}
}

func TestASecretVariableOfATrialIsRedacted(t *testing.T) {
	t.Parallel()
	s := open(t, "red", process.WithEnv("DOOR_PASSWORD", "the ladder has fallen"))
	NewWithT(t).Expect(s.TryUpdate(t.Context(), colour("fatal"))).To(MatchError(And(ContainSubstring("[redacted]"), Not(ContainSubstring("ladder")))))
}

func TestAReviewTellsWhatTheTrialKnows(t *testing.T) {
	t.Parallel()
	g, s := NewWithT(t), open(t, "red")
	g.Expect(s.TrySettle(t.Context())).To(Succeed())
	g.Expect(s.Review(nil)).To(Succeed())
	g.Expect(s.Review(os.ErrClosed)).To(And(MatchError(os.ErrClosed), MatchError(MatchRegexp(`(?s)Last output of the operator:.*Starting`))))
	g.Expect(s.TryUpdate(t.Context(), colour("spilt"))).NotTo(Succeed())
	g.Expect(s.Review(nil)).To(MatchError(HavePrefix("the operator panicked: assignment to entry in nil map")))
}

func TestAWrongOptionIsRefusedBeforeAControlPlaneStarts(t *testing.T) {
	t.Parallel()
	manifest := process.Install("testdata/install.yaml")
	for says, opts := range map[string][]process.Option{
		"there is no program":             {manifest},
		"there is no install manifest":    {process.Binary("true")},
		"find the operator's program":     {manifest, process.Binary("testdata/absent")},
		"permission denied":               {manifest, process.Binary("testdata/install.yaml")},
		"find the operator's package":     {manifest, process.Build("absent")},
		"holds package process; name the": {manifest, process.Build(".")},
		"has two programs":                {manifest, process.Build("."), process.Binary("true")},
		"must be positive":                {manifest, process.Binary("true"), process.Quiet(0)},
		"is no name of an environment":    {manifest, process.Binary("true"), process.Env("A=B", "")},
	} {
		NewWithT(t).Expect(framework.NewEnv(envtest.Backend(), process.Operator(opts...)).Start(t.Context())).To(MatchError(ContainSubstring(says)))
	}
}

func TestItAllWorksWithoutASandbox(t *testing.T) {
	if os.Getenv("SEATRIAL_SANDBOX") != "" {
		t.Skip("this run has chosen for itself")
	}
	env.Trial(t, process.NeedsSandbox()) // or else the other tests have been without one
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=ContainerWould|Admitted|ItsOwnProcess|SideTrials|NeedsSandbox")
	again.Env = append(os.Environ(), "SEATRIAL_SANDBOX=false")
	out, err := again.CombinedOutput()
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred(), "%s", out)
	g.Expect(string(out)).To(And(
		ContainSubstring("--- PASS: TestSideTrialsHaveProcessesToo"), ContainSubstring("--- SKIP: TestNeedsSandbox"), ContainSubstring("runs without a sandbox, so trials take turns")))
}

func TestNeedsSandbox(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, process.NeedsSandbox()), paint)
	wall(s).ShouldExist()
	leases := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}}
	NewWithT(t).Expect(s.Client().List(t.Context(), leases)).To(Succeed())
	NewWithT(t).Expect(leases.Items).To(ConsistOf(HaveField("Name", "painter")), "it elects a leader as in a pod")
}
