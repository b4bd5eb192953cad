package assign

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Fate is what an update does to a machine.
type Fate string

// The fates of a machine.
const (
	// Stays is a machine that keeps its role and its software.
	Stays Fate = "stays"
	// Joins is a free machine that is installed and takes a role.
	Joins Fate = "joins"
	// Leaves is a machine that gives up its role and is free afterwards.
	Leaves Fate = "leaves"
	// Reimaged is a machine that leaves, is installed anew, and joins again.
	Reimaged Fate = "reimaged"
	// Upgraded is a machine that is upgraded where it stands, under the strategy InPlace.
	Upgraded Fate = "upgraded"
	// Waits is a machine whose group should roll, and has no spare to start with.
	Waits Fate = "waits"
)

// Change is what an update does to one machine, and why.
type Change struct {
	Hostname string
	// Role and Group are those after the update or, for a machine that leaves, before it.
	Role, Group string
	Fate        Fate
	// Causes is empty for a machine that stays.
	Causes []Cause
}

// Cause is a field whose change makes machines join, leave or roll.
type Cause struct {
	// Path is as in a finding. File and Line are those of the new config, and are zero if the value came from no file.
	Path string `json:"path"`
	File string `json:"file"`
	Line int    `json:"line"`
}

func (c Cause) isVersion() bool {
	return strings.HasSuffix(c.Path, ".kubernetesVersion") || c.Path == eksaVersionPath || strings.HasPrefix(c.Path, bundlesRefPath)
}

// fields names causes in a message.
func fields(causes []Cause) string {
	paths := make([]string, len(causes))
	for i, c := range causes {
		paths[i] = c.Path
	}
	return abridge(paths)
}

// changes tells the fate of each machine: first of those that have a role in the end, and then of those that leave.
// The machines in grown and shrunk joined or left for a group's size. Any other did so in a roll.
func (p *Plan) changes(groups []*group, grown, shrunk []hardware.Assignment) []Change {
	byName := make(map[roleName]*group, len(groups))
	for _, g := range slices.Backward(groups) {
		byName[g.name()] = g
	}
	before, after, resized := hostnames(p.previous), hostnames(p.Assignments), hostnames(slices.Concat(grown, shrunk))
	joined, left := map[string]bool{}, map[string]bool{}
	for _, s := range p.steps {
		for i := range s.join {
			joined[s.join[i].Hostname] = true
		}
		for i := range s.leave {
			left[s.leave[i].Hostname] = true
		}
	}
	changes := make([]Change, 0, len(p.Assignments)+len(shrunk))
	for i := range p.Assignments {
		a := &p.Assignments[i]
		g := byName[nameOf(a)]
		c := Change{Hostname: a.Hostname, Role: a.Role, Group: a.Group, Causes: g.Causes}
		switch {
		case !before[a.Hostname] && resized[a.Hostname]:
			c.Fate, c.Causes = Joins, g.resized
		case !before[a.Hostname]:
			c.Fate = Joins
		case left[a.Hostname]:
			c.Fate = Reimaged
		case joined[a.Hostname]:
			c.Fate = Upgraded
		case g.outdated(*a):
			c.Fate = Waits
		default:
			c.Fate, c.Causes = Stays, nil
		}
		changes = append(changes, c)
	}
	for i := range p.previous {
		a := &p.previous[i]
		if unlisted(*a) || after[a.Hostname] {
			continue
		}
		c := Change{Hostname: a.Hostname, Role: a.Role, Group: a.Group, Fate: Leaves}
		switch g := byName[nameOf(a)]; {
		case g == nil: // the group is gone, and only the caller knows where it was stated
		case resized[a.Hostname]:
			c.Causes = g.resized
		default:
			c.Causes = g.Causes
		}
		changes = append(changes, c)
	}
	return changes
}

func hostnames(assignments []hardware.Assignment) map[string]bool {
	set := make(map[string]bool, len(assignments))
	for i := range assignments {
		set[assignments[i].Hostname] = true
	}
	return set
}
