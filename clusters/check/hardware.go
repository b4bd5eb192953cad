package check

import (
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/internal/plural"
)

var hardwareRules = []rule{
	{
		id: "hw-count", run: shortages("hw-count"),
		holds: "The machines can be shared out so that every role gets its `count`. Demands on the same machines add up, and Hardware with an owner is not free. " +
			"EKS Anywhere also wants the whole `count` from the `matchLabels` of each required term of an affinity.",
		fix: "Add matching machines, or lower the count.",
	},
	autoscaleRule,
	{
		id: "hw-bmc", run: missingBMC, severity: finding.Warning,
		holds: "With ISO boot, or when a role is about to roll, its machines have BMC data.",
		fix:   "Fill in `bmc_ip`, `bmc_username` and `bmc_password`.",
	},
	{
		id: "vip-clash", run: virtualIPClash, needs: hasCluster, severity: finding.Warning,
		holds: "Neither `endpoint.host` nor `tinkerbellIP` is the address of a machine, a BMC or a gateway.",
		fix:   "Use an address that nothing else has.",
	},
}

var autoscaleRule = rule{
	id: "hw-autoscale", run: autoscalingLimit, severity: finding.Warning,
	holds: "An autoscaled group can reach its `maxCount` with its own machines and the free ones that it matches.",
	fix:   "Add matching machines, or lower `maxCount`.",
}

// assign makes the plan, unless rows of the inventory were lost.
func (p *pass) assign() {
	if p.Cluster == nil || !p.allRowsRead() {
		return
	}
	// A role whose selector is broken would seem to compete with every other, so it is left out.
	sound := *p.Config
	sound.MachineConfigs = nil
	for _, m := range p.machines {
		if p.selects(m) {
			sound.MachineConfigs = append(sound.MachineConfigs, m.TinkerbellMachineConfig)
		}
	}
	var old *clusters.Config
	if p.old != nil {
		old = p.old.Config
	}
	p.plan, p.shortages = assign.Config(old, &sound)
	running := p.plan.Start()
	p.taken = make(map[string]bool, len(running))
	for i := range running {
		p.taken[running[i].Hostname] = true
	}
	for _, hostname := range p.plan.Taken {
		p.taken[hostname] = true
	}
}

// selects tells whether a machine config passes mc-selection and mc-affinity, as far as those are not waived.
func (p *pass) selects(m *machine) bool {
	if p.unreadable(m.path+".hardwareSelector") || p.unreadable(m.path+".hardwareAffinity") {
		return false
	}
	var trial pass
	if !p.waives("mc-selection") {
		selection(&trial, m)
	}
	if !p.waives("mc-affinity") {
		affinity(&trial, m)
	}
	return len(trial.notes) == 0
}

// shortages passes on what the assignment found under a rule's id.
func shortages(id string) func(*pass) {
	return func(p *pass) {
		for _, f := range p.shortages {
			if f.Rule == id {
				p.relay(f)
			}
		}
	}
}

func autoscalingLimit(p *pass) {
	spares := make(map[string]int, len(p.plan.Spares))
	for _, s := range p.plan.Spares {
		spares[s.Selector] = len(s.Hostnames)
	}
	demands := make(map[string]assign.Demand, len(p.plan.Demands))
	for _, d := range p.plan.Demands {
		demands[d.Path] = d
	}
	for _, s := range p.plan.Shortages {
		if s.Purpose != assign.Surge { // the group does not even get its count, which says enough
			delete(demands, s.Demand.Path)
		}
	}
	for _, w := range p.workers {
		d, served := demands[w.path]
		// Bounds that do not hold the count have their own finding.
		if bounds := w.group.AutoScalingConfiguration; served && bounds != nil && 0 <= bounds.MinCount && bounds.MinCount <= w.count {
			if most := d.Count + spares[d.Selector.String()]; bounds.MaxCount > most {
				p.report(w.path+".autoscalingConfiguration.maxCount", "%s has a maxCount of %d, and can get only %s with %s",
					w, bounds.MaxCount, plural.Of(most, "machine"), d.Selector)
			}
		}
	}
}

func missingBMC(p *pass) {
	demands, why := p.plan.Demands, "ISO boot"
	if !p.datacenterSpec().IsoBoot {
		demands = slices.DeleteFunc(slices.Clone(p.plan.Rolling), func(d assign.Demand) bool { return d.InPlace })
		why = "a rolling upgrade"
	}
	others := make(map[string]bool, len(p.plan.Taken))
	for _, hostname := range p.plan.Taken {
		others[hostname] = true
	}
	var rows []int
	for i := range p.Hardware {
		m := &p.Hardware[i]
		if !m.HasBMC() && !others[m.Hostname] && slices.ContainsFunc(demands, func(d assign.Demand) bool { return d.Selector.Matches(m.Labels) }) {
			rows = append(rows, i)
		}
	}
	if len(rows) > 0 {
		p.report(p.row(rows[0])+".bmc_ip", "%s needs BMC data, which is missing for %s", why, p.hostnames(rows))
	}
}

func virtualIPClash(p *pass) {
	for _, vip := range p.virtualIPs() {
		users, isVIP := map[string][]int{}, spells(vip.addr)
		for i := range p.Hardware {
			m := &p.Hardware[i]
			for _, cell := range [][2]string{{"ip_address", m.IPAddress}, {"bmc_ip", m.BMCIPAddress}, {"gateway", m.Gateway}} {
				if isVIP(cell[1]) {
					users[cell[0]] = append(users[cell[0]], i)
				}
			}
		}
		for column, rows := range users {
			p.report(vip.path, "%s %s is also the %s of %s", vip.name, vip.addr, column, p.hostnames(rows))
		}
	}
}
