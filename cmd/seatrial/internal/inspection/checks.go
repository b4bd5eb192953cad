package inspection

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/steps"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// The others build on the first of these checks, and the second needs an older release.
const converges, upgradeSafe = "Converges", "UpgradeSafe"

// Checks says which checks to run, and how.
type Checks struct {
	Options []verify.Option
	// Only and Skip hold names as they were typed.
	Only, Skip []string
	// Older is the release to upgrade from, or nil.
	Older framework.Option
	// Budget is the time for the steps and all checks together, or zero.
	Budget time.Duration
	// Replay is the value of SEATRIAL_REPLAY.
	Replay string
}

// names matches a check's name in any letter case and with any hyphens, and the ids of its runs.
func names(check string) func(typed string) bool {
	return func(typed string) bool {
		typed, _, _ = strings.Cut(typed, ":")
		return strings.EqualFold(strings.ReplaceAll(strings.TrimSpace(typed), "-", ""), check)
	}
}

// Validate returns the mistakes that can be told before anything runs.
func (c Checks) Validate() error {
	if names(upgradeSafe)(c.Replay) {
		c.Only = []string{upgradeSafe}
	}
	return RewordError(verify.Validate(c.options()...))
}

func (c Checks) options() []verify.Option {
	return append(slices.Clone(c.Options), verify.Only(c.Only...), verify.Skip(c.Skip...), verify.UpgradingFrom(c.Older))
}

// run returns an error only if the checks could not begin.
func (c Checks) run(ctx context.Context, subject *framework.Subject[steps.Position]) (r verify.Result, _ error) {
	if err := subject.TryVerify(ctx, verify.All(append(c.options(), verify.Into(&r))...)); len(r.Checks) == 0 {
		return verify.Result{}, err
	}
	return r, nil
}

// untold returns the findings that a result does not have yet.
func untold(r verify.Result, findings []verify.Finding) []verify.Finding {
	return slices.DeleteFunc(findings, func(f verify.Finding) bool {
		return slices.ContainsFunc(slices.Concat(r.Findings, r.Known), func(told verify.Finding) bool { return told.ID == f.ID })
	})
}

// proved reports whether a check that was asked for has run.
func (c Checks) proved(r verify.Result) bool {
	asked := slices.ContainsFunc(c.Only, names(converges)) || names(converges)(c.Replay)
	return slices.ContainsFunc(r.Checks, func(o verify.Outcome) bool { return o.Verdict != verify.Skipped && (asked || o.Name != converges) })
}
