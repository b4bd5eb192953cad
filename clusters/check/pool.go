package check

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/internal/madeup"
)

// pool is what the other clusters bring to a cluster's machines, and what they take from them.
type pool struct {
	brought []hardware.Machine
	// held are the machines of the other clusters, by hostname.
	held     map[string]holding
	released map[string]bool
}

type holding struct {
	*hardware.Machine
	cluster string
}

// poolOf works out the machines of those other clusters that have no assignments yet.
func poolOf(old, next *clusters.Config, o *options) pool {
	others, size := o.beside, 0
	for _, other := range others {
		size += len(other.Assignments)
	}
	p := pool{held: make(map[string]holding, size), released: o.released}
	if o.management != nil && !madeup.All(o.management.Hardware) && next.Cluster != nil && !next.Cluster.SelfManaged() {
		others = append([]*clusters.Config{o.management}, others...)
	}
	var unassigned []*clusters.Config
	for _, other := range others {
		p.brought = append(p.brought, other.Hardware...)
		if p.hold(other, other.Assignments); other.Cluster != nil && other.Assignments == nil {
			unassigned = append(unassigned, other)
		}
	}
	for _, other := range unassigned {
		rows := other.NearestHardware()
		if rows == nil {
			rows = p.with(next.Hardware)
		}
		if rows = p.free(rows); old != nil {
			rows = withoutAssigned(rows, old.Assignments)
		}
		machines, _ := assign.Running(withHardware(other, rows), nil) // its own findings are not what is being judged
		p.hold(other, machines)
	}
	return p
}

func (p pool) hold(other *clusters.Config, machines []hardware.Assignment) {
	for i := range machines {
		if m := &machines[i].Machine; m.Hostname != "" && other.Cluster != nil {
			p.held[m.Hostname] = holding{m, other.Cluster.Name}
		}
	}
}

// with returns a cluster's own rows, and then those that only the others list. A machine that they show to have an owner has it.
func (p pool) with(own []hardware.Machine) []hardware.Machine {
	if len(p.brought) == 0 {
		return own
	}
	rows, at := slices.Clone(own), make(map[string]int, len(own))
	for i := range slices.Backward(own) {
		at[own[i].Hostname] = i
	}
	for _, m := range p.brought {
		if i, listed := at[m.Hostname]; !listed {
			at[m.Hostname], rows = len(rows), append(rows, m)
		} else if m.Owner() != "" && rows[i].Owner() == "" {
			rows[i] = m
		}
	}
	return rows
}

// free returns the rows that no other cluster holds. One that a cluster has let go loses its owner.
func (p pool) free(rows []hardware.Machine) []hardware.Machine {
	if len(p.held)+len(p.released) == 0 || rows == nil {
		return rows
	}
	free := make([]hardware.Machine, 0, max(len(rows)-len(p.held), 0))
	for i := range rows {
		if m := &rows[i]; p.held[m.Hostname].Machine == nil {
			if free = append(free, *m); p.released[m.Hostname] {
				free[len(free)-1] = m.Released()
			}
		}
	}
	return free
}

// seenBy returns a config with the machines that it can draw on as its inventory.
func (p pool) seenBy(c *clusters.Config) *clusters.Config {
	return withHardware(c, p.free(p.with(c.NearestHardware())))
}

// withHardware returns a config that shares all else with c.
func withHardware(c *clusters.Config, rows []hardware.Machine) *clusters.Config {
	shallow := *c
	shallow.Hardware = rows
	return &shallow
}

func withoutAssigned(rows []hardware.Machine, assignments []hardware.Assignment) []hardware.Machine {
	taken := make(map[string]bool, len(assignments))
	for i := range assignments {
		taken[assignments[i].Hostname] = true
	}
	return slices.DeleteFunc(slices.Clone(rows), func(m hardware.Machine) bool { return taken[m.Hostname] })
}

// explain adds to each shortage who has the machines that would have served.
func (p pool) explain(found finding.List, shortages []assign.Shortage) {
	for _, s := range shortages {
		i := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Message == s.Error() })
		var holders, hostnames []string
		for hostname, h := range p.held {
			if s.Demand.Selector.Matches(h.Labels) {
				holders, hostnames = append(holders, h.cluster), append(hostnames, hostname)
			}
		}
		if i >= 0 && len(holders) > 0 {
			slices.Sort(holders)
			slices.Sort(hostnames)
			found[i].Message += fmt.Sprintf(" (in use by %s: %s)", some(slices.Compact(holders)), some(hostnames))
		}
	}
}

// sharedPool warns if the inventory serves the cluster only as long as the management cluster runs on other machines.
func sharedPool(p *pass) {
	theirs, _ := assign.Running(withHardware(p.management, p.Hardware), nil)
	rest := withoutAssigned(p.Hardware, theirs)
	if len(rest) == len(p.Hardware) || len(p.plan.Shortages) > 0 {
		return
	}
	var old *clusters.Config
	if p.old != nil {
		if old = p.old.Config; old.Hardware != nil {
			old = withHardware(old, withoutAssigned(old.Hardware, theirs))
		}
	}
	if plan, _ := assign.Config(old, withHardware(p.Config, rest)); len(plan.Shortages) > 0 {
		share := fmt.Sprintf("%d of its %d machines", len(p.Hardware)-len(rest), len(p.Hardware))
		if len(rest) == 0 {
			share = fmt.Sprintf("all %d of its machines", len(p.Hardware))
		}
		p.report(managementPath, "if the inventory is the whole pool, the management cluster %s takes %s, and too few are left for %s",
			p.management.Cluster.Name, share, p.Cluster.Name)
	}
}
