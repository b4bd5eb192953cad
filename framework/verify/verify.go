// Package verify has checks that hold for any sound reconciler, and so need no expectations.
//
//	m := framework.Run(t, env, sample)
//	m.Update(WithSize(5))
//	m.Verify(verify.All())
//
// The checks play what the subject has been through, its Apply and each Update, again in side trials. Those have the
// trial's fixtures, pod hooks and other subjects, but nothing that the test did through its client, and no held pods or
// declared faults. When they are run by themselves, [Idempotent], [SelfHealing] and [LeavesNothing] act on the subject itself.
package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/internal/suggest"
)

// All runs every check that applies, on every step of the subject's history, and reports all findings, grouped
// by cause. It leaves the subject as it is. What the operator generates, such as a password, is learnt from clean runs.
func All(opts ...Option) framework.Check {
	list := properties
	if older := optionsOf(opts).older; older != nil {
		list = append(slices.Clone(list), upgradesFrom(older))
	}
	return newCheck(list, true, opts)
}

// properties are the checks of All. The quick ones come first, so that a short budget is spent well.
var properties = []property{
	convergence, idempotence, tidiness, steadiness, pathIndependence, healing, gaps, rewinds, lags, crashes,
}

// Names returns the names of the checks of [All], in their order.
func Names() (names []string) {
	for _, p := range properties {
		names = append(names, p.name)
	}
	return names
}

// spelt returns the names of checks in their proper spelling, whatever their letter case and hyphens.
func spelt(typed []string) (names []string, err error) {
	all := append(Names(), upgrades.name)
	for _, name := range typed {
		bare := strings.ReplaceAll(strings.TrimSpace(name), "-", "")
		if i := slices.IndexFunc(all, func(known string) bool { return strings.EqualFold(known, bare) }); i >= 0 {
			names = append(names, all[i])
		} else {
			err = errors.Join(err, fmt.Errorf("there is no check %q, only %s%s", name, strings.Join(all, ", "), suggest.Hint(bare, all)))
		}
	}
	return names, err
}

// inapplicable is why a check has nothing to look at. Under [All] it is skipped; a test that asks for it alone fails.
type inapplicable string

func (reason inapplicable) Error() string { return string(reason) }

const (
	errNoneMade inapplicable = "the reconciler has created nothing but what is ignored or left alone, so there is nothing to check"
	errNoUpdate inapplicable = "the subject has had no Update, so there is no path to compare"
	errNoPath   inapplicable = "the operator does not come through the first update"
	errNoEnd    inapplicable = "the operator does not come through the deletion"
)

var (
	errDeleted      = errors.New("the subject has been deleted; put LeavesNothing last")
	errNoWrites     = errors.New("the reconciler has written nothing that is not ignored, so there is nothing to check")
	errOnlyFixtures = errors.New("the reconciler has written only for fixtures and not for the subject, so there is nothing to check")
	errNoStart      = errors.New("the operator does not come through the creation, so there is nothing to check")
)
