package assign

import (
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Config decides which machine takes which role, as [Serve] does, and changes nothing. It also asks for
// the machines that EKS Anywhere insists on, and gives the causes of each change.
// The errors among the findings are dangling refs and shortages.
//
// With previous nil the cluster is being created, and otherwise updated from the machines that
// [Running] gives for previous. Without any hardware, the plan only says which roles roll.
func Config(previous, c *clusters.Config) (Plan, finding.List) {
	if previous != nil && previous.Cluster == nil && previous.Assignments == nil {
		previous = nil
	}
	roles, found := resolvedRoles(c)
	inventory := inventoryFor(previous, c)
	if c.Cluster == nil || previous == nil && inventory == nil {
		return Plan{}, found
	}
	var plan Plan
	if previous == nil {
		distinct := RowsOf(inventory)
		plan = Serve(distinct, demandsOf(roles), nil)
		plan.addShortages(unmet(quotasToCreate(roles), distinct, nil))
	} else {
		u := newUpdate(previous, c)
		plan = u.plan(roles, inventory)
		found = append(found, u.found...)
	}
	for _, s := range plan.Shortages {
		found = append(found, finding.Errorf(s.RuleID(), s.path(), "%v", s))
	}
	for _, s := range plan.queues {
		found = append(found, finding.Warnf(s.RuleID(), s.path(), "%s, so it has to wait until the update sets a machine free; add a spare for each group", s.facts()))
	}
	return plan, c.Locate(found)
}

func (u *update) plan(roles []role, inventory []hardware.Machine) Plan {
	u.explain(roles)
	if inventory == nil && !slices.ContainsFunc(u.running, func(a hardware.Assignment) bool { return !unlisted(a) }) {
		return Plan{Rolling: u.rollingWithoutHardware(roles)}
	}
	distinct := RowsOf(inventory)
	var refusals []Shortage
	if inventory != nil {
		refusals = unmet(u.quotas(roles), distinct, u.running)
	}
	refused := map[roleName]bool{}
	for _, s := range refusals {
		refused[s.Demand.name()] = refused[s.Demand.name()] || s.Purpose == Surge
	}
	demands := demandsOf(roles)
	for i := range demands {
		demands[i].refused = refused[demands[i].name()]
	}
	plan := Serve(distinct, demands, u.running)
	plan.addShortages(refusals)
	u.explainRemovals(plan.Changes)
	if inventory == nil {
		plan.HardwareKnown, plan.Shortages, plan.queues, plan.Spares = false, nil, nil, nil
	}
	return plan
}

// addShortages adds those of a role and a purpose that the plan has none for.
func (p *Plan) addShortages(more []Shortage) {
	type key struct {
		roleName
		Purpose
	}
	seen := map[key]bool{}
	for _, s := range p.Shortages {
		seen[key{s.Demand.name(), s.Purpose}] = true
	}
	for _, s := range more {
		if k := (key{s.Demand.name(), s.Purpose}); !seen[k] {
			seen[k], p.Shortages = true, append(p.Shortages, s)
		}
	}
}
