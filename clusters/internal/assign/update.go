package assign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// update is the change from a running cluster to a new config.
type update struct {
	previous, next *clusters.Config
	// was holds the roles of previous, and running its machines.
	was     map[roleName]role
	running []hardware.Assignment
	// reinstalled holds the roles that Tinkerbell is to install in another way, or on other machines.
	reinstalled map[roleName]bool
	found       finding.List
}

func newUpdate(previous, next *clusters.Config) *update {
	u := &update{previous: completed(previous, next), next: next, was: map[roleName]role{}, reinstalled: map[roleName]bool{}}
	roles, _ := resolvedRoles(u.previous) // its refs are not what is being judged
	for _, r := range slices.Backward(roles) {
		u.was[r.name()] = r
	}
	// Given assignments were made from previous as it is, and so lack a role whose machine config it lacks.
	given, unknown := map[roleName]hardware.Software{}, roles
	if previous.Assignments != nil {
		asGiven, _ := resolvedRoles(previous)
		for _, r := range slices.Backward(asGiven) {
			given[r.name()] = r.Software
		}
		assigned := map[roleName]bool{}
		for i := range previous.Assignments {
			assigned[nameOf(&previous.Assignments[i])] = true
		}
		unknown = slices.DeleteFunc(slices.Clone(roles), func(r role) bool {
			_, resolved := given[r.name()]
			return resolved || assigned[r.name()]
		})
	}
	guessed, doubts := guess(previous, unknown, next.Hardware, previous.Assignments)
	u.running, u.found = append(append([]hardware.Assignment{}, previous.Assignments...), guessed...), doubts
	for i := range previous.Assignments {
		if a := &u.running[i]; installedFrom(a.Software, given[nameOf(a)]) {
			a.Software = u.was[nameOf(a)].Software
		}
	}
	return u
}

// installedFrom tells whether a machine runs a role's software, as far as its assignment says what it runs.
func installedFrom(has, role hardware.Software) bool {
	return role == hardware.Software{
		KubernetesVersion: cmp.Or(has.KubernetesVersion, role.KubernetesVersion), OSImageURL: cmp.Or(has.OSImageURL, role.OSImageURL),
		Release: cmp.Or(has.Release, role.Release), Revision: cmp.Or(has.Revision, role.Revision),
	}
}

// explain gives each role the causes of its roll and of its new size.
func (u *update) explain(roles []role) {
	members := map[roleName][]*hardware.Assignment{}
	for i := range u.running {
		a := &u.running[i]
		members[nameOf(a)] = append(members[nameOf(a)], a)
	}
	for i := range roles {
		r := &roles[i]
		was, kept := u.was[r.name()]
		if !kept {
			r.resized = []Cause{{Path: r.Path}}
		} else {
			u.explainSize(was, r, len(members[r.name()]))
			u.explainRoll(was, r, members[r.name()])
		}
		// Machines may still be waiting for an earlier update, whose config is gone.
		if r.Causes == nil && slices.ContainsFunc(members[r.name()], func(a *hardware.Assignment) bool { return r.outdated(*a) }) {
			r.Causes = []Cause{{Path: r.Path}}
		}
	}
	var causes []*Cause
	for _, r := range roles {
		for _, list := range [][]Cause{r.Causes, r.resized} {
			for i := range list {
				causes = append(causes, &list[i])
			}
		}
	}
	locate(u.next, causes...)
}

func (u *update) explainRoll(was role, r *role, members []*hardware.Assignment) {
	if was.Software == r.Software {
		return
	}
	c := compare(*r, was.excerpt(u.previous), r.excerpt(u.next))
	from, to := c.stateIn(c.was), c.stateIn(c.now)
	if !rolls(from, to) {
		for _, a := range members {
			if a.Software == was.Software {
				a.Software, a.Behind = r.Software, a.Behind || differs(from, to)
			}
		}
		if len(members) > 0 && differs(from, to) {
			for _, path := range c.causes(differs) {
				u.found = append(u.found, finding.Warnf("up-not-applied", path,
					"EKS Anywhere overlooks a change that only removes something here, so the machines of %s keep the old value; make it together with a change that rolls them", r.Demand))
			}
		}
		return
	}
	u.reinstalled[r.name()] = c.reinstalls(from, to)
	for _, path := range c.causes(rolls) {
		r.Causes = append(r.Causes, Cause{Path: path})
	}
	if lost := beyondVersion(r.Causes); r.InPlace && len(members) > 0 && len(lost) > 0 {
		for _, a := range members {
			a.Behind = true
		}
		u.found = append(u.found, finding.Warnf("up-not-applied", lost[0].Path,
			"InPlace installs no machine anew, so the change of %s reaches only machines that join %s later; use RollingUpdate for this change", fields(lost), r.Demand))
	}
}

// beyondVersion returns the causes other than a new version and the image or template that has to go with it.
func beyondVersion(causes []Cause) []Cause {
	if !slices.ContainsFunc(causes, Cause.isVersion) {
		return causes
	}
	return slices.DeleteFunc(slices.Clone(causes), func(c Cause) bool {
		return c.isVersion() || strings.HasSuffix(c.Path, ".osImageURL") || strings.HasPrefix(c.Path, "templates[") || strings.Contains(c.Path, ".spec.templateRef")
	})
}

// explainSize names the field that sets a role's size. The size of an autoscaled group may be its running one.
func (u *update) explainSize(was role, r *role, running int) {
	path := r.Path + ".count"
	if bounds := r.autoscaling(); bounds != nil {
		size, moved := u.next.AutoscaledSizes[r.Group]
		old, hadMoved := u.previous.AutoscaledSizes[r.Group]
		if !moved {
			size = r.Count
			if was.autoscaling() != nil && running > was.Count { // the owners show where the autoscaler has taken it
				size = max(size, running)
				r.Count = max(min(size, bounds.MaxCount), r.Count)
			}
		}
		switch {
		case r.Count < size:
			path = r.Path + ".autoscalingConfiguration.maxCount"
		case r.Count > size:
			path = r.Path + ".autoscalingConfiguration.minCount"
		case moved, hadMoved && old != size && was.stated == r.stated:
			path = "autoscaledSizes[" + r.Group + "]"
		case r.group.Count == nil:
			path = r.Path + ".autoscalingConfiguration.minCount"
		}
	}
	if r.Count != running {
		r.resized = []Cause{{Path: path}}
	}
}

// explainRemovals gives a cause to the machines of the groups that are gone.
func (u *update) explainRemovals(changes []Change) {
	var workers, etcd []Cause
	for i := range changes {
		if c := &changes[i]; c.Fate == Leaves && c.Causes == nil {
			if workers == nil {
				workers, etcd = []Cause{{Path: workersPath}}, []Cause{{Path: etcdPath}}
				locate(u.next, &workers[0], &etcd[0])
			}
			if c.Causes = workers; c.Role == hardware.ExternalEtcd {
				c.Causes = etcd
			}
		}
	}
}

// rollingWithoutHardware returns the roles that roll, for a cluster whose machines are not known.
func (u *update) rollingWithoutHardware(roles []role) (rolling []Demand) {
	for _, r := range roles {
		if len(r.Causes) > 0 && r.Count > 0 && u.was[r.name()].Count > 0 {
			rolling = append(rolling, r.Demand)
		}
	}
	return rolling
}

func locate(c *clusters.Config, causes ...*Cause) {
	places := make(finding.List, len(causes))
	for i, cause := range causes {
		places[i].Path = cause.Path
	}
	for i, place := range c.Locate(places) {
		causes[i].File, causes[i].Line = place.File, place.Line
	}
}
