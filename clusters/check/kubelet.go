package check

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

var kubeletRules = []rule{
	{
		id: "kubelet-fields", run: eachKubelet(kubeletFields),
		holds: "A `kubeletConfiguration` has a `kind` and no `providerID`. Its fields are those that the kubelet had in Kubernetes 1.29, " +
			"as EKS Anywhere knows no later ones, and each value has the type of its field.",
		fix: "Correct the field, or remove it.",
	},
	{
		id: "kubelet-values", run: eachKubelet(kubeletValues),
		holds: "The kubelet starts with the values of a `kubeletConfiguration`: its `apiVersion`, ports, percentages, policies, eviction thresholds, " +
			"reserved resources and the like. A key in the wrong case, which the kubelet ignores, and an unknown `cgroupDriver` are warnings.",
		fix: "Correct the value, or remove it to get the default.",
	},
	{
		id: "kubelet-ignored", run: eachKubelet(kubeletIgnored), severity: finding.Warning,
		holds: "A `kubeletConfiguration` reaches the machines. It does not on Bottlerocket, or before Kubernetes 1.25.",
		fix:   "Remove the block; on Bottlerocket, use `hostOSConfiguration.bottlerocketConfiguration.kubernetes`.",
	},
}

const (
	kubeletField = "kubeletConfiguration"
	kubeletKind  = "KubeletConfiguration"
)

// newerKubeletFields came after Kubernetes 1.29, whose types EKS Anywhere reads the block with.
var newerKubeletFields = []string{
	"containerLogMaxWorkers", "containerLogMonitorInterval", "crashLoopBackOff", "defaultPodSysctls", "failCgroupV1",
	"imagePullCredentialsVerificationPolicy", "memoryReservationPolicy", "mergeDefaultEvictionSettings", "podLogsDir",
	"preloadedImagesVerificationAllowlist", "singleProcessOOMKill", "tlsCurvePreferences", "userNamespaces",
}

// kubeletBlock is the kubeletConfiguration of a role.
type kubeletBlock struct {
	role   *role
	raw    []byte
	fields map[string]any // nil if the block is no mapping
}

func kubeletBlocks(p *pass) (blocks []kubeletBlock) {
	add := func(r *role, raw []byte) {
		if raw != nil {
			b := kubeletBlock{role: r, raw: raw}
			_ = utiljson.Unmarshal(raw, &b.fields) // foreign tells of the failure
			blocks = append(blocks, b)
		}
	}
	add(p.controlPlane, rawJSON(p.spec.ControlPlaneConfiguration.KubeletConfiguration))
	for _, w := range p.workers {
		add(w, rawJSON(w.group.KubeletConfiguration))
	}
	return blocks
}

func (b kubeletBlock) path() string { return b.role.path + "." + kubeletField }

// ignored tells whether the block reaches no kubelet. EKS Anywhere leaves it out on Bottlerocket,
// and elsewhere hands it to kubeadm as a patch of a kind that came with Kubernetes 1.25.
func (b kubeletBlock) ignored() bool {
	minor, known := minorOf(b.role.version)
	return b.role.runs(anywhere.Bottlerocket) || known && minor < 25
}

// foreign tells whether the block is some other thing than a KubeletConfiguration. Only the kubelet
// minds which kind it states.
func (b kubeletBlock) foreign() bool {
	kind, _ := b.fields["kind"].(string)
	return b.fields == nil || kind != "" && kind != kubeletKind && !b.ignored()
}

// eachKubelet runs a check on the blocks that cluster-extras has not refused as a whole.
func eachKubelet(check func(*pass, kubeletBlock)) func(*pass) {
	return func(p *pass) {
		for _, b := range kubeletBlocks(p) {
			if !b.foreign() || b.fields != nil && p.waives("cluster-extras") {
				check(p, b)
			}
		}
	}
}

