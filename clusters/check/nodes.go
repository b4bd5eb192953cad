package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/seatrial/seatrial/clusters/finding"
)

var nodeRules = []rule{
	{
		id: "node-labels", run: nodeLabels,
		holds: "The `labels` of the control plane and of each group are valid Kubernetes labels that a kubelet may set on its own node. " +
			"Under `kubernetes.io` and `k8s.io` it may set only a few, such as `topology.kubernetes.io/zone` and those under `node.kubernetes.io`.",
		fix: labelSyntax,
	},
	{
		id: "node-taints", run: nodeTaints,
		holds: "Each taint has a key and a value that would be valid in a label, a known effect, and no `timeAdded`. No two taints of a role have the same key and effect. Spaces around a part are a warning.",
		fix:   "Write it like `{key: dedicated, value: db, effect: NoSchedule}`; the other effects are `PreferNoSchedule` and `NoExecute`.",
	},
	{
		id: "worker-taints", run: workerTaints,
		holds: "A self-managed cluster with worker groups has one without a `NoSchedule` or `NoExecute` taint.",
		fix:   "Remove those taints from one group, or add a group without them.",
	},
	{
		id: "worker-none", run: noWorkerMachines, severity: finding.Warning,
		holds: "If there are worker groups, one of them has a machine, or the control plane takes pods. With any group it keeps its `NoSchedule` taint, unless it lists taints of its own.",
		fix:   "Raise a `count`, or remove the groups so that pods run on the control plane.",
	},
	{
		id: "single-node-taints", run: singleNodeTaints,
		holds: "A cluster without worker groups has no control-plane taints.",
		fix:   "Remove the taints, or add a worker group.",
	},
}

// reservedLabel matches the keys in the namespaces that belong to Kubernetes.
var reservedLabel = regexp.MustCompile(`^([^/]*\.)?(kubernetes|k8s)\.io/`)

func nodeLabels(p *pass) {
	for _, r := range p.roles {
		p.labelSyntax(r.path+".labels", r.name, r.labels)
		for key, value := range r.labels {
			if validLabelKey(key) && validLabelValue(value) && reservedLabel.MatchString(key) && !kubeletapis.IsKubeletLabel(key) {
				p.report(r.path+".labels["+key+"]", "%s has the label %s, which a kubelet may not set on its own node, so it would not start", r, key).
					fix = "Use a key under `node.kubernetes.io/` or a domain of your own, or label the nodes once they have joined."
			}
		}
	}
}

func validTaint(t corev1.Taint) bool {
	effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	return validLabelKey(t.Key) && validLabelValue(t.Value) && slices.Contains(effects, t.Effect)
}

// asPasted returns a taint without the spaces that YAML drops.
func asPasted(t corev1.Taint) corev1.Taint {
	t.Key, t.Value, t.Effect = strings.Trim(t.Key, " "), strings.Trim(t.Value, " "), corev1.TaintEffect(strings.Trim(string(t.Effect), " "))
	return t
}

func nodeTaints(p *pass) {
	for _, r := range p.roles {
		seen := map[corev1.Taint]bool{}
		for i, t := range r.taints {
			path, identity := index(r.path+".taints", i), corev1.Taint{Key: t.Key, Effect: t.Effect}
			switch {
			case !validTaint(t) && validTaint(asPasted(t)) && t.TimeAdded == nil:
				p.trimmed(path, fmt.Sprintf("taint %d of %s", i+1, r))
			case !validTaint(t):
				p.report(path, "%s has the taint %q, which Kubernetes refuses on a node", r, t.ToString())
			case seen[identity]:
				p.report(path, "%s has the taint %s twice, which Kubernetes refuses on a node", r, identity.ToString()).fix = "Remove one of them."
			case t.TimeAdded != nil:
				p.report(path+".timeAdded", "%s has a taint with timeAdded, which EKS Anywhere writes in a form that it cannot read again", r).fix = "Remove `timeAdded`."
			}
			seen[identity] = true
		}
	}
}

// repelsPods tells whether a role lists a taint that keeps ordinary pods off its nodes.
func (r *role) repelsPods() bool {
	return slices.ContainsFunc(r.taints, func(t corev1.Taint) bool {
		return t.Effect == corev1.TaintEffectNoSchedule || t.Effect == corev1.TaintEffectNoExecute
	})
}

func workerTaints(p *pass) {
	if len(p.workers) > 0 && p.Cluster.SelfManaged() && !slices.ContainsFunc(p.workers, func(w *role) bool { return !w.repelsPods() }) {
		p.report(p.workers[len(p.workers)-1].path+".taints", "every worker group is tainted, so EKS Anywhere's own controllers have nowhere to run")
	}
}

func noWorkerMachines(p *pass) {
	if cp := p.controlPlane; len(p.workers) == 0 || len(cp.taints) > 0 && !cp.repelsPods() {
		return
	}
	for _, w := range p.workers {
		// The autoscaler of a workload cluster runs elsewhere, so it can add the first machine.
		bounds := w.group.AutoScalingConfiguration
		if w.count != 0 || p.AutoscaledSizes[w.group.Name] > 0 || bounds != nil && bounds.MaxCount > 0 && !p.Cluster.SelfManaged() {
			return
		}
	}
	p.report(p.workers[0].path+".count", "every worker group has count 0 while the control plane keeps its NoSchedule taint, so pods have nowhere to run")
}

func singleNodeTaints(p *pass) {
	if len(p.workers) == 0 && len(p.controlPlane.taints) > 0 {
		p.report(controlPlanePath+".taints", "the control plane is tainted, and there are no workers for pods to run on")
	}
}
