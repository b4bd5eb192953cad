package assign

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Running returns the machines of a cluster that exists: its Assignments, or else a guess from its
// own hardware or, if it has none, from inventory.
//
// Each role gets the machines whose owner is named after it, and then free machines that match its
// selector. Those that the inventory lacks are there all the same, so they get assignments without a hostname.
func Running(c *clusters.Config, inventory []hardware.Machine) ([]hardware.Assignment, finding.List) {
	if c.Assignments != nil {
		return c.Assignments, nil
	}
	roles, _ := resolvedRoles(c) // its refs are not what is being judged
	return guess(c, roles, inventory, nil)
}

// guess finds machines for some roles of a running cluster, other than those that are known to have a role.
func guess(c *clusters.Config, roles []role, inventory []hardware.Machine, known []hardware.Assignment) ([]hardware.Assignment, finding.List) {
	if len(roles) == 0 {
		return nil, nil
	}
	if c.Hardware != nil {
		inventory = c.Hardware
	}
	free, taken := splitByOwner(RowsOf(inventory).without(known), nil)
	owned := byOwner(c.Cluster.Name, roles, taken)
	needs := make([]Need, len(roles))
	members := make([][]*hardware.Machine, len(roles))
	for i, r := range roles {
		members[i] = owned[r.name()]
		delete(owned, r.name()) // an invalid config may use a name twice
		if r.autoscaling() == nil && len(members[i]) > r.Count {
			members[i] = likeliest(members[i], r.Selector)[:max(r.Count, 0)]
		}
		needs[i] = Need{Demand: r.Demand, Count: max(min(r.Count, math.MaxInt32)-len(members[i]), 0)}
	}
	running := []hardware.Assignment{}
	var doubts finding.List
	for i, found := range match(needs, free).machines() {
		d, listed := roles[i].Demand, slices.Concat(members[i], found)
		running = slices.Grow(running, len(listed))
		for _, m := range listed {
			running = append(running, d.take(m))
		}
		if len(listed) >= d.Count {
			continue
		}
		const mostUnlisted = 100_000
		running = append(running, slices.Repeat([]hardware.Assignment{d.take(&hardware.Machine{})}, min(d.Count-len(listed), mostUnlisted))...)
		if inventory != nil {
			doubts = append(doubts, finding.Warnf("hw-count", d.Path+".count",
				"the inventory lists only %d of the %d machines with %s that %s already runs on, so none of those it lists counts as a spare; list the machines in use too",
				len(listed), d.Count, d.Selector, d))
		}
	}
	return running, c.Locate(doubts)
}

// likeliest puts the machines that match a selector first.
func likeliest(machines []*hardware.Machine, s Selector) []*hardware.Machine {
	var matching, others []*hardware.Machine
	for _, m := range machines {
		if s.Matches(m.Labels) {
			matching = append(matching, m)
		} else {
			others = append(others, m)
		}
	}
	return append(matching, others...)
}

// byOwner sorts machines by the role of the cluster that their owner is named after, and drops the others.
//
// An owner's name is the cluster's, then the group's for a worker, and then parts that are generated
// and hold no hyphen: one for the control plane, and one or two for a worker. Counting those parts
// keeps the machines of the cluster prod-2 from prod. Of the groups md and md-0, the longer name wins.
func byOwner(cluster string, roles []role, machines []*hardware.Machine) map[roleName][]*hardware.Machine {
	var plane *role
	stems := make(map[string]*role, len(roles))
	for i := range roles {
		r := &roles[i]
		stems[cluster+"-"+cmp.Or(r.Group, r.Role)] = r
		if r.Role == hardware.ControlPlane {
			plane, stems[cluster+"-control-plane-template"] = r, r // older releases named its machines after their template
		}
	}
	owned := map[roleName][]*hardware.Machine{}
	for _, m := range machines {
		stem := trimPart(m.Owner())
		r := stems[stem]
		switch {
		case stem == cluster:
			r = plane
		case r == nil:
			r = stems[trimPart(stem)]
		case r.group != nil && !r.Selector.Matches(m.Labels):
			r = nil // more likely the control plane of a cluster whose name is the stem
		}
		if r != nil {
			owned[r.name()] = append(owned[r.name()], m)
		}
	}
	return owned
}

func trimPart(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

// inventoryFor returns the machines that an update can draw on. Without hardware of its own, those are the old ones.
//
// If the old inventory shows owners, it is the Hardware of a live cluster, to which a CSV only adds:
// its machines stay, and a row of the CSV cannot make one of them free.
func inventoryFor(previous, c *clusters.Config) []hardware.Machine {
	switch {
	case previous == nil:
		return c.Hardware
	case c.Hardware == nil:
		return previous.Hardware
	case !hasOwners(previous.Hardware):
		return c.Hardware
	}
	merged, row := slices.Clone(c.Hardware), make(map[string]int, len(c.Hardware))
	for i := range slices.Backward(merged) {
		row[merged[i].Hostname] = i
	}
	for _, m := range previous.Hardware {
		if i, listed := row[m.Hostname]; !listed {
			merged = append(merged, m)
		} else if m.Owner() != "" {
			merged[i] = m
		}
	}
	return merged
}

func hasOwners(machines []hardware.Machine) bool {
	return slices.ContainsFunc(machines, func(m hardware.Machine) bool { return m.Owner() != "" })
}
