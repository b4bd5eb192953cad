package verdict

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/secret"
)

// Part is the control plane of a cluster, its external etcd or one of its worker groups.
type Part struct {
	Cluster string `json:"cluster"`
	Role    string `json:"role"`
	Group   string `json:"group"`
}

// partOf hides a password in the names, as an upgrade is described even if they are refused.
func partOf(m check.Member, role, group string) Part {
	return Part{nameOf(m), role, secret.URLPasswords(group)}
}

// Roll is a part of a cluster whose machines get new software.
type Roll struct {
	Part
	KubernetesVersion string        `json:"kubernetes_version"`
	InPlace           bool          `json:"in_place"`
	MaxSurge          int           `json:"max_surge"`
	Causes            []check.Cause `json:"causes"`
}

// Change is what an upgrade does to one machine.
type Change struct {
	Hostname string `json:"hostname"`
	// Part is the one that the machine is in afterwards, or the one that it leaves.
	Part
	Fate   check.Fate    `json:"change"`
	Causes []check.Cause `json:"causes"`
}

// fates has every fate of a plan, in the order in which they are reported, and what it says of one machine and of several.
var fates = []struct {
	name      check.Fate
	one, many string
}{
	{check.Waits, "waits for a spare", "wait for a spare"},
	{check.Joins, "joins", "join"},
	{check.Leaves, "leaves", "leave"},
	{check.Reimaged, "is reimaged", "are reimaged"},
	{check.Upgraded, "is upgraded in place", "are upgraded in place"},
	{check.Stays, "stays", "stay"},
}

func (v *Verdict) addRolls(m check.Member) {
	for _, d := range m.Plan.Rolling {
		roll := Roll{Part: partOf(m, d.Role, d.Group), KubernetesVersion: secret.URLPasswords(d.KubernetesVersion), InPlace: d.InPlace, Causes: shownCauses(d.Causes)}
		if !d.InPlace {
			roll.MaxSurge = d.MaxSurge
		}
		v.Rolling = append(v.Rolling, roll)
	}
}

func (v *Verdict) addChanges(m check.Member) {
	all := func(fate check.Fate, causes []check.Cause) {
		for _, a := range m.Plan.Assignments {
			v.Changes = append(v.Changes, Change{a.Hostname, partOf(m, a.Role, a.Group), fate, causes})
		}
	}
	// Only the plan of a cluster that is in both the old and the new files has changes.
	if m.Next == nil {
		all(check.Stays, []check.Cause{})
	} else if m.Old == nil {
		cause := check.Cause{Path: "cluster.metadata.name"}
		cause.File, cause.Line = m.Next.Position(cause.Path)
		all(check.Joins, []check.Cause{cause})
	}
	for _, c := range m.Plan.Changes {
		v.Changes = append(v.Changes, Change{c.Hostname, partOf(m, c.Role, c.Group), c.Fate, shownCauses(c.Causes)})
	}
}

// shownCauses is never nil. A path has the names of groups and documents in it.
func shownCauses(causes []check.Cause) []check.Cause {
	shown := make([]check.Cause, len(causes))
	for i, c := range causes {
		c.Path = secret.URLPasswords(c.Path)
		shown[i] = c
	}
	return shown
}

// orEmpty makes a list an array in JSON, even if it is nil.
func orEmpty[E any](list []E) []E {
	if list == nil {
		return []E{}
	}
	return list
}

// name returns, for example, "worker group md-0". With several clusters it is "worker group md-0 of prod".
func (v *Verdict) name(p Part) string {
	name := "worker group " + cmp.Or(p.Group, "without a name")
	switch p.Role {
	case hardware.ControlPlane:
		name = "the control plane"
	case hardware.ExternalEtcd:
		name = "external etcd"
	}
	if v.several {
		name += " of " + p.Cluster
	}
	return name
}

// place returns "file:line", or as much of that as is known.
func place(file string, line int) string {
	if file != "" && line > 0 {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return file
}

// style is how a format writes the name of a field, a file or a machine.
type style func(string) string

// cause writes a field with its place. The path starts below the spec of its document, which the place identifies.
func (s style) cause(c check.Cause) string {
	field := c.Path
	if _, below, inSpec := strings.Cut(field, ".spec."); inSpec {
		field = below
	}
	if c.File == "" {
		return s(field)
	}
	return s(field) + " (" + s(place(c.File, c.Line)) + ")"
}

// some joins the first few of what may be thousands, and counts the rest.
func some[E any](list []E, most int, text func(E) string) string {
	var shown []string
	for _, entry := range list[:min(len(list), most)] {
		shown = append(shown, text(entry))
	}
	if len(list) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(list)-most)
	}
	return strings.Join(shown, ", ")
}

// causesIn fits the causes of a machine's change into one cell. The reasons have them all.
func (c Change) causesIn(s style) string {
	const most = 3
	return some(c.Causes, most, s.cause)
}
