// Package verdict is what the check command has to say about a config, and the formats it says it in.
package verdict

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Verdict is the findings about a config, and what becomes of its machines.
type Verdict struct {
	Findings finding.List `json:"findings"`
	Machines []Machine    `json:"machines"`

	plan check.Plan // empty if the machines are not shown
}

// The roles of the machines that the cluster does not take.
const (
	spare  = "spare"  // some selector matches it
	unused = "unused" // none does
)

// Machine is a row of the inventory and its role. It has none of the BMC's data.
type Machine struct {
	Hostname  string            `json:"hostname"`
	Role      string            `json:"role"`
	Group     string            `json:"group"`
	IPAddress string            `json:"ip_address"`
	MAC       string            `json:"mac"`
	Disk      string            `json:"disk"`
	Labels    map[string]string `json:"labels"`
	// SpareFor are the selectors that match a spare.
	SpareFor []string `json:"spare_for"`
}

// New adds to the findings about a config the role that the plan gives each machine: those that the
// cluster takes, then the others in the order of the inventory. It drops the findings of the waived rules.
func New(config *clusters.Config, result check.Result, waived ...string) *Verdict {
	found, plan := result.Findings, result.Plan
	v := &Verdict{Findings: waive(found, waived), Machines: []Machine{}}
	// A waiver does not make a wrong cell fit to be shown, but an empty login shows nothing.
	if slices.ContainsFunc(found, func(f finding.Finding) bool {
		return spoilsMachines(f) && (f.Rule != "csv-bmc-credentials" || !slices.Contains(waived, f.Rule))
	}) {
		return v
	}
	v.plan = plan
	v.Machines = make([]Machine, 0, len(config.Hardware))
	taken := make(map[string]bool, len(plan.Assignments))
	for _, a := range plan.Assignments {
		taken[a.Hostname] = true
		v.add(a.Machine, a.Role, a.Group, nil)
	}
	spareFor := map[string][]string{}
	for _, s := range plan.Spares {
		for _, hostname := range s.Hostnames {
			spareFor[hostname] = append(spareFor[hostname], s.Selector)
		}
	}
	for _, m := range config.Hardware {
		if selectors := spareFor[m.Hostname]; len(selectors) > 0 {
			v.add(m, spare, "", selectors)
		} else if !taken[m.Hostname] {
			v.add(m, unused, "", nil)
		}
	}
	return v
}

// waive drops the findings of these rules, except those that keep other rules from being checked.
func waive(found finding.List, ids []string) finding.List {
	standing := finding.List{}
	for _, f := range found {
		switch {
		case !slices.Contains(ids, f.Rule):
		case f.Waivable():
			continue
		default:
			f.Message += "; this cannot be waived, because it keeps other rules from being checked"
		}
		standing = append(standing, f)
	}
	return standing
}

func (v *Verdict) add(m hardware.Machine, role, group string, spareFor []string) {
	labels := map[string]string{}
	maps.Copy(labels, m.Labels)
	v.Machines = append(v.Machines, Machine{m.Hostname, role, group, m.IPAddress, m.MACAddress, m.Disk, labels, append([]string{}, spareFor...)})
}

// spoilsMachines tells whether a finding means that a list of the machines would mislead or, as
// an invalid cell may be a password in the wrong column, give something away.
func spoilsMachines(f finding.Finding) bool {
	return f.Severity == finding.Error && (f.Blocking && f.Rule == "doc-kind" || strings.HasPrefix(f.Rule, "csv-") ||
		slices.Contains([]string{"doc-syntax", "doc-limit", "doc-one-cluster", "ref-machine", "mc-selection", "mc-affinity"}, f.Rule))
}
