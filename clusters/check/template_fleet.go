package check

import (
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

// templateFleet is the machines that each role's workflow is run for. It leaves out a row
// that has an error of its own, since what a workflow makes of it would only follow from that.
type templateFleet struct {
	assigned  map[string][]*hardware.Machine // by the name of the role
	selectors map[string]string              // of each role
	// These two cover the whole inventory, which the default workflow seldom needs.
	spares func() map[string][]*hardware.Machine // by selector
	rows   func() map[string]int                 // the index in the inventory of each hostname
}

func (p *pass) newFleet() *templateFleet {
	f := &templateFleet{assigned: map[string][]*hardware.Machine{}, selectors: map[string]string{}}
	f.rows = sync.OnceValue(func() map[string]int {
		rows := make(map[string]int, len(p.Hardware))
		for i := range p.Hardware {
			rows[p.Hardware[i].Hostname] = i
		}
		return rows
	})
	broken := map[string]bool{}
	for _, found := range p.read.Errors() {
		if row, _, ok := strings.Cut(found.Path, "]"); ok && !p.waives(found.Rule) {
			broken[row+"]"] = true
		}
	}
	sound := func(hostname string) bool {
		if len(broken) == 0 {
			return true
		}
		i, listed := f.rows()[hostname]
		return !listed || !broken[p.row(i)]
	}
	for i := range p.plan.Assignments {
		if a := &p.plan.Assignments[i]; sound(a.Hostname) {
			name := assign.Demand{Role: a.Role, Group: a.Group}.String()
			f.assigned[name] = append(f.assigned[name], &a.Machine)
		}
	}
	for _, d := range p.plan.Demands {
		f.selectors[d.String()] = d.Selector.String()
	}
	f.spares = sync.OnceValue(func() map[string][]*hardware.Machine {
		machines := map[string][]*hardware.Machine{}
		for _, spares := range p.plan.Spares {
			for _, hostname := range spares.Hostnames {
				if i, listed := f.rows()[hostname]; listed && sound(hostname) {
					machines[spares.Selector] = append(machines[spares.Selector], &p.Hardware[i])
				}
			}
		}
		return machines
	})
	return f
}

// users gives the machines of the roles, and the spares that a roll would take. A role that has neither gets a stand-in.
func (f *templateFleet) users(roles []*role) iter.Seq[templateUser] {
	return func(yield func(templateUser) bool) {
		done := map[[2]string]bool{} // roles may share their spares
		for _, r := range roles {
			selector, planned := f.selectors[r.name]
			assigned, spares := f.assigned[r.name], f.spares()[selector]
			if !planned {
				spares = nil
			}
			if len(assigned)+len(spares) == 0 && !yield(templateUser{Machine: standIn(r), version: r.version, standIn: true}) {
				return
			}
			for _, m := range assigned {
				if !yield(templateUser{Machine: m, version: r.version, assigned: true}) {
					return
				}
			}
			if key := [2]string{selector, string(r.version)}; !done[key] {
				done[key] = planned
				for _, m := range spares {
					if !yield(templateUser{Machine: m, version: r.version}) {
						return
					}
				}
			}
		}
	}
}

// standIn returns a machine with enough of everything, so that a sound template can be run to its end.
func standIn(r *role) *hardware.Machine {
	m := &hardware.Machine{
		Hostname: "machine-1", MACAddress: "02:00:00:00:00:01", IPAddress: "192.0.2.10", Netmask: "255.255.255.0", Gateway: "192.0.2.1",
		Disk: "/dev/sda", VLANID: "100", BMCIPAddress: "192.0.2.20", Labels: r.machine.Spec.HardwareSelector,
	}
	for letter := 'b'; letter <= 'z'; letter++ {
		m.OtherDisks = append(m.OtherDisks, "/dev/sd"+string(letter))
	}
	for i := range 4 {
		m.Nameservers = append(m.Nameservers, fmt.Sprintf("192.0.2.%d", 2+i))
	}
	return m
}

// templateUser is a machine that a template is run for.
type templateUser struct {
	*hardware.Machine
	version           anywhere.KubernetesVersion
	assigned, standIn bool
}
