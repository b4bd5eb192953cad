package workloads

import (
	"context"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
)

// These match the scheduler's reasons, beside nodeReason, that can be checked.
var (
	claimReason = regexp.MustCompile(`persistentvolumeclaim "|unbound immediate PersistentVolumeClaims`)
	roomReason  = regexp.MustCompile(`^\d+ (Insufficient |Too many pods)`)
	rivalReason = regexp.MustCompile(`^\d+ node\(s\) didn't match pod anti-affinity rules`)
)

// reviewVerdict dismisses the scheduler's verdict on a pod if none of its reasons is left, so that the scheduler
// is about to try the pod again. A verdict with a reason that cannot be checked stands.
func (s *Snapshot) reviewVerdict(ctx context.Context, api kubernetes.Interface, pod *corev1.Pod, nodes nodeList) (err error) {
	scheduled := conditionOf(pod, corev1.PodScheduled)
	parts := verdict.FindStringSubmatch(scheduled.Message)
	if parts == nil || scheduled.Reason != corev1.PodReasonUnschedulable {
		return nil
	}
	var outdated bool
	if claimReason.MatchString(parts[3]) {
		outdated, err = s.claimsAreComing(ctx, api, pod)
	} else {
		outdated, err = s.someNodeFits(ctx, api, pod, nodes, strings.Split(parts[3], ", "))
	}
	if outdated {
		s.dismissed.Insert(complaint{pod.UID, scheduled.Message})
	}
	return err
}

// mostNodes bounds the work in a large cluster.
const mostNodes = 100

// nodeList reads the Nodes when the first pod of a review needs them.
type nodeList func() ([]*corev1.Node, error)

// someNodeFits reports whether there is a Node of which none of the reasons is true.
func (s *Snapshot) someNodeFits(ctx context.Context, api kubernetes.Interface, pod *corev1.Pod, list nodeList, reasons []string) (bool, error) {
	if slices.ContainsFunc(reasons, func(reason string) bool {
		return !nodeReason.MatchString(reason) && !roomReason.MatchString(reason) && !rivalReason.MatchString(reason)
	}) {
		return false, nil
	}
	nodes, err := list()
	if err != nil {
		return false, err
	}
	ofRivals, ofRoom := slices.ContainsFunc(reasons, rivalReason.MatchString), slices.ContainsFunc(reasons, roomReason.MatchString)
	for _, node := range nodes {
		if nodeReasonOf(pod, node) != "" || ofRivals && s.mayHaveRival(pod, node, nodes) {
			continue
		}
		if !ofRoom {
			return true, nil
		}
		others, err := api.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node.Name})
		if err != nil || hasRoom(node, others.Items, pod) {
			return err == nil, err
		}
	}
	return false, nil
}

func hasRoom(node *corev1.Node, others []corev1.Pod, pod *corev1.Pod) bool {
	others = slices.DeleteFunc(others, func(other corev1.Pod) bool { return Finished(&other) })
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	for name, wanted := range resourcehelper.PodRequests(pod, options) {
		for i := range others {
			wanted.Add(resourcehelper.PodRequests(&others[i], options)[name])
		}
		if wanted.Cmp(node.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return int64(len(others)) < node.Status.Allocatable.Pods().Value()
}

// mayHaveRival is false only if the pod's anti-affinity surely allows the Node.
func (s *Snapshot) mayHaveRival(pod *corev1.Pod, node *corev1.Node, nodes []*corev1.Node) bool {
	rules := ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).PodAntiAffinity, corev1.PodAntiAffinity{})
	return slices.ContainsFunc(rules.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil || term.NamespaceSelector != nil || slices.ContainsFunc(term.Namespaces, func(name string) bool { return name != pod.Namespace }) {
			return true
		}
		return slices.ContainsFunc(s.Pods, func(other *corev1.Pod) bool {
			if other.Namespace != pod.Namespace || other.Spec.NodeName == "" || Finished(other) || !selector.Matches(labels.Set(other.Labels)) {
				return false
			}
			i := slices.IndexFunc(nodes, func(n *corev1.Node) bool { return n.Name == other.Spec.NodeName })
			return i < 0 || nodes[i].Labels[term.TopologyKey] == node.Labels[term.TopologyKey]
		})
	})
}
