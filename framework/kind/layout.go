package kind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote"
)

const (
	defaultNodes     = 3
	controlPlaneRole = "control-plane"
)

// kubeletLabels describe the node itself, so no layout can change them.
var kubeletLabels = []string{
	corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, "beta.kubernetes.io/os", "beta.kubernetes.io/arch",
}

// layout is a trial's machines in the order of the kind nodes that stand for them.
//
// The first kind node runs the only control plane, and the others are kind workers. Whatever
// they run, the nodes carry just the labels and taints of their machines, which is all that
// the scheduler sees. So any cluster of the right size can take on any layout.
type layout []backend.Node

func newLayout(machines []backend.Node) layout {
	l := layout(slices.Clone(machines))
	if len(l) == 0 {
		for i := range defaultNodes {
			l = append(l, backend.Node{Hostname: fmt.Sprintf("worker-%d", i), Role: "worker"})
		}
	}
	rank := func(n backend.Node) int {
		if n.Role == controlPlaneRole {
			return 0
		}
		return 1
	}
	slices.SortFunc(l, func(a, b backend.Node) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(shape(a), shape(b)), strings.Compare(a.Hostname, b.Hostname))
	})
	return l
}

// key is equal for layouts that can share a cluster at the same time. Hostnames play no part.
func (l layout) key() string {
	var key strings.Builder
	for _, machine := range l {
		fmt.Fprintln(&key, shape(machine))
	}
	return key.String()
}

func shape(machine backend.Node) string {
	var taints []string
	for _, taint := range machine.Taints {
		taints = append(taints, taint.ToString())
	}
	slices.Sort(taints)
	return fmt.Sprintf("%q %q", nodeLabels(machine), taints)
}

func nodeLabels(machine backend.Node) labels.Set {
	set := labels.Set{}
	maps.Copy(set, machine.Labels)
	if machine.Role != "" {
		set[remote.RoleLabelPrefix+machine.Role] = ""
	}
	maps.DeleteFunc(set, func(key, _ string) bool { return slices.Contains(kubeletLabels, key) })
	return set
}

// dress makes a Node look like the machine, undoing what earlier trials did to it.
func dress(node *corev1.Node, machine backend.Node) {
	maps.DeleteFunc(node.Labels, func(key, _ string) bool { return !slices.Contains(kubeletLabels, key) })
	node.Labels = labels.Merge(node.Labels, nodeLabels(machine))
	// The not-ready taint is Kubernetes' to remove.
	notReady := slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key != corev1.TaintNodeNotReady || slices.ContainsFunc(machine.Taints, func(own corev1.Taint) bool { return own.MatchTaint(&t) })
	})
	node.Spec.Taints = append(notReady, machine.Taints...)
	node.Spec.Unschedulable = false
}

// nodeName is the name that kind gives to a cluster's node, both as a container and as a Node.
func nodeName(cluster string, index int) string {
	switch index {
	case 0:
		return cluster + "-control-plane"
	case 1:
		return cluster + "-worker"
	}
	return fmt.Sprintf("%s-worker%d", cluster, index)
}
