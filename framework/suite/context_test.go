package suite_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/suite"
)

// inChild is set for the runs of this test binary in which TestSpecs runs a suite that is meant to time out.
// If it is a duration, that long after the Env has started is the deadline of go test.
const inChild = "SUITE_TEST_CHILD"

var env = framework.NewEnv(envtest.Backend())

func TestMain(m *testing.M) {
	began := time.Now()
	if os.Getenv(inChild) != "" {
		_ = env.Start(context.Background()) // before the timeouts begin to count; suite.Start reports the error
		if timeout, err := time.ParseDuration(os.Getenv(inChild)); err == nil {
			os.Args = append(os.Args, "-test.timeout="+(time.Since(began)+timeout).String())
		}
	}
	os.Exit(m.Run())
}

func TestSpecs(t *testing.T) {
	if os.Getenv(inChild) == "" {
		t.Skip("the other tests run this one in a child process")
	}
	ginkgo.BeforeSuite(func(ctx context.Context) { suite.Start(ctx, env) })
	ginkgo.Describe("a wait", func() {
		var s *framework.Subject[corev1.ConfigMap]
		ginkgo.BeforeEach(func(ginkgo.SpecContext) {
			s = framework.Run(ginkgo.GinkgoTB(), env, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "lamp"}, Data: map[string]string{"colour": "red"}})
		})
		ginkgo.AfterEach(func() {
			s.ConfigMap("lamp").Should(match.HaveData("colour", "red"))
			ginkgo.AddReportEntry("AfterEach has waited")
		})
		inVain := func(before ...func()) {
			s.ConfigMap("lamp").ShouldExist()
			for _, do := range before {
				do()
			}
			s.ConfigMap("lamp").Within(time.Hour).Should(match.HaveData("colour", "blue"))
		}
		interrupt := func() {
			if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(os.Interrupt) != nil {
				ginkgo.Fail("cannot interrupt the suite")
			}
		}
		ginkgo.It("passes", ginkgo.Label("first"), func() { s.ConfigMap("lamp").ShouldExist() })
		ginkgo.It("node", ginkgo.Label("first"), func(ginkgo.SpecContext) { inVain() }, ginkgo.NodeTimeout(3*time.Second))
		ginkgo.It("spec", ginkgo.Label("first"), func(ginkgo.SpecContext) { inVain() }, ginkgo.SpecTimeout(5*time.Second))
		ginkgo.It("interrupt", ginkgo.Label("first"), func() { inVain(interrupt) })
		ginkgo.It("suite", ginkgo.Label("second"), func() { inVain() })
	})
	ginkgo.RunSpecs(t, "timeouts")
}

// specs runs TestSpecs in a child, and returns what Ginkgo has recorded of each spec.
func specs(t *testing.T, timeout string, flags ...string) map[string]types.SpecReport {
	t.Helper()
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	child := exec.CommandContext(t.Context(), os.Args[0], append(flags, "-test.run=^TestSpecs$", "-ginkgo.json-report="+file)...)
	child.Env = append(os.Environ(), inChild+"="+timeout, "SEATRIAL_RESULTS=", "SEATRIAL_ARTIFACTS=", "SEATRIAL_KEEP=")
	output, err := child.CombinedOutput()
	g.Expect(err).To(MatchError("exit status 1"), "%s", output)
	g.Expect(string(output)).NotTo(ContainSubstring("failed to exit in time"))
	g.Expect(string(output)).To(ContainSubstring(`wanted "blue", got "red"`), "the console lacks the report")
	data, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	var reports []types.Report
	g.Expect(json.Unmarshal(data, &reports)).To(Succeed())
	byName := map[string]types.SpecReport{}
	for _, spec := range reports[0].SpecReports {
		byName[spec.LeafNodeText] = spec
	}
	return byName
}

// expectReport checks that a spec has failed with the wait's report, once.
func expectReport(t *testing.T, spec types.SpecReport, cause string) {
	t.Helper()
	text := spec.Failure.Message
	if more := spec.Failure.AdditionalFailure; more != nil {
		text += "\n" + more.Failure.Message
	}
	for _, more := range spec.AdditionalFailures {
		text += "\n" + more.Failure.Message
	}
	g := NewWithT(t)
	g.Expect(strings.Count(text, `data[colour]: wanted "blue", got "red"`)).To(Equal(1), text)
	g.Expect(text).To(ContainSubstring("Stopped waiting: " + cause))
}

func TestAWaitEndsWithItsSpec(t *testing.T) {
	t.Parallel()
	byName := specs(t, "none", "-ginkgo.label-filter=first")
	g := NewWithT(t)
	g.Expect(byName["passes"].State).To(Equal(types.SpecStatePassed))
	for name, cause := range map[string]string{"node": "node timeout occurred", "spec": "spec timeout occurred", "interrupt": "Interrupted by User"} {
		expectReport(t, byName[name], "the spec has ended: "+cause)
		g.Expect(byName[name].ReportEntries).To(ContainElement(HaveField("Name", "AfterEach has waited")), name)
	}
}

func TestAWaitEndsWithItsSuite(t *testing.T) {
	t.Parallel()
	expectReport(t, specs(t, "none", "-ginkgo.label-filter=second", "-ginkgo.timeout=8s")["suite"], "the spec has ended: suite timeout occurred")
}

func TestAWaitOfASpecEndsBeforeTheTimeoutOfGoTest(t *testing.T) {
	t.Parallel()
	expectReport(t, specs(t, "14s", "-ginkgo.label-filter=second")["suite"], "the test's deadline is near")
}
