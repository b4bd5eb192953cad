package workloads

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

var (
	// verdict leaves out what follows the reasons, such as why preemption does not help.
	verdict = regexp.MustCompile(`^(.*?)0/(\d+) nodes are available: (.*?)\.(?: .*)?$`)
	// nodeReason matches what the scheduler's first filters say, where other trials' nodes drop out.
	nodeReason = regexp.MustCompile(`^\d+ node\(s\) (were unschedulable|had untolerated taint|didn't match Pod's node affinity/selector|didn't satisfy plugin\(s\) \[NodeAffinity\])`)
)

// OnOwnNodes restates the scheduler's verdict on a pod as if the trial's nodes were the only ones, and adds
// a hint when other trials' nodes may be the cause. Any other obstacle is returned as it is.
func OnOwnNodes(obstacle string, pod *corev1.Pod, own []*corev1.Node) string {
	parts := verdict.FindStringSubmatch(obstacle)
	if parts == nil || len(own) == 0 {
		return obstacle
	}
	reasons := strings.Split(parts[3], ", ")
	total, _ := strconv.Atoi(parts[2])
	shared := total > len(own)
	if shared && slices.ContainsFunc(reasons, nodeReason.MatchString) {
		reasons = append(slices.DeleteFunc(reasons, nodeReason.MatchString), nodeReasons(pod, own)...)
		slices.Sort(reasons)
	}
	text := fmt.Sprintf("%s0/%d nodes are available: %s", parts[1], len(own), strings.Join(reasons, ", "))
	if shared && seesAllNodes(pod) {
		text += "; this pod's placement takes other trials' nodes into account, so give the trial framework.Exclusive()"
	}
	return text
}

func nodeReasons(pod *corev1.Pod, own []*corev1.Node) []string {
	counts := map[string]int{}
	for _, node := range own {
		if reason := nodeReasonOf(pod, node); reason != "" {
			counts[reason]++
		}
	}
	var reasons []string
	for reason, count := range counts {
		reasons = append(reasons, fmt.Sprintf("%d node(s) %s", count, reason))
	}
	return reasons
}

// nodeReasonOf returns why the scheduler's first filters keep a pod off a Node, or "".
func nodeReasonOf(pod *corev1.Pod, node *corev1.Node) string {
	taint, tainted := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations,
		func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }, false)
	switch matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); {
	case node.Spec.Unschedulable:
		return "were unschedulable"
	case tainted:
		return fmt.Sprintf("had untolerated taint {%s: %s}", taint.Key, taint.Value)
	case !matches:
		return "didn't match Pod's node affinity/selector"
	}
	return ""
}

func seesAllNodes(pod *corev1.Pod) bool {
	if slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.NodeAffinityPolicy != nil && *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	}) {
		return true
	}
	affinity := pod.Spec.Affinity
	return affinity != nil && affinity.PodAntiAffinity != nil &&
		slices.ContainsFunc(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
			func(term corev1.PodAffinityTerm) bool { return term.NamespaceSelector != nil })
}
