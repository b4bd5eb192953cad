package check

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var versionRules = []rule{
	{
		id: "k8s-version", run: versionSyntax,
		holds: "Each `kubernetesVersion` is a major and a minor version, 1.18 or later. One after 1.36 is a warning.",
		fix:   "Write a version that your EKS Anywhere release supports, like `\"1.34\"`.",
	},
	{
		id: "k8s-1-20", run: version120,
		holds: "The cluster's `kubernetesVersion` is not 1.20. For a worker group that version is a warning.",
		fix:   "Use a later version.",
	},
	{
		id: "worker-skew", run: workerSkewAtCreate, severity: finding.Warning,
		holds: "A new cluster's worker groups are 0 to 2 minor versions behind its control plane.",
		fix:   "Change the group's `kubernetesVersion`, or remove it to follow the cluster's.",
	},
	{
		id: "eksa-version", run: eksaVersion,
		holds: "`eksaVersion` is a semantic version, and is not set together with `bundlesRef`.",
		fix:   "Write it like `v0.24.1`, and remove `bundlesRef`.",
	},
}

// The minor versions of Kubernetes that EKS Anywhere is known to have had.
const oldestMinor, newestMinor = 18, 36

var versionPattern = regexp.MustCompile(`^1\.(0|[1-9]\d{0,3})$`)

// minorOf gives 34 for "1.34". Rules pass over a version that is not ok, which k8s-version reports.
func minorOf(v anywhere.KubernetesVersion) (minor int, ok bool) {
	match := versionPattern.FindStringSubmatch(string(v))
	if match == nil {
		return 0, false
	}
	minor, err := strconv.Atoi(match[1])
	return minor, err == nil
}

// minorsBetween is how many minor versions to is ahead of from.
func minorsBetween(from, to anywhere.KubernetesVersion) (n int, ok bool) {
	a, okA := minorOf(from)
	b, okB := minorOf(to)
	return b - a, okA && okB
}

// versions lists each version that the Cluster states, by its path.
func (v *view) versions() map[string]anywhere.KubernetesVersion {
	stated := map[string]anywhere.KubernetesVersion{}
	for _, r := range v.roles {
		stated[r.versionPath()] = r.version
	}
	return stated
}

func versionSyntax(p *pass) {
	for path, v := range p.versions() {
		switch minor, ok := minorOf(v); {
		case v == "":
			p.report(path, "kubernetesVersion is missing").blocking = true
		case !ok:
			p.report(path, "%q is not a Kubernetes version of the form 1.N", v).blocking = true
		case minor < oldestMinor:
			p.report(path, "no release of EKS Anywhere has had Kubernetes %s", v)
		case minor > newestMinor:
			p.warn(path, "Kubernetes %s is outside the versions known for EKS Anywhere, 1.%d to 1.%d", v, oldestMinor, newestMinor)
		}
	}
}

func version120(p *pass) {
	for path, v := range p.versions() {
		if v != "1.20" {
			continue
		}
		if n := p.report(path, "EKS Anywhere does not support Kubernetes 1.20 on bare metal"); path != versionPath {
			n.severity = finding.Warning // it refuses only the cluster's own version
		}
	}
}

func workerSkewAtCreate(p *pass) {
	if p.old == nil {
		workerSkew(p)
	}
}

func workerSkew(p *pass) {
	for _, w := range p.workers {
		switch behind, ok := minorsBetween(w.version, p.spec.KubernetesVersion); {
		case !ok:
		case behind < 0:
			p.report(w.versionPath(), "%s has Kubernetes %s, ahead of the control plane's %s", w, w.version, p.spec.KubernetesVersion)
		case behind > 2:
			p.report(w.versionPath(), "%s has Kubernetes %s, %d minor versions behind the control plane's %s", w, w.version, behind, p.spec.KubernetesVersion)
		}
	}
}

func eksaVersion(p *pass) {
	release := p.spec.EksaVersion
	if release == nil {
		return
	}
	if _, err := version.ParseSemantic(*release); err != nil || strings.TrimSpace(*release) != *release {
		p.report(eksaVersionPath, "eksaVersion %q is not a semantic version", *release).
			blocking = p.old != nil && p.old.spec.EksaVersion != nil && *p.old.spec.EksaVersion != *release
	}
	if p.spec.BundlesRef != nil {
		p.report(bundlesRefPath, "bundlesRef and eksaVersion are both set")
	}
}
