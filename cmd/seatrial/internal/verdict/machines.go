package verdict

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/secret"
)

// The roles of the machines that no cluster takes.
const (
	spare  = "spare"  // some selector matches it
	unused = "unused" // none does
	inUse  = "in-use" // it belongs to a cluster that is not being checked
)

// Machine is a row of the inventory and its role. It has none of the BMC's data.
type Machine struct {
	Hostname string `json:"hostname"`
	// Cluster is nil unless there are several clusters, and empty if none of them takes the machine.
	Cluster   *string           `json:"cluster,omitempty"`
	Role      string            `json:"role"`
	Group     string            `json:"group"`
	IPAddress string            `json:"ip_address"`
	MAC       string            `json:"mac"`
	Disk      string            `json:"disk"`
	Labels    map[string]string `json:"labels"`
	// SpareFor are the selectors that match a spare.
	SpareFor []string `json:"spare_for"`
}

// spares counts the free machines that a selector matches.
type spares struct {
	selector string
	count    int
}

// addMachines lists each machine once: those that the clusters take, then the others in the order of the inventory.
func (v *Verdict) addMachines(members []check.Member) {
	var inventory, oldInventory []hardware.Machine
	listed, unmatched, planned := map[string]bool{}, map[string]bool{}, false
	for _, m := range members {
		if m.Next != nil {
			inventory = m.Next.Hardware
		}
		if m.Old != nil {
			oldInventory = m.Old.Hardware
		}
		for _, a := range m.Plan.Assignments {
			listed[a.Hostname] = true
			v.add(a.Machine, partOf(m, a.Role, a.Group), nil)
		}
		for _, hostname := range m.Plan.Unmatched {
			unmatched[hostname] = true
		}
		planned = planned || m.Plan.HardwareKnown
	}
	spareFor := v.countSpares(members, listed)
	for i, rows := range [][]hardware.Machine{inventory, oldInventory} {
		for _, m := range rows {
			switch selectors := spareFor[m.Hostname]; {
			case listed[m.Hostname]:
			case len(selectors) > 0:
				v.add(m, Part{Role: spare}, selectors)
			case i > 0: // an old row counts only if a plan draws on it
			case m.Owner() != "", planned && !unmatched[m.Hostname]:
				v.add(m, Part{Role: inUse}, nil)
			default:
				v.add(m, Part{Role: unused}, nil)
			}
			listed[m.Hostname] = true
		}
	}
}

// countSpares returns the selectors that match each free machine. Clusters may share a selector,
// and what is spare in the plan of one may be taken by another.
func (v *Verdict) countSpares(members []check.Member, taken map[string]bool) map[string][]string {
	spareFor, index := map[string][]string{}, map[string]int{}
	for _, m := range members {
		for _, s := range m.Plan.Spares {
			if _, known := index[s.Selector]; !known {
				index[s.Selector], v.spares = len(v.spares), append(v.spares, spares{selector: s.Selector})
			}
			for _, hostname := range s.Hostnames {
				if !taken[hostname] && !slices.Contains(spareFor[hostname], s.Selector) {
					spareFor[hostname] = append(spareFor[hostname], s.Selector)
					v.spares[index[s.Selector]].count++
				}
			}
		}
	}
	return spareFor
}

func (v *Verdict) add(m hardware.Machine, part Part, spareFor []string) {
	listed := Machine{
		Hostname: m.Hostname, Role: part.Role, Group: part.Group, IPAddress: m.IPAddress, MAC: m.MACAddress, Disk: m.Disk,
		Labels: map[string]string{}, SpareFor: orEmpty(spareFor),
	}
	maps.Copy(listed.Labels, m.Labels)
	if v.several {
		listed.Cluster = &part.Cluster
	}
	v.Machines = append(v.Machines, listed)
}

// nameOf returns the name of a member's Cluster, or "" if it has none.
func nameOf(m check.Member) string {
	if config := cmp.Or(m.Next, m.Old); config.Cluster != nil {
		return secret.URLPasswords(config.Cluster.Name)
	}
	return ""
}
