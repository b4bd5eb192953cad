package workloads

import (
	"slices"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Patience returns how long a pod tolerates a Node that is unreachable, and reports whether there is a limit.
func Patience(pod *corev1.Pod) (limit time.Duration, limited bool) {
	taint := &corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
	for _, t := range pod.Spec.Tolerations {
		if !t.ToleratesTaint(logr.Discard(), taint, false) {
			continue
		}
		if t.TolerationSeconds == nil {
			return 0, false
		}
		return time.Duration(*t.TolerationSeconds) * time.Second, true
	}
	return 0, true
}

// nodesServed counts the Nodes that should have a DaemonSet's pod: those where it can start, and those where it may stay.
// The two are not told apart, since the controller does not look again when a Node only passes from one to the other.
func (s *Snapshot) nodesServed(set *appsv1.DaemonSet) (count int32) {
	model, pods := &corev1.Pod{Spec: set.Spec.Template.Spec}, s.podsOf(set.UID)
	for _, node := range s.nodes {
		here := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node.Name })
		repels := func(taint corev1.Taint) bool {
			acts := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && len(here) == 0
			return acts && !daemonsTolerate(taint, model.Spec.HostNetwork) &&
				!slices.ContainsFunc(model.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(logr.Discard(), &taint, false) })
		}
		matches, _ := nodeaffinity.GetRequiredNodeAffinity(model).Match(node)
		fits := matches && (model.Spec.NodeName == "" || model.Spec.NodeName == node.Name)
		if fits && !slices.ContainsFunc(node.Spec.Taints, repels) || slices.ContainsFunc(here, s.Lingers) {
			count++
		}
	}
	return count
}

// daemonsTolerate has the tolerations that the controller adds to the pods of every DaemonSet.
func daemonsTolerate(taint corev1.Taint, hostNetwork bool) bool {
	switch taint.Key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable:
		return taint.Effect == corev1.TaintEffectNoExecute
	case corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable:
		return taint.Effect == corev1.TaintEffectNoSchedule
	}
	return taint.Key == corev1.TaintNodeNetworkUnavailable && taint.Effect == corev1.TaintEffectNoSchedule && hostNetwork
}
