package check

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

// Member is one cluster of a fleet, with the result of its review.
type Member struct {
	// Old is nil for a new cluster. Next is nil for a cluster that only the old configs have:
	// it is taken to go on running, and keeps its machines.
	Old, Next *clusters.Config
	Result
}

// ReviewFleet is [Review] for clusters that draw on one pool of machines, as [clusters.LoadFleet] returns them.
// Old and new configs pair up by the name of their Cluster. With one new one alone it equals Review, and
// also with one of each, unless the new one is another cluster that the old one manages.
//
// The clusters are created or upgraded one after another, those that manage themselves first, and the members
// are in that order. Until its turn, a cluster keeps the machines that it runs on. A finding about
// the inventory is reported once, and a machine is spare only if no cluster takes it in the end.
func ReviewFleet(old, next []*clusters.Config, opts ...Option) []Member {
	old = slices.DeleteFunc(slices.Clone(old), func(c *clusters.Config) bool { return c == nil || c.Cluster == nil })
	next = slices.DeleteFunc(slices.Clone(next), func(c *clusters.Config) bool { return c == nil })
	members := pair(slices.Clone(old), next)
	if len(members) == 0 {
		return nil
	}
	if len(members) == 1 && members[0].Next != nil {
		members[0].Result = Review(members[0].Old, members[0].Next, opts...)
		return members
	}
	o := optionsOf(opts)
	o.released = map[string]bool{}
	var inventory []hardware.Machine
	var aboutRows finding.List
	if len(next) > 0 {
		inventory = next[0].Hardware
		aboutRows = next[0].Findings()[len(withHardware(next[0], nil).Findings()):]
	}
	states, doubts := running(members, inventory, o)
	reported, fromOld := map[finding.Finding]bool{}, oldHardware(old, inventory)
	for i := range members {
		m := &members[i]
		if m.Next == nil {
			m.Plan.Assignments = slices.DeleteFunc(slices.Clone(states[i].Assignments), func(a hardware.Assignment) bool { return a.Hostname == "" })
			continue
		}
		turn := o
		turn.beside = slices.Concat(o.beside, neighboursOf(i, members, states))
		if m.Old == nil && fromOld != nil {
			turn.beside = append(turn.beside, &clusters.Config{Hardware: fromOld})
		}
		read := slices.Concat(withHardware(m.Next, nil).Findings(), aboutRows)
		if !sameRows(m.Next.Hardware, inventory) {
			read, turn.rowsJudged = m.Next.Findings(), false
		} else if len(turn.beside) == 0 && o.management == nil { // no row is hidden from this turn
			o.rowsJudged = true
		}
		if m.Result = applyRules(states[i], m.Next, read, turn); len(m.Plan.Demands) > 0 {
			m.Findings = append(m.Findings, doubts[i]...)
		}
		m.Findings = slices.DeleteFunc(m.Findings, func(f finding.Finding) bool { return reported[f] && f.File != "" })
		for _, f := range m.Findings {
			reported[f] = true
		}
		m.Findings.Sort()
		states[i] = &clusters.Config{Assignments: m.Plan.Assignments}
		for _, change := range m.Plan.Changes {
			if change.Fate == Leaves {
				o.released[change.Hostname] = true
			}
		}
	}
	dropTakenSpares(members)
	return members
}

// oldHardware returns the old inventory if a new cluster can draw on it. That is so if there is no new one,
// or if it shows owners, as it is then the Hardware of a live cluster, to which a CSV only adds.
func oldHardware(old []*clusters.Config, inventory []hardware.Machine) []hardware.Machine {
	if len(old) == 0 || inventory != nil && !slices.ContainsFunc(old[0].Hardware, func(m hardware.Machine) bool { return m.Owner() != "" }) {
		return nil
	}
	return old[0].Hardware
}

