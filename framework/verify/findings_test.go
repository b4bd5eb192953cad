package verify_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify"
)

func findingsOf(t *testing.T, reconciler copier, check framework.Check) (findings []checks.Finding, err error) {
	t.Helper()
	reconciler.apply(t, env).Verify(func(ctx context.Context, s checks.Subject) ([]checks.Finding, error) {
		findings, err = check(ctx, s)
		return nil, nil
	})
	return findings, err
}

func TestAFindingHasItsPartsApart(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(findingsOf(t, copier{generated: true}, verify.StaleSafe())).To(ConsistOf(And(
		HaveField("Check", "StaleSafe"),
		HaveField("When", HavePrefix("the cache lags")),
		HaveField("Write", HavePrefix("create Secret")),
		HaveField("Object", "Secret/copy-"),
		HaveField("Seen", 5), HaveField("Runs", 5),
	)))
}

func TestACheckThatCannotBeCarriedOutHasNoFinding(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	findings, err := findingsOf(t, copier{}, verify.PathIndependent())
	g.Expect(findings).To(BeEmpty())
	g.Expect(err).To(MatchError(ContainSubstring("has had no Update")))
}

func TestASweepThatIsCutShortHasNoFinding(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	findings, err := findingsOf(t, copier{}, func(ctx context.Context, s checks.Subject) ([]checks.Finding, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		return verify.CrashSafe()(ctx, endsAtTheFirstStrike{s, cancel})
	})
	g.Expect(findings).To(BeEmpty())
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(err.Error()).NotTo(ContainSubstring("SEATRIAL_REPLAY"))
}

type endsAtTheFirstStrike struct {
	checks.Subject
	cancel context.CancelFunc
}

func (s endsAtTheFirstStrike) Fork(ctx context.Context, sabotage traffic.Sabotage, do func(checks.Fork) error) error {
	return s.Subject.Fork(ctx, sabotage, func(f checks.Fork) error {
		if sabotage.Effect != "" {
			s.cancel()
		}
		return do(f)
	})
}
