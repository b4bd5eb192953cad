package verify_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/verify"
)

func resultOf(t *testing.T, s *framework.Subject[corev1.ConfigMap], opts ...verify.Option) (r verify.Result) {
	t.Helper()
	err := s.TryVerify(t.Context(), verify.All(append(opts, verify.Into(&r))...))
	NewWithT(t).Expect(err != nil).To(Equal(len(r.Findings) > 0 || r.Err != nil), "%v", err)
	return r
}

func envWith(t *testing.T, name, value string) *framework.Env {
	t.Helper()
	t.Setenv(name, value)
	own := framework.NewEnv(envtest.Backend())
	t.Cleanup(func() { NewWithT(t).Expect(own.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	return own
}

func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this one is for the full run")
	}
}

// configuring keeps a password that it has drawn, and renders it into a file with the mode that it is given.
func configuring(mode func(src *corev1.ConfigMap, old string) string) copier {
	return copier{content: func(src *corev1.ConfigMap, old map[string][]byte) map[string][]byte {
		password := string(old["password"])
		if password == "" {
			password = rand.String(16)
		}
		_, was, _ := strings.Cut(string(old["app.ini"]), "mode = ")
		file := fmt.Sprintf("[app]\nhome = my%s\npassword = %s\nmode = %s", src.Namespace, password, mode(src, was))
		return map[string][]byte{"password": []byte(password), "app.ini": []byte(file)}
	}}
}

func TestAllPassesAGeneratedPasswordAndLeavesTheSubject(t *testing.T) {
	t.Parallel()
	s := configuring(func(src *corev1.ConfigMap, _ string) string { return src.Data["a"] }).apply(t, env)
	s.Update(withData(map[string]string{"a": "3"}))
	r := resultOf(t, s)
	NewWithT(t).Expect(r.Checks).To(And(HaveLen(len(verify.Names())), HaveEach(HaveField("Verdict", verify.Passed))), "%+v", r)
	s.Live().Should(match.HaveData("a", "3"))
}

func TestAPasswordHidesNothingElseInItsFile(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	s := configuring(func(src *corev1.ConfigMap, old string) string { return cmp.Or(old, src.Data["a"]) }).apply(t, env)
	s.Update(withData(map[string]string{"a": "3"}))
	only := verify.Only("path-independent")
	g.Expect(resultOf(t, s, only).Findings).To(ConsistOf(HaveField("Differences", ConsistOf(HavePrefix(`Secret "source" data[app.ini][app.mode]: wanted [redacted]`)))))
	g.Expect(resultOf(t, s, only, verify.Ignoring("Secret", "data[app.ini][app.mode]")).Findings).To(BeEmpty())
	g.Expect(resultOf(t, s, only, verify.Ignoring("Secret", "data[app.ini][app.mod]")).Err).To(MatchError(ContainSubstring(`did you mean "data[app.ini][app.mode]"`)))
}

func TestARaceIsToldFromAFault(t *testing.T) {
	t.Parallel()
	var made atomic.Int32
	s := configuring(func(_ *corev1.ConfigMap, old string) string {
		if old != "" {
			return old
		}
		return []string{"new", "existing"}[made.Add(1)%2]
	}).apply(t, env)
	found := resultOf(t, s, verify.Only("CrashSafe")).Findings
	NewWithT(t).Expect(found).To(ConsistOf(And(
		HaveField("ID", HavePrefix("race-")), HaveField("Seen", BeNumerically("<", 5)), HaveField("Runs", 5), HaveField("Message", ContainSubstring("[app.mode]")),
	)))
	s.Verify(verify.CrashSafe(verify.Known(found[0].ID, "it is being looked into")))
}

func TestKnownExcusesOneFindingWhileItOccurs(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	only := verify.Only("LeavesNothing", "PathIndependent")
	updated := func(c copier, data map[string]string) *framework.Subject[corev1.ConfigMap] {
		s := c.apply(t, env)
		s.Update(withData(data))
		return s
	}
	leaking := merging
	leaking.unowned = true
	found := resultOf(t, updated(leaking, map[string]string{"a": "1"}), only).Findings
	g.Expect(found).To(HaveExactElements(HaveField("Check", "LeavesNothing"), HaveField("Check", "PathIndependent")))
	known := verify.Known(found[1].ID, "the key is harmless")

	r := resultOf(t, updated(merging, map[string]string{"a": "1"}), only, known)
	g.Expect(r).To(And(HaveField("Findings", BeEmpty()), HaveField("Err", BeNil()), HaveField("Known", ConsistOf(HaveField("Reason", "the key is harmless")))))
	g.Expect(resultOf(t, updated(merging, nil), only, known).Findings).To(ConsistOf(HaveField("Differences", ConsistOf(ContainSubstring("data[a]")))))
	g.Expect(resultOf(t, updated(copier{}, nil), only, known).Err).To(MatchError(ContainSubstring("no longer occurs")))
}

func TestAnOptionThatCannotBeIsRefused(t *testing.T) {
	t.Parallel()
	s := copier{}.apply(t, env)
	for want, option := range map[string]verify.Option{
		"did you mean CrashSafe?": verify.Only("CrashSave"), "cannot be left out": verify.Skip("converges"), "want a positive duration": verify.Budget(0),
		"no id of a finding": verify.Known("crashsave-3fa9c1", "why"), "give the reason": verify.Known("crashsafe-3fa9c1", " "),
	} {
		NewWithT(t).Expect(resultOf(t, s, option).Err).To(MatchError(ContainSubstring(want)))
	}
}

func TestASpentBudgetIsNoPass(t *testing.T) {
	t.Parallel()
	r := resultOf(t, copier{}.apply(t, env), verify.Budget(time.Nanosecond))
	NewWithT(t).Expect(r.Err).To(MatchError(ContainSubstring("the budget of 1ns is spent")))
	NewWithT(t).Expect(r.Checks).NotTo(ContainElement(HaveField("Verdict", verify.Passed)))
}

// These budgets end at different points of the first wait, also in the middle of a request.
func TestASpentBudgetIsNamedWhereverItEnds(t *testing.T) {
	t.Parallel()
	subject := copier{}.apply(t, env)
	for budget := 50 * time.Microsecond; budget < 30*time.Millisecond; budget *= 2 {
		NewWithT(t).Expect(resultOf(t, subject, verify.Budget(budget)).Err).To(MatchError(ContainSubstring("the budget of %s is spent", budget)))
	}
}

// cancelling ends a context when a line of progress has a text.
type cancelling struct {
	text   string
	cancel context.CancelFunc
}

func (c cancelling) Write(line []byte) (int, error) {
	if strings.Contains(string(line), c.text) {
		c.cancel()
	}
	return len(line), nil
}

func TestWhatIsCutShortTellsWhatItHasFoundAndWhatItHasNotRun(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	all := verify.All(verify.Only("LeavesNothing", "CrashSafe"), verify.Progress(cancelling{"CrashSafe: 3 runs", cancel}))
	r := verify.ResultOf(copier{unowned: true}.apply(t, env).TryVerify(ctx, all))
	g.Expect(r.Findings).To(ConsistOf(HaveField("Check", "LeavesNothing")))
	g.Expect(r.Err).To(MatchError(ContainSubstring("3 of 3 runs did not end: lost-reply create Secret source 1")))
}

func TestTheShardsTogetherPlayEachRunOnce(t *testing.T) {
	long(t)
	var shares []int
	failed := 0
	for _, shard := range []string{"1/2", "2/2"} {
		var log strings.Builder
		r := resultOf(t, copier{marks: true}.apply(t, envWith(t, "SEATRIAL_SHARD", shard)), verify.Only("CrashSafe"), verify.Progress(&log))
		var share int
		_, after, _ := strings.Cut(log.String(), "CrashSafe: shard "+shard)
		NewWithT(t).Expect(fmt.Sscanf(after, " has %d of the 6 runs", &share)).To(Equal(1), log.String())
		shares, failed = append(shares, share), failed+len(r.Findings)
	}
	NewWithT(t).Expect(shares).To(HaveEach(BeNumerically("<", 6)))
	NewWithT(t).Expect(shares[0] + shares[1]).To(Equal(6))
	NewWithT(t).Expect(failed).NotTo(BeZero())
}

func TestKnownExcusesOnlyItsOwnObjectInADisturbedRun(t *testing.T) {
	t.Parallel()
	long(t)
	g := NewWithT(t)
	// It makes its Secrets only in the reconcile in which it marks the source.
	setup := func(mgr ctrl.Manager) error {
		c := mgr.GetClient()
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			var src corev1.ConfigMap
			if err := c.Get(ctx, req.NamespacedName, &src); err != nil || src.Labels != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			src.Labels = map[string]string{"copied": "yes"}
			err := c.Update(ctx, &src)
			for _, name := range []string{"first", "second"} {
				if err == nil {
					err = c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: name}})
				}
			}
			return ctrl.Result{}, err
		}))
	}
	s, only := framework.Apply(env.Trial(t, framework.OnlyControllers(setup)), named("source")), verify.Only("CrashSafe")
	found := resultOf(t, s, only).Findings
	g.Expect(found).To(ConsistOf(And(HaveField("Object", "Secret/first"), HaveField("Also", HaveLen(1)))))
	first := verify.Known(found[0].ID, "it is being mended")
	g.Expect(resultOf(t, s, only, first).Findings).To(ConsistOf(HaveField("ID", found[0].Also[0])))
	s.Verify(verify.CrashSafe(first, verify.Known(found[0].Also[0], "the same")))
}
