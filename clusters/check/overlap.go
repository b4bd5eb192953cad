package check

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/finding"
)

var overlapRules = []rule{
	{
		id: "hw-overlap", run: overlap,
		holds: "No free machine matches two different selectors in use. To EKS Anywhere the `matchLabels` of each required term are a selector of their own. " +
			"An overlap that comes from `matchExpressions` is a warning.",
		fix: "Relabel the machines, or make the selectors exclude each other.",
	},
}

// term is a selector as EKS Anywhere sees it when it counts machines: a hardwareSelector, or
// the matchLabels of one required term.
type term struct {
	labels.Selector
	pairs labels.Set
	role  *role
}

// terms lists the terms of the roles whose selectors are sound.
func (p *pass) terms() []term {
	var all []term
	for _, r := range p.roles {
		m := r.machine
		add := func(pairs map[string]string) {
			if len(pairs) > 0 {
				all = append(all, term{labels.SelectorFromSet(pairs), pairs, r})
			}
		}
		switch {
		case m == nil || !p.selects(m):
		case m.Spec.HardwareAffinity == nil:
			add(m.Spec.HardwareSelector)
		default:
			for _, required := range m.Spec.HardwareAffinity.Required {
				add(required.LabelSelector.MatchLabels)
			}
		}
	}
	return all
}

// claim is a selector with the name of the first role that uses it.
type claim struct {
	role, selector string
	matches        func(map[string]string) bool
	needed         labels.Set // labels that every match has, as far as they are known
}

func overlap(p *pass) {
	var byTerm, byRole []claim
	plain := map[string]labels.Set{}
	for _, t := range p.terms() {
		plain[t.String()] = t.pairs
		byTerm = append(byTerm, claim{t.role.name, t.String(), func(set map[string]string) bool { return t.Matches(labels.Set(set)) }, t.pairs})
	}
	for _, d := range p.plan.Demands {
		byRole = append(byRole, claim{d.String(), d.Selector.String(), d.Selector.Matches, plain[d.Selector.String()]})
	}
	settled := map[string]bool{}
	maps.Copy(settled, p.taken)
	for _, level := range []struct {
		claims   []claim
		severity finding.Severity
	}{{byTerm, finding.Error}, {byRole, finding.Warning}} {
		for rivals, rows := range p.contested(level.claims, settled) {
			p.report(p.row(rows[0])+".labels", "%s compete for %s", rivals, p.hostnames(rows)).severity = level.severity
			for _, row := range rows {
				settled[p.Hardware[row].Hostname] = true
			}
		}
	}
}

// contested returns the rows that match several selectors, by a list of those selectors.
func (p *pass) contested(claims []claim, skip map[string]bool) map[string][]int {
	seen := map[string]bool{}
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		repeated := seen[c.selector]
		seen[c.selector] = true
		return repeated
	})
	if exclusive(claims) {
		return nil
	}
	rows := map[string][]int{}
	var matching []claim
	for i := range p.Hardware {
		matching = matching[:0]
		for _, c := range claims {
			if c.matches(p.Hardware[i].Labels) {
				matching = append(matching, c)
			}
		}
		if len(matching) < 2 || skip[p.Hardware[i].Hostname] {
			continue
		}
		rivals := make([]string, len(matching))
		for j, c := range matching {
			if rivals[j] = c.role + " (" + c.selector + ")"; j > 0 && c.role == matching[j-1].role {
				rivals[j] = "another of its terms (" + c.selector + ")"
			}
		}
		key := strings.Join(rivals, " and ")
		rows[key] = append(rows[key], i)
	}
	return rows
}

// exclusive reports whether every two claims need different values of some label, so that no row has to be looked at.
func exclusive(claims []claim) bool {
	for i, a := range claims {
		if slices.ContainsFunc(claims[:i], func(b claim) bool { return !labels.Conflicts(a.needed, b.needed) }) {
			return false
		}
	}
	return true
}
