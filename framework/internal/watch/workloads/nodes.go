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

// nodesWanted counts the Nodes on which the controller should run a DaemonSet's pod.
func nodesWanted(set *appsv1.DaemonSet, nodes []*corev1.Node) (count int32) {
	pod := &corev1.Pod{Spec: set.Spec.Template.Spec}
	repels := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !daemonsTolerate(taint, pod.Spec.HostNetwork) &&
			!slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(logr.Discard(), &taint, false) })
	}
	for _, node := range nodes {
		matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		if matches && (pod.Spec.NodeName == "" || pod.Spec.NodeName == node.Name) && !slices.ContainsFunc(node.Spec.Taints, repels) {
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
