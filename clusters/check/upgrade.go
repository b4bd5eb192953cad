package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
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
		holds: "`eksaVersion` keeps its minor version or goes up by one. It may be left out, because `eksctl anywhere` fills in its own.",
		fix:   "Set `eksaVersion` to the running minor version or the next.",
	},
	{
		id: "up-surge", run: missingSpares,
		holds: "Each role that [rolls](upgrades.md#what-rolls) has the [spares](upgrades.md#spares) that it needs to finish, and those that EKS Anywhere asks for. " +
			"Groups that have to take turns with one spare get a warning.",
		fix: "Add spare machines, or lower `maxSurge`. A new version can also be installed `InPlace`.",
	},
	{
		id: "up-scale-count", run: shortages("up-scale-count"),
		holds: "A raised count or a new group has that many free machines.",
		fix:   "Add matching machines, or lower the count.",
	},
	{
		id: "up-scale-roll", run: scaleAndRoll,
		holds: "An upgrade that changes a Kubernetes version, the datacenter's image or the release changes no count and adds no group. One that changes the cluster's version also removes no group. " +
			"With `InPlace`, only the cluster's version counts.",
		fix: "Make that two upgrades.",
	},
	{
		id: "up-new-rows", run: newRows, needs: hasUpgradePlan, severity: finding.Warning,
		holds: "New rows of the inventory join the cluster, or serve an upgrade as spares. Where the old inventory is not known, every free row counts as new.",
		fix:   "Raise a `count` if they are meant to join.",
	},
	{
		id: "up-dropped-row", run: droppedRows, needs: hasUpgradePlan, severity: finding.Warning,
		holds: "An inventory that lists machines of the cluster keeps the rows of all that the old one listed. Dropping a row neither removes a node nor picks the one that a lower `count` removes.",
		fix:   "Keep the row until the machine has left. To pick it, annotate its Machine with `cluster.x-k8s.io/delete-machine` before you lower the `count`.",
	},
	{
		id: "up-not-applied", run: shortages("up-not-applied"), severity: finding.Warning,
		holds: "A change to what machines get reaches those that are running. [Some do not](upgrades.md#changes-that-reach-no-running-machine): a few removals, and with `InPlace` any change without a new version.",
		fix:   "Make the change together with one that rolls the machines, under `RollingUpdate`.",
	},
	{
		id: "up-old-incomplete", run: oldIncomplete, severity: finding.Warning,
		holds: "The old config has every document that it refers to. One that it lacks is taken not to change.",
		fix:   "Export that document too.",
	},
	{
		id: "up-paused", run: paused,
		holds: "The running Cluster does not have the annotation `" + pausedAnnotation + "`, with which `eksctl anywhere` refuses to upgrade it.",
		fix:   "Remove the annotation from the running cluster first.",
	},
	{
		id: "up-ssh-key", run: eachMachine(statedKey),
		holds: "Every machine config states an SSH key.",
		fix:   "Copy the public key that was made when the cluster was created into `users`.",
	},
}

const pausedAnnotation = "anywhere.eks.amazonaws.com/paused"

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
	was, now := p.old.spec.EksaVersion, p.spec.EksaVersion
	if was == nil || now == nil || *was == *now {
		return
	}
	from, errFrom := version.ParseSemantic(*was)
	to, errTo := version.ParseSemantic(*now)
	switch {
	case errFrom != nil:
		p.warn(eksaVersionPath, "the old eksaVersion %q is not a semantic version, so the step from it cannot be checked", *was).
			fix = "Write the running version there, like `v0.24.1`."
	case errTo != nil:
	case to.Major() == 0 && to.Minor() == 19 && to.Patch() == 0: // development builds have this version, and may follow any
	case to.Major() != from.Major() || to.Minor() < from.Minor() || to.Minor() > from.Minor()+1:
		p.report(eksaVersionPath, "eksaVersion goes from %s to %s", *was, *now)
	}
}

// excludesScaling names the change beside which EKS Anywhere allows no new count, or returns "".
func (p *pass) excludesScaling() string {
	if p.old.spec.KubernetesVersion != p.spec.KubernetesVersion {
		return "a Kubernetes version"
	}
	if p.controlPlane.strategy == anywhere.InPlace { // the other checks are those of eksctl, which skips them
		return ""
	}
	before := assign.CountedVersions(p.old.Cluster)
	for group, now := range assign.CountedVersions(p.Cluster) {
		if was, kept := before[group]; kept && was != now {
			return "a Kubernetes version"
		}
	}
	switch {
	case p.Datacenter != nil && p.old.Datacenter != nil && p.old.Datacenter.Spec.OSImageURL != p.Datacenter.Spec.OSImageURL:
		return "the datacenter's osImageURL"
	case assign.ReleaseChange(p.old.spec, p.spec) != "":
		return "the EKS Anywhere release"
	}
	return ""
}

func scaleAndRoll(p *pass) {
	cause := p.excludesScaling()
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

// missingSpares leaves out a roll whose only causes are fields that may not change, since putting those back ends it.
func missingSpares(p *pass) {
	if !slices.ContainsFunc(p.shortages, func(f finding.Finding) bool { return f.Rule == "up-surge" }) {
		return
	}
	forbidden, trial := []string(nil), *p
	for _, r := range immutableRules {
		if !p.waives(r.id) {
			for _, f := range trial.apply(r).Errors() {
				forbidden = append(forbidden, f.Path)
			}
		}
	}
	allowed := func(c Cause) bool {
		return !slices.ContainsFunc(forbidden, func(path string) bool { return within(c.Path, path) || within(path, c.Path) })
	}
	// The finding about a roll is at its first cause.
	needed := map[string]bool{}
	for _, d := range p.plan.Rolling {
		needed[d.Causes[0].Path] = needed[d.Causes[0].Path] || slices.ContainsFunc(d.Causes, allowed)
	}
	for _, f := range p.shortages {
		if need, rolls := needed[f.Path]; f.Rule == "up-surge" && (need || !rolls) {
			p.relay(f)
		}
	}
}

func oldIncomplete(p *pass) {
	var missing []string
	lacks := func(kind, name string) {
		if name := fmt.Sprintf("%s %q", kind, name); !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	if p.old.Datacenter == nil && p.Datacenter != nil {
		lacks(anywhere.TinkerbellDatacenterConfigKind, p.old.spec.DatacenterRef.Name)
	}
	for _, r := range p.old.roles {
		if r.machine == nil && r.ref != nil && p.machine(r.ref.Name) != nil {
			lacks(anywhere.TinkerbellMachineConfigKind, r.ref.Name)
		}
	}
	for _, m := range p.old.machines {
		if name := m.Spec.TemplateRef.Name; p.old.Template(name) == nil && p.Template(name) != nil {
			lacks(anywhere.TinkerbellTemplateConfigKind, name)
		}
	}
	for _, ref := range p.old.companions() {
		if p.old.document(ref.Ref) == nil && p.document(ref.Ref) != nil {
			lacks(ref.Kind, ref.Name)
		}
	}
	if len(missing) > 0 {
		p.report("cluster", "the old config lacks %s, so a change there cannot be seen", some(missing))
	}
}

func paused(p *pass) {
	if p.old.Cluster.Annotations[pausedAnnotation] == "true" {
		p.report("cluster", "the running cluster is paused by the annotation %s", pausedAnnotation)
	}
}

func statedKey(p *pass, m *machine) {
	if _, key, path := m.login(); key == "" {
		p.report(path, "%s has no user with an SSH key", m)
	}
}
