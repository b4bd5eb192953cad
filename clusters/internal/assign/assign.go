// Package assign decides which machine takes which role, and how an update gets there.
//
// The result is one [Plan]. check.Review makes it while it applies the rules, and hands it on to
// the command line, to package render and to trials, so that they cannot disagree.
package assign

import (
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Plan says which machine takes which role, and how an update gets there.
type Plan struct {
	// Demands are what the cluster's groups asked for.
	Demands []Demand
	// Assignments is the outcome, in the order of the demands. Despite a shortage it holds what
	// can be had: a group may be too small, or still run its old software.
	Assignments []hardware.Assignment
	// Rolling are the demands with machines that ran other software before. It needs no inventory.
	Rolling []Demand
	// Changes says what an update does to each machine that has a role before or after it. It is empty for a new cluster.
	Changes []Change
	// Shortages is empty if every demand is served.
	Shortages []Shortage
	// Spares lists, for each selector, the matching machines that have no role in the end.
	Spares []Spares
	// Unmatched are the hostnames of the machines without a role that match no selector.
	Unmatched []string
	// Taken are the hostnames of the machines without a role that have another owner. They are neither spare nor unmatched.
	Taken []string
	// HardwareKnown is false if neither config has an inventory. Nothing is then said to be short or spare.
	HardwareKnown bool

	previous []hardware.Assignment
	steps    []step
	// queues are the rolls that lack a spare at first, and get one when another group is done with it.
	queues []Shortage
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
	// relabelled holds the rows of the inventory that match the selector, for the members that did not when they joined.
	relabelled map[string]*hardware.Machine
}

// Serve serves demands from an inventory. The same arguments give the same plan.
//
// With previous nil, the cluster is being created. Otherwise it is being updated: machines keep
// their roles, even if they have left the inventory, until their group shrinks or rolls. Only
// machines without a previous role and without an owner are free. The machines that groups need in
// order to grow add up, and a group that rolls may also use those that the update has set free by then.
// A previous assignment without a hostname stands for a machine that the inventory does not list:
// it counts, but is not in the plan.
//
// If there is any way to give every group its count, Serve finds one, and of those one that gives
// preferred terms the highest total weight. If not, earlier demands are served first.
func Serve(inventory Rows, demands []Demand, previous []hardware.Assignment) Plan {
	plan := Plan{Demands: demands, previous: previous, HardwareKnown: true}
	groups, leaving := keep(demands, previous)
	noteRelabelled(groups, inventory)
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
	free, taken := splitByOwner(inventory.without(previous), nil)
	matched := match(needs, free)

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
	finished := plan.rollAll(groups, spares, leaving)
	for n, g := range owners {
		if s, short := matched.shortage(n); short {
			s.Taken = s.Demand.Selector.count(taken)
			if s.Purpose != Surge || !finished[g] {
				plan.Shortages = append(plan.Shortages, s)
			} else if len(s.Rivals) > 0 {
				plan.queues = append(plan.queues, s)
			}
		}
	}
	members := make([][]hardware.Assignment, len(groups))
	for i, g := range groups {
		members[i] = g.members
	}
	plan.Assignments = slices.DeleteFunc(slices.Concat(members...), unlisted)
	free, taken = splitByOwner(inventory.without(plan.Assignments), previous)
	plan.countSpares(free, demands)
	for _, m := range taken {
		plan.Taken = append(plan.Taken, m.Hostname)
	}
	if previous != nil {
		plan.Changes = plan.changes(groups, joining, leaving)
	}
	return plan
}

// keep gives each demand the machines that it had, up to its count. The others leave.
func keep(demands []Demand, previous []hardware.Assignment) (groups []*group, leaving []hardware.Assignment) {
	byName := map[roleName][]*group{} // an invalid config may use a name twice
	for _, d := range demands {
		bound := func(n int) int { return min(max(n, 0), math.MaxInt32) }
		d.Count, d.MaxSurge, d.MaxUnavailable = bound(d.Count), bound(d.MaxSurge), bound(d.MaxUnavailable)
		g, key := &group{Demand: d, members: make([]hardware.Assignment, 0, min(d.Count, len(previous)))}, d.name()
		groups, byName[key] = append(groups, g), append(byName[key], g)
	}
	for i := range previous {
		a := *previous[i].DeepCopy()
		named := byName[nameOf(&a)]
		if at := slices.IndexFunc(named, func(g *group) bool { return len(g.members) < g.Count }); at >= 0 {
			g := named[at]
			if !g.outdated(a) { // a field that reaches no machine may still have changed
				a.Software, a.MachineConfig = g.Software, g.MachineConfig
			}
			g.members = append(g.members, a)
		} else {
			leaving = append(leaving, a)
		}
	}
	return groups, leaving
}

// Rows is an inventory with one row for each hostname.
type Rows []*hardware.Machine

// RowsOf keeps the first of the rows that share a hostname.
func RowsOf(inventory []hardware.Machine) Rows {
	seen, first := make(sets.Set[string], len(inventory)), make(Rows, 0, len(inventory))
	for i := range inventory {
		if seen.Insert(inventory[i].Hostname); len(seen) > len(first) {
			first = append(first, &inventory[i])
		}
	}
	return first
}

// without returns the machines that have no role, in a new slice.
func (r Rows) without(assigned []hardware.Assignment) []*hardware.Machine {
	taken := make(sets.Set[string], len(assigned))
	for i := range assigned {
		taken.Insert(assigned[i].Hostname)
	}
	return slices.DeleteFunc(slices.Clone(r), func(m *hardware.Machine) bool { return taken.Has(m.Hostname) })
}

// splitByOwner sets apart the machines that have an owner, unless this cluster was that owner and has let them go.
func splitByOwner(machines []*hardware.Machine, released []hardware.Assignment) (free, taken []*hardware.Machine) {
	ours := map[string]bool{}
	for i := range released {
		if released[i].Owner() != "" {
			ours[released[i].Hostname] = true
		}
	}
	free = machines[:0]
	for _, m := range machines {
		if m.Owner() == "" || ours[m.Hostname] {
			free = append(free, m)
		} else {
			taken = append(taken, m)
		}
	}
	return free, taken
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
