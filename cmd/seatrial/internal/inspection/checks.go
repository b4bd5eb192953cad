package inspection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/steps"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// The others build on the first of these checks, and the second is no part of verify.All.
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
	if c.Older == nil && (slices.ContainsFunc(c.Only, names(upgradeSafe)) || names(upgradeSafe)(c.Replay)) {
		return errors.New("UpgradeSafe needs the older release; name its program with --upgrade-from")
	}
	return RewordError(verify.Validate(c.forAll()...))
}

func (c Checks) forAll() []verify.Option {
	only := slices.DeleteFunc(slices.Clone(c.Only), names(upgradeSafe))
	if len(c.Only) > 0 {
		only = append(only, converges)
	}
	return append(slices.Clone(c.Options), verify.Only(only...), verify.Skip(slices.DeleteFunc(slices.Clone(c.Skip), names(upgradeSafe))...))
}

// run returns an error only if the checks could not begin.
func (c Checks) run(ctx context.Context, subject *framework.Subject[steps.Position]) (r verify.Result, _ error) {
	if err := subject.TryVerify(ctx, verify.All(append(c.forAll(), verify.Into(&r))...)); len(r.Checks) == 0 {
		return verify.Result{}, err
	}
	if c.Older != nil {
		c.upgrade(ctx, subject, &r)
	}
	return r, nil
}

// upgrade adds UpgradeSafe to the result of the other checks.
func (c Checks) upgrade(ctx context.Context, subject *framework.Subject[steps.Position], r *verify.Result) {
	outcome := verify.Outcome{Name: upgradeSafe, Verdict: verify.Skipped}
	switch {
	case slices.ContainsFunc(c.Skip, names(upgradeSafe)):
		outcome.Reason = "--skip names it"
	case len(c.Only) > 0 && !slices.ContainsFunc(c.Only, names(upgradeSafe)):
		outcome.Reason = "--check does not name it"
	default:
		var more verify.Result
		if err := subject.TryVerify(ctx, verify.UpgradeSafe(c.Older, append(slices.Clone(c.Options), verify.Into(&more))...)); len(more.Checks) == 0 {
			more = verify.Result{Err: err, Checks: []verify.Outcome{{Name: upgradeSafe, Verdict: verify.Inconclusive, Reason: fmt.Sprint(err)}}}
		}
		r.Findings, r.Known = append(r.Findings, untold(*r, more.Findings)...), append(r.Known, untold(*r, more.Known)...)
		r.Err, r.Checks = errors.Join(r.Err, more.Err, more.Skipped), append(r.Checks, more.Checks...)
		return
	}
	r.Checks = append(r.Checks, outcome)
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
