package check

import (
	"slices"

	"github.com/seatrial/seatrial/clusters/internal/assign"
)

func newRows(p *pass) {
	known := make(map[string]bool, len(p.Hardware))
	for i := range p.old.Hardware {
		known[p.old.Hardware[i].Hostname] = true
	}
	for i := range p.plan.Assignments {
		known[p.plan.Assignments[i].Hostname] = true
	}
	autoscaled := map[string]bool{}
	for _, w := range p.workers {
		autoscaled[w.path] = w.group.AutoScalingConfiguration != nil
	}
	// Free rows serve a group that rolls or is autoscaled.
	served := slices.Concat(
		slices.DeleteFunc(slices.Clone(p.plan.Rolling), func(d assign.Demand) bool { return d.InPlace }),
		slices.DeleteFunc(slices.Clone(p.plan.Demands), func(d assign.Demand) bool { return !autoscaled[d.Path] }))
	// A list of Hardware objects with owners says what the cluster has already, so none of its rows is new.
	var rows []int
	for i := range p.Hardware {
		m := &p.Hardware[i]
		if m.Owner() != "" {
			return
		}
		selects := func(d assign.Demand) bool { return d.Selector.Matches(m.Labels) }
		if !known[m.Hostname] && !p.taken[m.Hostname] && slices.ContainsFunc(p.plan.Demands, selects) && !slices.ContainsFunc(served, selects) {
			rows = append(rows, i)
		}
	}
	if len(rows) > 0 {
		p.report(p.row(rows[0]), "a row is only a spare until a count rises, so the cluster will not use %s", p.hostnames(rows))
	}
}

// droppedRows passes over an inventory that lists none of the cluster's machines, as that is the usual way to add some.
// It also passes over the machines of a live export, which nobody is expected to repeat in a CSV.
func droppedRows(p *pass) {
	listed := make(map[string]bool, len(p.Hardware))
	for i := range p.Hardware {
		listed[p.Hardware[i].Hostname] = true
	}
	dropped, whole := map[string][]string{}, false
	for _, a := range p.plan.Start() {
		if whole = whole || listed[a.Hostname]; !listed[a.Hostname] && a.Owner() == "" {
			name := assign.Demand{Role: a.Role, Group: a.Group}.String()
			dropped[name] = append(dropped[name], a.Hostname)
		}
	}
	for _, r := range p.roles {
		if hostnames := dropped[r.name]; whole && len(hostnames) > 0 && r.count > 0 {
			p.report(r.path+".count", "the inventory no longer lists %s of %s, but dropping a row neither picks nor removes a node", some(hostnames), r)
		}
	}
}
