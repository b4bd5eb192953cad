package process_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

func TestEveryWayToFollowObjectsCanBeRewound(t *testing.T) {
	if testing.Short() {
		t.Skip("it is left to the full run")
	}
	for _, quirk := range []string{"generation", "websocket", "polls-quickly"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			s := framework.Apply(env.Trial(t, quirks(quirk)), paint, colour("red"))
			s.Update(colour("blue"))
			s.Verify(verify.RewindSafe())
		})
	}
}

func TestAnUpgradeKeepsTheOlderWebhooksDefault(t *testing.T) {
	if testing.Short() {
		t.Skip("it is left to the full run")
	}
	t.Parallel()
	s := framework.Apply(env.Trial(t), paint)
	s.Verify(verify.UpgradeSafe(process.WithEnv("DEFAULT", "pink")))

	// A default that is ignored excuses nothing else.
	ignoring := verify.UpgradeSafe(process.WithEnv("DEFAULT", "pink"), verify.Ignoring("Paint", "spec.colour"))
	NewWithT(t).Expect(s.TryVerify(t.Context(), ignoring)).To(MatchError(ContainSubstring(`ConfigMap "wall" data[colour]: wanted "white", got "pink"`)))

	// The newer operator counts on a default that the older never gave.
	noWebhook := process.Older(process.Install("testdata/install.yaml"), process.Env("DEFAULT", ""))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.UpgradeSafe(noWebhook))).To(MatchError(ContainSubstring(`ConfigMap "wall" data[colour]: wanted "white", got ""`)))
}
