package verify

import (
	"context"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
)

// Converges checks that the trial comes to rest, that a controller has reconciled the subject, and that
// the reconciler does not keep failing. Every other check begins with this, so it is for the steps in between.
func Converges() framework.Check {
	return check("Converges", nil, func(ctx context.Context, s checks.Subject, _ options) error {
		_, err := converge(ctx, s)
		return err
	})
}