// split returns the block without the fields that EKS Anywhere does not know yet, and their keys.
func (b kubeletBlock) split() (known []byte, newer []string) {
	fields := maps.Clone(b.fields)
	for key := range fields {
		if slices.ContainsFunc(newerKubeletFields, func(name string) bool { return strings.EqualFold(name, key) }) {
			newer = append(newer, key)
			delete(fields, key)
		}
	}
	known, _ = json.Marshal(fields) // they hold nothing but decoded JSON
	return known, newer
}

func kubeletFields(p *pass, b kubeletBlock) {
	known, newer := b.split()
	for _, key := range newer {
		p.report(b.path()+"."+key, "%s.%s came after Kubernetes 1.29, and EKS Anywhere refuses it as unknown", kubeletField, key).fix = "Remove it."
	}
	readBlock[kubeletv1beta1.KubeletConfiguration](p, b.role.path, kubeletField, known, p.report)
	if kind, _ := b.fields["kind"].(string); kind == "" {
		p.report(b.path()+".kind", "the %s of %s has no kind, so EKS Anywhere cannot read it", kubeletField, b.role).fix = "Add `kind: " + kubeletKind + "`."
	}
	// Where the block counts, kubelet-values asks for the very apiVersion.
	if version, _ := b.fields["apiVersion"].(string); strings.Count(version, "/") > 1 && b.ignored() {
		p.report(b.path()+".apiVersion", "%s.apiVersion is not a group and a version, so EKS Anywhere cannot read the block", kubeletField).fix = "Remove it."
	}
	if _, stated := b.fields["providerID"]; stated {
		p.report(b.path()+".providerID", "%s.providerID is for EKS Anywhere to set", kubeletField).fix = "Remove it."
	}
}

func kubeletValues(p *pass, b kubeletBlock) {
	if b.ignored() {
		return
	}
	known, _ := b.split()
	fitting, flaws := yamldoc.Fit[kubeletv1beta1.KubeletConfiguration](kubeletField, known)
	k := kubeletSettings{parent: b.role.path, name: kubeletField, report: p.report, flawed: map[string]bool{}}
	for _, flaw := range flaws {
		k.flawed[flaw.Path] = true
		switch path := b.role.path + "." + flaw.Path; {
		case path == b.path()+".kind" || strings.EqualFold(path, b.path()+".kind") && b.fields["kind"] == nil:
			// kubelet-fields reports the kind as missing.
		case flaw.Kind == yamldoc.Unquoted:
			p.report(path, "%s, which the kubelet cannot read", flaw.Problem).fix = flaw.Remedy
		case flaw.Kind == yamldoc.WrongCase:
			p.warn(path, "%s, so the kubelet ignores it", flaw.Problem).fix = flaw.Remedy
		}
	}
	// Unlike eksctl, the kubelet minds the case of keys.
	if utiljson.Unmarshal(fitting, &k.KubeletConfiguration) == nil {
		k.oneOf("apiVersion", k.APIVersion, kubeletv1beta1.SchemeGroupVersion.String())
		k.check()
		if drivers := []string{"systemd", "cgroupfs"}; k.CgroupDriver != "" && !slices.Contains(drivers, k.CgroupDriver) {
			p.warn(b.path()+".cgroupDriver", "%s.cgroupDriver is %q, which the kubelet does not know", kubeletField, k.CgroupDriver).fix = choose(k.CgroupDriver, drivers...)
		}
	}
}

func kubeletIgnored(p *pass, b kubeletBlock) {
	switch {
	case b.role.runs(anywhere.Bottlerocket):
		p.report(b.path(), "the %s of %s has no effect on Bottlerocket", kubeletField, b.role).
			fix = "Move the settings to `hostOSConfiguration.bottlerocketConfiguration.kubernetes` of the machine config."
	case b.ignored():
		p.report(b.path(), "the %s of %s has no effect before Kubernetes 1.25", kubeletField, b.role).fix = "Remove it, or use a later version."
	}
}
