package framework_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/verify"
)

const (
	deadlineIsNear = "the test's deadline is near (go test -timeout)"
	// overrunning is set for the run of this test binary that is meant to overrun.
	overrunning = "FRAMEWORK_TEST_OVERRUN"
)

func TestCallsEndBeforeTheTimeoutOfGoTest(t *testing.T) {
	if os.Getenv(overrunning) != "" {
		overrun(t)
		return
	}
	t.Parallel()
	g := NewWithT(t)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=16s", "-test.parallel=20")
	child.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SEATRIAL_RESULTS=") || strings.HasPrefix(v, "SEATRIAL_ARTIFACTS=") || strings.HasPrefix(v, "SEATRIAL_KEEP=")
	})
	child.Env = append(child.Env, overrunning+"=1", "SEATRIAL_SHRINK=1")
	output, err := child.CombinedOutput()
	g.Expect(err).To(MatchError("exit status 1"), "%s", output)
	g.Expect(string(output)).NotTo(Or(ContainSubstring("test timed out"), ContainSubstring("tear down")))

	reports := map[string]string{}
	for _, part := range strings.Split(string(output), "--- FAIL: "+t.Name()+"/")[1:] {
		name, report, _ := strings.Cut(part, " ")
		reports[name] = report
	}
	for name, want := range map[string]string{
		"Should":           `data[colour]: wanted "blue", got "red"`,
		"ShouldStay":       `ConfigMap "source" is as wanted for now, but the wait was not over`,
		"ShouldStay_never": `data[colour]: wanted "blue", got "red"`,
		"Settle":           "the reconciler does not settle",
		"shrinking":        "Not shrunk: " + deadlineIsNear,
	} {
		g.Expect(reports).To(HaveKeyWithValue(name, And(ContainSubstring(want), ContainSubstring(deadlineIsNear))), "%s", output)
	}
}

// overrun makes calls that would outlast any timeout.
func overrun(t *testing.T) {
	blue := match.HaveData("colour", "blue")
	for name, call := range map[string]func(*framework.Subject[corev1.ConfigMap]){
		"Should": func(s *framework.Subject[corev1.ConfigMap]) { s.ConfigMap("source").Within(time.Hour).Should(blue) },
		"ShouldStay": func(s *framework.Subject[corev1.ConfigMap]) {
			s.ConfigMap("source").Within(time.Hour).ShouldStay(Not(blue))
		},
		"ShouldStay never": func(s *framework.Subject[corev1.ConfigMap]) { s.ConfigMap("source").Within(time.Hour).ShouldStay(blue) },
		"shrinking": func(s *framework.Subject[corev1.ConfigMap]) {
			// This fails in time, but would take as long again each time that it is played.
			s.Update(withData("size", "small"))
			deadline, _ := t.Deadline()
			s.ConfigMap("source").Within((time.Until(deadline) - 5*time.Second) * 3 / 5).Should(blue)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			call(framework.Run(t, env, source()))
		})
	}
	t.Run("Settle", func(t *testing.T) {
		t.Parallel()
		stuck := reconciling(func(ctx context.Context, _ client.Client, _ *corev1.ConfigMap) (ctrl.Result, error) {
			<-ctx.Done()
			return ctrl.Result{}, nil
		})
		framework.Apply(env.Trial(t, stuck), source()).Settle()
	})
}

// dated is a test with a deadline of its own.
type dated struct {
	fatalPanics
	deadline *time.Time
}

func (d dated) Deadline() (time.Time, bool) { return *d.deadline, !d.deadline.IsZero() }

func TestEveryBlockingCallNamesTheDeadline(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	var deadline time.Time
	s := framework.Run(dated{fatalPanics{t}, &deadline}, env, source())
	deadline = time.Now()
	defer func() { deadline = time.Time{} }()
	all := framework.List[*corev1.ConfigMap](s.Trial, "")
	for name, call := range map[string]func(){
		"Apply":            func() { framework.Apply(s.Trial, fruit("lime", "green")) },
		"Update":           func() { s.Update(withData("size", "small")) },
		"Delete":           s.Delete,
		"Settle":           s.Settle,
		"Reconcile":        s.Reconcile,
		"Verify":           func() { s.Verify(verify.Idempotent()) },
		"ShouldBeAbsent":   s.ConfigMap("other").ShouldBeAbsent,
		"ShouldStayDuring": func() { all.ShouldStayDuring(func() {}) },
	} {
		g.Expect(fatalOf(call)).To(ContainSubstring(deadlineIsNear), name)
	}
	g.Expect(s.TrySettle(t.Context())).To(MatchError(context.DeadlineExceeded))
}

func TestAWaitWorksInACleanup(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, source())
	t.Cleanup(func() {
		NewWithT(t).Expect(t.Context().Err()).To(HaveOccurred())
		s.Update(withData("colour", "blue"))
		s.ConfigMap("source").Should(match.HaveData("colour", "blue"))
	})
}

// Ginkgo goes on to the cleanup of a spec that has timed out, and leaves the spec's goroutine behind.
func TestTheCleanupOfAFailedTestReportsAWaitThatWasLeftBehind(t *testing.T) {
	t.Parallel()
	var leftBehind sync.WaitGroup
	defer leftBehind.Wait()
	r := record(func(tb framework.TB) {
		s := framework.Run(tb, env, source())
		waiting := make(chan struct{})
		begun := sync.OnceFunc(func() { close(waiting) })
		leftBehind.Go(func() {
			defer begun()
			_, _ = s.ConfigMap("source").Within(time.Hour).TryShould(t.Context(),
				Satisfy(func(any) bool { begun(); return true }), match.HaveData("colour", "blue"))
		})
		<-waiting
		tb.Errorf("time is up")
	})
	NewWithT(t).Expect(r.failure()).To(MatchRegexp(`wanted "blue", got "red"\nStopped waiting: the test has ended`))
}
