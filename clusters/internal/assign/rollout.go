package assign

import (
	"cmp"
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

// outdated tells whether a machine must get the group's software. A release that either leaves out is taken to be the same.
func (d Demand) outdated(a hardware.Assignment) bool {
	switch {
	case a.KubernetesVersion != d.KubernetesVersion, a.Release != d.Release && a.Release != "" && d.Release != "":
		return true
	case a.Revision == "" || d.Revision == "":
		return a.OSImageURL != d.OSImageURL
	}
	return a.Revision != d.Revision
}

// reusable tells whether a member can join the group again once it has left.
func (g *group) reusable(a hardware.Assignment) bool {
	return unlisted(a) || g.Selector.Matches(a.Labels) || g.relabelled[a.Hostname] != nil
}

// noteRelabelled finds the members that a new selector matches only by their new labels.
func noteRelabelled(groups []*group, inventory Rows) {
	strays := map[string]*group{}
	for _, g := range groups {
		g.relabelled = map[string]*hardware.Machine{}
		for _, a := range g.members {
			if g.outdated(a) && !g.reusable(a) {
				strays[a.Hostname] = g
			}
		}
	}
	for _, m := range inventory {
		if g := strays[m.Hostname]; g != nil && g.Selector.Matches(m.Labels) {
			g.relabelled[m.Hostname] = m
		}
	}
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

// released is a machine that the update has set free. If the inventory does not list it, all that is
// known about its labels is the selector that it matched.
type released struct {
	*hardware.Machine
	selector string
}

// rollAll rolls the groups one after another, and tells which of them get to the end. A group that
// was given too few spares takes machines that have left by then.
func (p *Plan) rollAll(groups []*group, spares map[*group][]*hardware.Machine, leaving []hardware.Assignment) (finished map[*group]bool) {
	finished = map[*group]bool{}
	selectors := make(map[roleName]string, len(groups))
	for _, g := range groups {
		selectors[g.name()] = g.Selector.String()
	}
	pool := make([]released, len(leaving))
	for i := range leaving {
		pool[i] = released{&leaving[i].Machine, selectors[nameOf(&leaving[i])]}
	}
	for _, g := range groups {
		if !slices.ContainsFunc(g.members, g.outdated) {
			continue
		}
		p.Rolling = append(p.Rolling, g.Demand)
		switch {
		case g.refused:
			continue
		case g.InPlace:
			p.record(g.upgradeInPlace()...)
			continue
		}
		own, wanted, selector := slices.Clip(spares[g]), g.sparesToRoll(), selectors[g.name()]
		if len(own) < wanted {
			pool = slices.DeleteFunc(pool, func(r released) bool {
				fits := len(own) < wanted && (r.Hostname == "" && r.selector == selector || r.Hostname != "" && g.Selector.Matches(r.Labels))
				if fits {
					own = append(own, r.Machine)
				}
				return fits
			})
		}
		size := len(g.members)
		steps, left := g.roll(own)
		p.record(steps...)
		finished[g] = len(g.members) == size && !slices.ContainsFunc(g.members, g.outdated)
		for _, m := range left {
			pool = append(pool, released{m, selector})
		}
	}
	return finished
}

// roll replaces the members as far as the spares allow. It returns the steps, and the machines that are free in the end.
func (g *group) roll(spares []*hardware.Machine) (steps []step, left []*hardware.Machine) {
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
	steps = make([]step, 0, 2*(len(old)+1))
	for {
		joins := max(min(len(spares), size-len(current), size+g.MaxSurge-len(current)-len(old)), 0)
		for _, m := range spares[:joins] {
			current = append(current, g.take(m))
		}
		spares = spares[joins:]
		leaves := min(len(old), len(current)+len(old)-(size-unavailable))
		if joins+leaves == 0 {
			g.members = slices.Concat(old, current)
			return steps, append(left, spares...)
		}
		for i := range old[:leaves] {
			if g.reusable(old[i]) {
				spares = append(spares, cmp.Or(g.relabelled[old[i].Hostname], &old[i].Machine))
			} else {
				left = append(left, &old[i].Machine)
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
			g.members[i].Software, g.members[i].MachineConfig = g.Software, g.MachineConfig
			steps = append(steps, step{join: g.members[i : i+1]})
		}
	}
	return steps
}
