package assign

import (
	"iter"
	"slices"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// step is one change to the cluster. A machine that joins while it is a member is upgraded in place.
type step struct{ join, leave []hardware.Assignment }

func (p *Plan) record(steps ...step) {
	p.steps = slices.Grow(p.steps, len(steps))
	for _, s := range steps {
		if len(s.join)+len(s.leave) > 0 {
			p.steps = append(p.steps, s)
		}
	}
}

// Steps yields the machines that join and leave at each step of an update, but for the last step,
// which leads to [Plan.Assignments]. In one step machines only join, only leave, or one is upgraded
// in place by joining again. Groups grow first, then shrink, then roll one after another.
// The machines share their labels with the plan.
func (p Plan) Steps() iter.Seq2[[]hardware.Assignment, []hardware.Assignment] {
	return func(yield func(join, leave []hardware.Assignment) bool) {
		for _, s := range p.steps[:max(len(p.steps)-1, 0)] {
			if !yield(slices.DeleteFunc(slices.Clone(s.join), unlisted), slices.DeleteFunc(slices.Clone(s.leave), unlisted)) {
				return
			}
		}
	}
}

// Start returns the machines that the cluster runs on before an update. The first of [Plan.Steps] starts from them.
func (p Plan) Start() []hardware.Assignment {
	return slices.DeleteFunc(slices.Clone(p.previous), unlisted)
}

func (g *group) outdated(a hardware.Assignment) bool { return a.Software != g.Software }

func (g *group) reusable(a hardware.Assignment) bool {
	return unlisted(a) || g.Selector.Matches(a.Labels)
}

func unlisted(a hardware.Assignment) bool { return a.Hostname == "" }

// sparesToRoll returns how many free machines the group needs for its upgrade. An old machine
// becomes the next spare, unless the selector no longer matches it.
func (g *group) sparesToRoll() int {
	if g.InPlace || !slices.ContainsFunc(g.members, g.outdated) {
		return 0
	}
	lost := 0
	for _, a := range g.members {
		if g.outdated(a) && !g.reusable(a) {
			lost++
		}
	}
	return max(g.MaxSurge, lost)
}

// roll upgrades the members as far as the spares allow, and returns the steps.
func (g *group) roll(spares []*hardware.Machine) []step {
	if g.InPlace {
		return g.upgradeInPlace()
	}
	size := len(g.members)
	current, old := make([]hardware.Assignment, 0, size), make([]hardware.Assignment, 0, size)
	var lost []hardware.Assignment
	for _, a := range g.members {
		switch {
		case !g.outdated(a):
			current = append(current, a)
		case g.reusable(a):
			old = append(old, a)
		default:
			lost = append(lost, a)
		}
	}
	old = append(old, lost...)
	unavailable := g.MaxUnavailable
	if g.MaxSurge == 0 {
		unavailable = max(unavailable, 1) // a control plane without surge shrinks first
	}
	steps := make([]step, 0, 2*(len(old)+1))
	for {
		joins := max(min(len(spares), size-len(current), size+g.MaxSurge-len(current)-len(old)), 0)
		for _, m := range spares[:joins] {
			current = append(current, g.take(m))
		}
		spares = spares[joins:]
		leaves := min(len(old), len(current)+len(old)-(size-unavailable))
		if joins+leaves == 0 {
			g.members = slices.Concat(old, current)
			return steps
		}
		for i := range old[:leaves] {
			if g.reusable(old[i]) {
				spares = append(spares, &old[i].Machine)
			}
		}
		steps = append(steps, step{join: current[len(current)-joins:]}, step{leave: old[:leaves]})
		old = old[leaves:]
	}
}

func (g *group) upgradeInPlace() []step {
	var steps []step
	for i, a := range g.members {
		if g.outdated(a) {
			g.members[i].Software = g.Software
			steps = append(steps, step{join: g.members[i : i+1]})
		}
	}
	return steps
}
