package inspection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/internal/suggest"
)

// converges is the check that follows each step. The others build on it, so it always runs.
const converges = "Converges"

type check struct {
	name string
	make func(...verify.Option) framework.Check
	// harms says that the check leaves the subject other than the steps have.
	harms bool
}

// The quick checks come first, and those that leave the subject as it is share a trial.
var checks = []check{
	{name: "Idempotent", make: verify.Idempotent},
	{name: "PathIndependent", make: verify.PathIndependent},
	{name: "StaleSafe", make: verify.StaleSafe},
	{name: "CrashSafe", make: verify.CrashSafe},
	{name: "SelfHealing", make: verify.SelfHealing, harms: true},
	{name: "LeavesNothing", make: verify.LeavesNothing, harms: true},
}

// Names returns the names of checks in their proper spelling, whatever their letter case and hyphens.
func Names(typed []string) (names []string, err error) {
	all := []string{converges}
	for _, c := range checks {
		all = append(all, c.name)
	}
	for _, name := range typed {
		bare := strings.ReplaceAll(strings.TrimSpace(name), "-", "")
		i := slices.IndexFunc(all, func(known string) bool { return strings.EqualFold(known, bare) })
		if i < 0 {
			return nil, fmt.Errorf("there is no check %q, only %s%s", name, strings.Join(all, ", "), suggest.Hint(bare, all))
		}
		names = append(names, all[i])
	}
	return names, nil
}

// whyNot returns the reason for which a check is not to run, or "".
func (in *Inspection) whyNot(name string) string {
	replayed := "CrashSafe"
	if strings.HasPrefix(in.Replay, "stale") {
		replayed = "StaleSafe"
	}
	switch {
	case slices.Contains(in.Skip, name):
		return "--skip names it"
	case len(in.Only) > 0 && !slices.Contains(in.Only, name):
		return "--check does not name it"
	case in.Replay != "" && name != replayed:
		return "SEATRIAL_REPLAY names a run of " + replayed
	case name == "PathIndependent" && len(in.History.Steps) == 1:
		return "there is only one step, so there is no update to compare"
	}
	return ""
}
