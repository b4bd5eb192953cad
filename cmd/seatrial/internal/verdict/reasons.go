package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/check"
)

// reason is what one cause does to one part of a cluster.
type reason struct {
	Part
	check.Cause
	// verb is "rolls", "is upgraded in place", "grows" or "shrinks".
	verb      string
	hostnames map[check.Fate][]string // by their fate
}

// reasons groups the change by part and cause, so that its length does not depend on the number of
// machines. Rolls come first. Without an inventory there are only rolls, and they have no hostnames.
func (v *Verdict) reasons() []*reason {
	type key struct {
		Part
		check.Cause
	}
	var all []*reason
	known := map[key]*reason{}
	add := func(part Part, causes []check.Cause, verb string, visit func(*reason)) {
		if len(causes) == 0 {
			causes = []check.Cause{{}}
		}
		for _, cause := range causes {
			k := key{part, cause}
			if known[k] == nil {
				known[k] = &reason{part, cause, verb, map[check.Fate][]string{}}
				all = append(all, known[k])
			}
			visit(known[k])
		}
	}
	for _, roll := range v.Rolling {
		verb := "rolls"
		if roll.InPlace {
			verb = "is upgraded in place"
		}
		add(roll.Part, roll.Causes, verb, func(*reason) {})
	}
	for _, c := range v.Changes {
		if c.Fate == check.Stays {
			continue
		}
		verb := "grows"
		if c.Fate == check.Leaves {
			verb = "shrinks"
		}
		add(c.Part, c.Causes, verb, func(r *reason) { r.hostnames[c.Fate] = append(r.hostnames[c.Fate], c.Hostname) })
	}
	return all
}

// sentence returns, for example, "worker group md-0 rolls because of osImageURL (cluster.yaml:43)".
// It writes the name of the part in the first style, and the cause in the second.
func (v *Verdict) sentence(r *reason, prose, code style) string {
	text := prose(v.name(r.Part)) + " " + r.verb
	if r.Path != "" {
		text += " because of " + code.cause(r.Cause)
	}
	return text
}

// machines returns, for example, "cp-4 joins; cp-3 leaves; cp-1, cp-2 are reimaged".
func (r *reason) machines(s style) string {
	const most = 10
	var clauses []string
	for _, fate := range fates {
		hostnames, verb := r.hostnames[fate.name], fate.many
		if len(hostnames) == 1 {
			verb = fate.one
		}
		if len(hostnames) > 0 {
			clauses = append(clauses, some(hostnames, most, s)+" "+verb)
		}
	}
	return strings.Join(clauses, "; ")
}

// tally returns one sentence that counts the machines of each fate, or "" if the change cannot be told.
func (v *Verdict) tally() string {
	counts := map[check.Fate]int{}
	for _, c := range v.Changes {
		counts[c.Fate]++
	}
	var clauses []string
	for _, fate := range fates {
		noun, verb := " machines", fate.many
		if counts[fate.name] == 1 {
			noun, verb = " machine", fate.one
		}
		if len(clauses) > 0 {
			noun = ""
		}
		if counts[fate.name] > 0 {
			clauses = append(clauses, fmt.Sprint(counts[fate.name], noun, " ", verb))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return strings.Join(clauses, ", ") + "."
}

// movedFirst returns the changes with those of the machines that stay at the end.
func (v *Verdict) movedFirst() []Change {
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(v.Changes), func(c Change) bool { return c.Fate == check.Stays }),
		slices.DeleteFunc(slices.Clone(v.Changes), func(c Change) bool { return c.Fate != check.Stays }))
}
