package verify

import (
	"cmp"
	"context"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// UpgradeSafe lets an older operator make the subject's objects in a side trial, and then runs the trial's own on them.
// The older one is chosen by [framework.OnlyControllers], process.Older or process.WithEnv.
func UpgradeSafe(older framework.Option, _ ...Option) framework.Check {
	return func(ctx context.Context, s checks.Subject) ([]checks.Finding, error) {
		s, err := s.Older(checks.OptionOf(older))
		if err != nil {
			return nil, err
		}
		return nil, s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
			if err := f.Play(ctx, 0); err != nil {
				return err
			}
			op := f.Subject().Operator()
			return cmp.Or(op.Settle(ctx), f.Upgrade(ctx), op.Settle(ctx), op.Doubt())
		})
	}
}
