package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

var upgradeRules = []rule{
	{
		id: "up-k8s-skew", run: versionStep,
		holds: "The cluster and each group keep their minor version of Kubernetes, or go up by one.",
		fix:   "Upgrade one minor version at a time, and never down.",
	},
	{
		id: "up-worker-skew", run: workerSkewAtUpgrade,
		holds: "A group's own version is 0 to 2 minor versions behind the control plane's. It may be removed only if the cluster's version does not rise, and the group then rises by at most one.",
		fix:   "Raise the group's `kubernetesVersion` first, in upgrades of its own, and never past the control plane's.",
	},
	{
		id: "up-eksa-version", run: releaseStep,
		holds: "`eksaVersion` keeps its minor version or goes up by one, and is not removed. `bundlesRef` is removed only if `eksaVersion` replaces it.",
		fix:   "Set `eksaVersion` to the running minor version or the next.",
	},
	{
		id: "up-surge", run: shortages("up-surge"), needs: hasUpgradePlan,
		holds: "Each role that rolls has `maxSurge` free machines. A role rolls when its Kubernetes version, its image or the EKS Anywhere release changes, unless it is upgraded `InPlace`.",
		fix:   "Add spare machines, lower `maxSurge`, or upgrade `InPlace`.",
	},
	{
		id: "up-scale-count", run: shortages("up-scale-count"), needs: hasUpgradePlan,
		holds: "A raised count or a new group has that many free machines.",
		fix:   "Add matching machines, or lower the count.",
	},
	{
		id: "up-scale-roll", run: scaleAndRoll,
		holds: "An upgrade that changes a Kubernetes version, the datacenter's image or the release changes no count and adds no group. One that changes the cluster's version also removes no group.",
		fix:   "Make that two upgrades.",
	},
	{
		id: "up-new-rows", run: newRows, needs: hasUpgradePlan, severity: finding.Warning,
		holds: "New rows of the inventory join the cluster, or serve an upgrade as spares. Where the old inventory is not known, every free row counts as new.",
		fix:   "Raise a `count` if they are meant to join.",
	},
	{
		id: "up-ssh-key", run: eachMachine(statedKey),
		holds: "Every machine config states an SSH key.",
		fix:   "Copy the public key that was made when the cluster was created into `users`.",
	},
}

func hasUpgradePlan(p *pass) bool { return isUpgrade(p) && hasPlan(p) }

// kept calls visit with each role that the old config has too.
func (p *pass) kept(visit func(was, r *role)) {
	for _, r := range p.roles {
		if was := p.old.role(r.name); was != nil {
			visit(was, r)
		}
	}
}

func versionStep(p *pass) {
	p.kept(func(was, r *role) {
		_, known := minorOf(was.version)
		switch step, ok := minorsBetween(was.version, r.version); {
		case r != p.controlPlane && !r.ownVersion:
		case !known && was.version != r.version:
			p.report(r.versionPath(), "the old config gives %s the version %q, so the step from it cannot be checked", r, was.version).
				fix = "Write the running version there, like `\"1.34\"`."
		case !ok:
		case step < 0:
			p.report(r.versionPath(), "%s goes down from Kubernetes %s to %s", r, was.version, r.version)
		case step > 1:
			p.report(r.versionPath(), "%s goes from Kubernetes %s to %s, which is %d minor versions", r, was.version, r.version, step)
		}
	})
}

func workerSkewAtUpgrade(p *pass) {
	workerSkew(p)
	p.kept(func(was, r *role) {
		rise, _ := minorsBetween(p.old.spec.KubernetesVersion, p.spec.KubernetesVersion)
		switch step, _ := minorsBetween(was.version, r.version); {
		case !was.ownVersion || r.ownVersion || p.unreadable(versionPath):
		case rise > 0:
			p.report(r.path+".kubernetesVersion", "%s gives up its own version while the cluster's rises", r).fix = "Make that two upgrades."
		case step > 1:
			p.report(r.path+".kubernetesVersion", "%s gives up its own version, and would jump from %s to %s", r, was.version, r.version)
		}
	})
}

func releaseStep(p *pass) {
	was, now := p.old.spec, p.spec
	switch {
	case was.EksaVersion != nil && now.EksaVersion == nil:
		p.report(eksaVersionPath, "eksaVersion was %q, and is removed", *was.EksaVersion)
	case was.BundlesRef != nil && now.BundlesRef == nil && now.EksaVersion == nil:
		p.report(bundlesRefPath, "bundlesRef is removed, and no eksaVersion takes its place")
	case was.EksaVersion != nil:
		from, errFrom := version.ParseSemantic(*was.EksaVersion)
		to, errTo := version.ParseSemantic(*now.EksaVersion)
		if errFrom != nil && *was.EksaVersion != *now.EksaVersion {
			p.report(eksaVersionPath, "the old eksaVersion %q is not a semantic version, so the step from it cannot be checked", *was.EksaVersion).
				fix = "Write the running version there, like `v0.24.1`."
		} else if errFrom == nil && errTo == nil && (to.Major() != from.Major() || to.Minor() < from.Minor() || to.Minor() > from.Minor()+1) {
			p.report(eksaVersionPath, "eksaVersion goes from %s to %s", *was.EksaVersion, *now.EksaVersion)
		}
	}
}

func scaleAndRoll(p *pass) {
	cause := ""
	if assign.ReleaseChange(p.old.spec, p.spec) != "" {
		cause = "the EKS Anywhere release"
	}
	if p.Datacenter != nil && p.old.datacenterSpec().OSImageURL != p.Datacenter.Spec.OSImageURL {
		cause = "the datacenter's osImageURL"
	}
	p.kept(func(was, r *role) {
		if was.version != r.version {
			cause = "a Kubernetes version"
		}
	})
	if cause == "" {
		return
	}
	for _, r := range p.roles {
		switch was := p.old.role(r.name); {
		case was == nil && r.group != nil:
			p.report(r.path, "%s is added while %s changes", r, cause)
		case was != nil && was.count != r.count:
			p.report(r.path+".count", "%s goes from a count of %d to %d while %s changes", r, was.count, r.count, cause)
		}
	}
	for _, was := range p.old.workers {
		if p.role(was.name) == nil && p.old.spec.KubernetesVersion != p.spec.KubernetesVersion {
			p.report(workersPath, "%s is removed while the cluster's Kubernetes version changes", was)
		}
	}
}

func newRows(p *pass) {
	known := make(map[string]bool, len(p.Hardware))
	for i := range p.old.Hardware {
		known[p.old.Hardware[i].Hostname] = true
	}
	for i := range p.plan.Assignments {
		known[p.plan.Assignments[i].Hostname] = true
	}
	var rows []int
	for i := range p.Hardware {
		m := &p.Hardware[i]
		selects := func(d assign.Demand) bool { return d.Selector.Matches(m.Labels) }
		surges := func(d assign.Demand) bool { return !d.InPlace && selects(d) }
		if !known[m.Hostname] && !p.taken[m.Hostname] && slices.ContainsFunc(p.plan.Demands, selects) && !slices.ContainsFunc(p.plan.Rolling, surges) {
			rows = append(rows, i)
		}
	}
	if len(rows) > 0 {
		p.report(p.row(rows[0]), "a row is only a spare until a count rises, so the cluster will not use %s", p.hostnames(rows))
	}
}

func statedKey(p *pass, m *machine) {
	if _, key, path := m.login(); key == "" {
		p.report(path, "%s has no user with an SSH key", m)
	}
}