func sameRows(a, b []hardware.Machine) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// pair gives each new config the old one of its name, and puts the members in the order of their turns. It uses up old.
func pair(old, next []*clusters.Config) []Member {
	var members []Member
	for _, c := range next {
		m := Member{Next: c}
		i := slices.IndexFunc(old, func(was *clusters.Config) bool {
			if c.Cluster == nil {
				return len(next) == 1
			}
			return was.Cluster.Name == c.Cluster.Name || len(next) == 1 && len(old) == 1 && !manages(was, c)
		})
		if i >= 0 {
			m.Old = old[i]
			old = slices.Delete(old, i, i+1)
		}
		members = append(members, m)
	}
	for _, c := range old {
		members = append(members, Member{Old: c})
	}
	turn := func(m Member) int {
		c := cmp.Or(m.Next, m.Old)
		switch {
		case c.Cluster != nil && c.Cluster.SelfManaged():
			return 0
		case m.Old != nil:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(turn(a), turn(b)) })
	return members
}

// manages tells a new workload cluster from a renamed cluster that still names its old self as its management cluster.
func manages(old, next *clusters.Config) bool {
	return next.Cluster.ManagedBy() == old.Cluster.Name && next.Cluster.EndpointHost() != old.Cluster.EndpointHost()
}

// running returns each member's old config with the machines that it runs on, or nil for a new
// cluster. With each come the warnings about machines that no inventory lists.
func running(members []Member, inventory []hardware.Machine, o options) ([]*clusters.Config, []finding.List) {
	states, doubts := make([]*clusters.Config, len(members)), make([]finding.List, len(members))
	last := members[len(members)-1] // a workload cluster, if there is any
	held := poolOf(nil, cmp.Or(last.Next, last.Old), &o)
	for _, m := range members {
		if m.Old != nil {
			held.hold(m.Old, m.Old.Assignments)
		}
	}
	for i, m := range members {
		if m.Old == nil {
			continue
		}
		states[i] = withHardware(m.Old, m.Old.Hardware)
		rows := m.Old.NearestHardware()
		if rows == nil && m.Next != nil {
			rows = m.Next.NearestHardware()
		}
		if rows == nil {
			rows = inventory
		}
		if rows = held.free(held.with(rows)); rows != nil && m.Old.Assignments == nil {
			machines, found := assign.Running(withHardware(m.Old, rows), inventory)
			states[i].Assignments, doubts[i] = append([]hardware.Assignment{}, machines...), found
			held.hold(m.Old, machines)
		}
	}
	return states, doubts
}

// neighboursOf returns the other clusters as they are at a member's turn. They bring no inventory, as the member has the whole of it.
// One that has yet to change is judged by its new documents, since the change may be to a document that they share.
func neighboursOf(i int, members []Member, states []*clusters.Config) (others []*clusters.Config) {
	for j, state := range states {
		if j != i && state != nil {
			other := withHardware(cmp.Or(members[j].Next, state), nil)
			if other.Assignments = state.Assignments; other.Assignments == nil {
				other.Assignments = []hardware.Assignment{}
			}
			others = append(others, other)
		}
	}
	return others
}

// dropTakenSpares takes from each plan the spares that a later cluster has come to use, and judges anew what counted on them.
func dropTakenSpares(members []Member) {
	taken := map[string]bool{}
	for _, m := range members {
		for i := range m.Plan.Assignments {
			taken[m.Plan.Assignments[i].Hostname] = true
		}
	}
	isTaken := func(hostname string) bool { return taken[hostname] }
	for i := range members {
		m := &members[i]
		m.Plan.Unmatched = slices.DeleteFunc(m.Plan.Unmatched, isTaken)
		fewer := false
		for j, s := range m.Plan.Spares {
			m.Plan.Spares[j].Hostnames = slices.DeleteFunc(s.Hostnames, isTaken)
			fewer = fewer || len(m.Plan.Spares[j].Hostnames) < len(s.Hostnames)
		}
		if fewer {
			p := &pass{view: newView(m.Next), plan: m.Plan}
			m.Findings = slices.DeleteFunc(m.Findings, func(f finding.Finding) bool { return f.Rule == "up-new-rows" || f.Rule == autoscaleRule.id })
			m.Findings = append(m.Findings, m.Next.Locate(p.apply(autoscaleRule))...)
			m.Findings.Sort()
		}
	}
}
