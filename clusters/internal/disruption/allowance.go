package disruption

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// Obstacle is why a budget allows no eviction.
type Obstacle int

// The obstacles.
const (
	// None means that a pod can be evicted, that there is no pod, or that the number of pods decides and is unknown.
	None Obstacle = iota
	// NoLimit is a budget with neither minAvailable nor maxUnavailable.
	NoLimit
	// Absolute is a limit that spares no pod at any size.
	Absolute
	// TooFew is a limit that takes all the pods that there are.
	TooFew
	// Partial is a limit that is reckoned from more pods than the budget selects, and takes all that it does select.
	Partial
	// NoScale is a percentage or a maxUnavailable over pods whose owner has no size that the controller can read.
	NoScale
)

// Allowance is what the disruption controller makes of a budget.
type Allowance struct {
	Obstacle Obstacle
	// Counted are the pods that were counted. For NoScale, they are those without a size.
	Counted []Share
	// Ready is their number, and Needed how many of them the budget keeps.
	Ready, Needed int
}

// Allowance does the controller's sums for a valid budget. Each workload has its smallest size, since
// more pods never allow fewer evictions.
func (b *Budget) Allowance() Allowance {
	present := keep(b.Selected, func(s Share) bool { return s.Pods > 0 && !s.Hook })
	a := Allowance{Counted: present}
	// A drain cannot count on the pods of a Job, so they are counted only where there are no others.
	if steady := keep(present, func(s Share) bool { return !s.Finishes }); len(steady) > 0 {
		a.Counted = steady
	}
	expected := 0 // the sum of the owners' sizes, also of an owner of which only some pods are selected
	for _, s := range a.Counted {
		if a.Ready += s.Pods; s.sizing == scaled {
			expected += s.Size
		}
	}

	_, limit := b.Limit()
	isMinimum := b.Spec.MinAvailable != nil
	plainCount := isMinimum && limit.Type == intstr.Int
	if limit != nil {
		a.Needed, _ = intstr.GetScaledValueFromIntOrPercent(limit, expected, true) // it has been validated
		if !isMinimum {
			a.Needed = max(0, expected-a.Needed)
		}
	}
	switch sizeless := keep(present, func(s Share) bool { return s.sizing == unscaled }); {
	case len(present) == 0 && len(b.Selected) > 0: // scaled to zero
	case limit == nil:
		a.Obstacle = NoLimit
	case !plainCount && len(sizeless) > 0:
		a.Obstacle, a.Counted = NoScale, sizeless
	case len(present) == 0 || b.open || slices.ContainsFunc(a.Counted, func(s Share) bool { return s.OrMore }):
		if sparesNone(limit, isMinimum) {
			a.Obstacle = Absolute
		}
	case !plainCount && expected == 0: // only pods without an owner
		a.Obstacle = NoScale
	case a.Ready > a.Needed:
	case sparesNone(limit, isMinimum):
		a.Obstacle = Absolute
	case !plainCount && a.Ready < expected:
		a.Obstacle = Partial
	default:
		a.Obstacle = TooFew
	}
	return a
}

func sparesNone(limit *intstr.IntOrString, isMinimum bool) bool {
	if limit.Type == intstr.Int {
		return !isMinimum && limit.IntVal == 0
	}
	return isMinimum && percent(limit) == 100 || !isMinimum && percent(limit) == 0
}

func keep(shares []Share, wanted func(Share) bool) []Share {
	return slices.DeleteFunc(slices.Clone(shares), func(s Share) bool { return !wanted(s) })
}
