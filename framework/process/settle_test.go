package process_test

import (
	"context"
	"net"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/standin"
	"github.com/seatrial/seatrial/framework/verify"
)

// now reads a ConfigMap without waiting for anything.
func now(t *testing.T, s *subject, name string) map[string]string {
	t.Helper()
	var config corev1.ConfigMap
	NewWithT(t).Expect(s.Client().Get(t.Context(), client.ObjectKey{Name: name}, &config)).To(Succeed())
	return config.Data
}

func TestSettlingIsNotEarly(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"", "generation", "no-metrics"} {
		t.Run(quirk, func(t *testing.T) {
			g := NewWithT(t)
			s := framework.Apply(env.Trial(t, quirks(quirk)), paint, colour("red"))
			s.Settle()
			g.Expect(now(t, s, "wall")).To(HaveKeyWithValue("colour", "red"))
			for _, next := range []string{"slow", "blue", "wet"} {
				s.Update(colour(next))
				s.Settle()
				g.Expect(now(t, s, "wall")).To(HaveKeyWithValue("colour", next))
			}
			now(t, s, "sign")
		})
	}
}

func TestAnOperatorWithNoControllerSettlesOnceItHasSeenAll(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"polls-slowly", "polls-quickly", "websocket"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			s := framework.Apply(env.Trial(t, quirks(quirk)), paint, colour("red"))
			wall(s).ShouldExist()
			s.Update(colour("blue"))
			NewWithT(t).Expect(now(t, s, "wall")).To(HaveKeyWithValue("colour", "blue"))
		})
	}
}

func TestARequeueIsRunEarly(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("generation")), paint, colour("layered"))
	s.Settle()
	NewWithT(t).Expect(now(t, s, "wall")).To(HaveKeyWithValue("colour", "layered"))
}

func TestAProcessThatHeedsItsEventsIsNotRestarted(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("tell")), paint, colour("red"))
	life := wall(s).ShouldExist().Data["life"]
	s.Reconcile()
	s.Update(colour("restless"))
	wall(s).Should(match.HaveData("colour", "restless"), match.HaveData("life", life))
}

func TestAHungReconcileDoesNotSettle(t *testing.T) {
	t.Parallel()
	s := open(t, "red")
	g := NewWithT(t)
	g.Expect(s.TrySettle(t.Context())).To(Succeed())
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	g.Expect(s.TryUpdate(ctx, colour("hung"))).To(MatchError(ContainSubstring("controller paint is still reconciling")))
}

func TestTheOldStateDoesNotPassWhileTheProcessFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ quirk, colour, says string }{
		{"", "black", `controller paint, reconciling "wall": there is no "black" paint`},
		{"generation", "black", `there is no "black" paint`},
		{"", "invalid", `refuses the reconciler's write.*update ConfigMap "wall".*no spaces`},
		{"no-metrics", "invalid", `refuses the reconciler's write.*no spaces`},
	} {
		t.Run(c.quirk+" "+c.colour, func(t *testing.T) {
			t.Parallel()
			g, s := NewWithT(t), open(t, "red", quirks(c.quirk))
			g.Expect(wall(s).TryShould(t.Context(), match.HaveData("colour", "red"))).Error().NotTo(HaveOccurred())
			g.Expect(s.TryUpdate(t.Context(), colour(c.colour))).To(Succeed())
			g.Expect(wall(s).TryShould(t.Context(), match.HaveData("colour", "red"))).Error().To(MatchError(And(ContainSubstring("proves nothing"), MatchRegexp(c.says))))

			g.Expect(s.TryUpdate(t.Context(), colour("red"))).To(Succeed())
			g.Expect(wall(s).TryShould(t.Context(), Not(match.HaveData("colour", "blue")))).Error().NotTo(HaveOccurred())
		})
	}
}

func TestAnExpectedErrorIsFoundInTheOutput(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, framework.ExpectReconcileErrors(`no "black" paint`)), paint, colour("black"))
	wall(s).ShouldBeAbsent()
}

func TestIdempotentReachesAProcessThatDropsItsEvents(t *testing.T) {
	t.Parallel()
	s := open(t, "red", quirks("generation stamp"))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.Idempotent())).To(MatchError(ContainSubstring(`ConfigMap "wall" data[at]`)))
}

func TestAnOperatorThatPollsGetsItsNextRoundToHeal(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("polls-slowly")), paint, colour("red"))
	NewWithT(t).Expect(s.Client().Delete(t.Context(), wall(s).ShouldExist())).To(Succeed())
	s.Settle()
	now(t, s, "wall")
}

func TestNoRetryIsMadeForAnOperatorThatMakesNone(t *testing.T) {
	t.Parallel()
	g, s := NewWithT(t), open(t, "red", quirks("websocket"), framework.WithFaults(framework.Fault{Verb: "create", Effect: framework.ServerError}))
	g.Expect(wall(s).TryShould(t.Context())).Error().To(MatchError(And(ContainSubstring("does not exist"), ContainSubstring(`it has not tried create ConfigMap "wall"`))))
}

func TestACheckDoesNotPassWhileACallLacksItsStandIn(t *testing.T) {
	t.Parallel()
	env.Trial(t, process.NeedsSandbox())
	g := NewWithT(t)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "mixer", Labels: map[string]string{"app": "mixer"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "mixer", Image: "mixer"}}},
	}
	converges := func(opts ...framework.Option) verify.Result {
		s := open(t, "red", append(opts, framework.WithObjects(pod))...)
		g.Expect(s.TrySettle(t.Context())).To(Succeed())
		g.Expect(s.TryUpdate(t.Context(), colour("remote"))).To(Succeed())
		return verify.ResultOf(s.TryVerify(t.Context(), verify.Converges()))
	}
	stuck := converges()
	g.Expect(stuck.Findings).To(BeEmpty())
	g.Expect(stuck.Err).To(MatchError(And(ContainSubstring("needs a stand-in"), ContainSubstring(`standin.TCP("app=mixer", 7000`))))
	g.Expect(converges(standin.TCP("app=mixer", 7000, func(*corev1.Pod, net.Conn) {}))).To(BeZero())
}

func TestAnOperatorBetweenTwoWatchesHasNotSettled(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, quirks("websocket hangs-up")), paint, colour("red"))
	s.ConfigMap("break").Midway().Within(time.Minute).ShouldExist()
	blue := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"colour": "blue"}}`))
	NewWithT(t).Expect(s.Client().Patch(t.Context(), paint.DeepCopy(), blue)).To(Succeed())
	s.Update() // which returns once the operator has settled
	NewWithT(t).Expect(now(t, s, "wall")).To(HaveKeyWithValue("colour", "blue"))
}
