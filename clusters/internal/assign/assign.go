// Package assign decides which machine takes which role, and how an update gets there.
//
// The result is one [Plan]. check.Review makes it while it applies the rules, and hands it on to
// the command line, to package render and to trials, so that they cannot disagree.
package assign

import (
	"math"
	"slices"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Plan says which machine takes which role, and how an update gets there.
type Plan struct {
	// Demands are what the cluster's groups asked for.
	Demands []Demand
	// Assignments is the outcome, in the order of the demands. Despite a shortage it holds what
	// can be had: a group may be too small, or still run its old software.
	Assignments []hardware.Assignment
	// Rolling are the demands with machines that ran other software before.
	Rolling []Demand
	// Changes says what an update does to each machine that has a role before or after it. It is empty for a new cluster.
	Changes []Change
	// Shortages is empty if every demand is served.
	Shortages []Shortage
	// Spares lists, for each selector, the matching machines that have no role in the end.
	Spares []Spares
	// Unmatched are the hostnames of the machines without a role that match no selector.
	Unmatched []string

	previous []hardware.Assignment
	steps    []step
}

// Spares are the machines that a selector could still take. A machine may be spare for several.
type Spares struct {
	Selector  string   `json:"selector"`
	Hostnames []string `json:"hostnames"`
}

// group is a demand with the machines that serve it.
type group struct {
	Demand
	members []hardware.Assignment
}

// Serve serves demands from an inventory. The same arguments give the same plan.
//
// With previous nil, the cluster is being created. Otherwise it is being updated: machines keep
// their roles, even if they have left the inventory or their selector has changed, until their
// group shrinks or rolls. Only machines without a previous role are free, and the machines that
// groups need in order to grow and to roll all add up. A previous assignment without a hostname
// stands for a machine that the inventory does not list: it counts, but is not in the plan.
//
// If there is any way to serve every demand, Serve finds one, and of those one that gives
// preferred terms the highest total weight. If not, earlier demands are served first.
func Serve(inventory []hardware.Machine, demands []Demand, previous []hardware.Assignment) Plan {
	plan := Plan{Demands: demands, previous: previous}
	groups, leaving := keep(demands, previous)
	growth := ScaleUp
	if previous == nil {
		growth = Create
	}
	var needs []Need
	var owners []*group
	for _, purpose := range []Purpose{growth, Surge} {
		for _, g := range groups {
			n := g.Count - len(g.members)
			if purpose == Surge {
				n = g.sparesToRoll()
			}
			if n > 0 {
				needs, owners = append(needs, Need{g.Demand, purpose, n}), append(owners, g)
			}
		}
	}
	matched := match(needs, without(inventory, previous))
	plan.Shortages = matched.shortages()

	var joining []hardware.Assignment
	spares := map[*group][]*hardware.Machine{}
	for n, machines := range matched.machines() {
		g := owners[n]
		if needs[n].Purpose == Surge {
			spares[g] = machines
			continue
		}
		g.members = slices.Grow(g.members, len(machines))
		for _, m := range machines {
			g.members = append(g.members, g.take(m))
		}
		if previous != nil {
			joining = append(joining, g.members[len(g.members)-len(machines):]...)
		}
	}
	plan.record(step{join: joining}, step{leave: leaving})
	members := make([][]hardware.Assignment, len(groups))
	for i, g := range groups {
		if slices.ContainsFunc(g.members, g.outdated) {
			plan.Rolling = append(plan.Rolling, g.Demand)
			plan.record(g.roll(spares[g])...)
		}
		members[i] = g.members
	}
	plan.Assignments = slices.DeleteFunc(slices.Concat(members...), unlisted)
	plan.countSpares(without(inventory, plan.Assignments), demands)
	return plan
}

// keep gives each demand the machines that it had, up to its count. The others leave.
func keep(demands []Demand, previous []hardware.Assignment) (groups []*group, leaving []hardware.Assignment) {
	type name struct{ role, group string }
	byName := map[name][]*group{} // an invalid config may use a name twice
	for _, d := range demands {
		bound := func(n int) int { return min(max(n, 0), math.MaxInt32) }
		d.Count, d.MaxSurge, d.MaxUnavailable = bound(d.Count), bound(d.MaxSurge), bound(d.MaxUnavailable)
		g, key := &group{Demand: d, members: make([]hardware.Assignment, 0, min(d.Count, len(previous)))}, name{d.Role, d.Group}
		groups, byName[key] = append(groups, g), append(byName[key], g)
	}
	for i := range previous {
		a := *previous[i].DeepCopy()
		named := byName[name{a.Role, a.Group}]
		if at := slices.IndexFunc(named, func(g *group) bool { return len(g.members) < g.Count }); at >= 0 {
			named[at].members = append(named[at].members, a)
		} else {
			leaving = append(leaving, a)
		}
	}
	return groups, leaving
}

// without returns the machines that have no role. Of rows that share a hostname only the first counts.
func without(inventory []hardware.Machine, assigned []hardware.Assignment) []*hardware.Machine {
	taken := make(map[string]bool, len(inventory))
	for i := range assigned {
		taken[assigned[i].Hostname] = true
	}
	free := make([]*hardware.Machine, 0, len(inventory))
	for i := range inventory {
		if m := &inventory[i]; !taken[m.Hostname] {
			taken[m.Hostname], free = true, append(free, m)
		}
	}
	return free
}

func (p *Plan) countSpares(free []*hardware.Machine, demands []Demand) {
	var selectors []Selector
	listed := map[string]bool{}
	for _, d := range demands {
		if text := d.Selector.String(); !listed[text] {
			listed[text] = true
			selectors, p.Spares = append(selectors, d.Selector), append(p.Spares, Spares{text, []string{}})
		}
	}
	for _, c := range classify(free, selectors) {
		hostnames := make([]string, len(c.machines))
		for i, m := range c.machines {
			hostnames[i] = m.Hostname
		}
		if len(c.ranks) == 0 {
			p.Unmatched = hostnames
		}
		for s := range c.ranks {
			p.Spares[s].Hostnames = append(p.Spares[s].Hostnames, hostnames...)
		}
	}
}
