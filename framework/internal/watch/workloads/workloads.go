// Package workloads tells how far the workloads of a namespace have got, and what holds them up.
// Every answer comes from objects that were just read from the API server, never from a cache.
//
// [Read] lists the pods, their controllers and the warning events into a [Snapshot], whose methods judge them.
// A [Mirror] watches the same kinds, only to tell a waiting caller when another Read is worth making.
package workloads

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Snapshot is the workloads of a namespace.
type Snapshot struct {
	// Impatient makes a workload that waits out a long minReadySeconds, and a Job that has run for long, count as at rest.
	Impatient bool
	// Simulated says that the cluster has no scheduler but the default one, and no kubelet but those of the trial's Nodes.
	Simulated bool

	Pods         []*corev1.Pod
	warnings     []*corev1.Event
	statefulSets []*appsv1.StatefulSet
	deployments  []*appsv1.Deployment
	replicaSets  []*appsv1.ReplicaSet
	daemonSets   []*appsv1.DaemonSet
	jobs         []*batchv1.Job
	versions     []string
}

func snapshotOf(objects []runtime.Object) *Snapshot {
	slices.SortFunc(objects, func(a, b runtime.Object) int {
		return strings.Compare(a.(metav1.Object).GetName(), b.(metav1.Object).GetName())
	})
	s := &Snapshot{}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *corev1.Event:
			s.warnings = append(s.warnings, obj)
			continue // a warning is repeated for as long as its cause lasts, so its version says nothing
		case *corev1.Pod:
			s.Pods = append(s.Pods, obj)
		case *appsv1.StatefulSet:
			s.statefulSets = append(s.statefulSets, obj)
		case *appsv1.Deployment:
			s.deployments = append(s.deployments, obj)
		case *appsv1.ReplicaSet:
			s.replicaSets = append(s.replicaSets, obj)
		case *appsv1.DaemonSet:
			s.daemonSets = append(s.daemonSets, obj)
		case *batchv1.Job:
			s.jobs = append(s.jobs, obj)
		}
		s.versions = append(s.versions, obj.(metav1.Object).GetResourceVersion())
	}
	return s
}

// Versions is a text that changes whenever a pod or a workload does.
func (s *Snapshot) Versions() string {
	return strings.Join(slices.Sorted(slices.Values(s.versions)), " ")
}

// AllRunning reports whether each pod has succeeded, or is ready and has nothing in its spec that a kubelet may yet act on.
func (s *Snapshot) AllRunning() bool {
	return !slices.ContainsFunc(s.Pods, func(pod *corev1.Pod) bool {
		current := slices.EqualFunc(pod.Spec.Containers, pod.Status.ContainerStatuses, func(c corev1.Container, status corev1.ContainerStatus) bool {
			return c.Image == status.Image
		})
		running := Ready(pod) && current && pod.DeletionTimestamp == nil && len(pod.Spec.ReadinessGates) == 0
		return !running && pod.Status.Phase != corev1.PodSucceeded
	})
}

// Ready reports whether a pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Obstacle returns why a pod is not getting ready, or "" if it is ready, finished or on its way.
func (s *Snapshot) Obstacle(pod *corev1.Pod) string {
	if Ready(pod) || pod.Status.Phase == corev1.PodSucceeded {
		return ""
	}
	if pod.Status.Phase == corev1.PodFailed {
		return sentence("Failed", pod.Status.Reason, pod.Status.Message)
	}
	for _, c := range pod.Status.Conditions {
		unscheduled := c.Type == corev1.PodScheduled && c.Reason != corev1.PodReasonSchedulerError
		if c.Status == corev1.ConditionFalse && (unscheduled || c.Reason == "ReadinessGatesNotReady") {
			return sentence(c.Reason, c.Message)
		}
	}
	if name := pod.Spec.SchedulerName; pod.Spec.NodeName == "" && name != corev1.DefaultSchedulerName && (s.Simulated || isOld(pod)) {
		return fmt.Sprintf("no scheduler %q has placed it", name)
	}
	if node := pod.Spec.NodeName; s.Simulated && node != "" && !strings.HasPrefix(node, pod.Namespace+"-") {
		return fmt.Sprintf("its nodeName %q is not that of a Node of the trial", node)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		w := status.State.Waiting
		if w != nil && (w.Message != "" || !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason)) {
			return sentence(w.Reason, w.Message)
		}
	}
	if pod.Status.Phase == corev1.PodPending {
		return s.warning(pod.UID, "FailedMount") // a real kubelet tells of a missing volume only in an event
	}
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == pod.UID && event.Reason == "Unhealthy" && event.LastTimestamp.Sub(event.FirstTimestamp.Time) >= probeGrace {
			return sentence(event.Reason, event.Message)
		}
	}
	return ""
}

// probeGrace is how long a probe must have failed before its pod counts as held up and not as starting.
// A kubelet reports only the first 25 failures at once, so it cannot be much longer.
const probeGrace = 20 * time.Second

func isOld(obj metav1.Object) bool { return time.Since(obj.GetCreationTimestamp().Time) >= probeGrace }

// Refusals lists the workloads that are short of pods because the API server refused one.
func (s *Snapshot) Refusals() []string {
	var found []string
	for _, w := range s.all() {
		if refusal := s.warning(w.GetUID(), "FailedCreate"); refusal != "" && len(s.podsOf(w.GetUID())) < int(w.desired) {
			found = append(found, fmt.Sprintf("%s %q: %s", w.kind, w.GetName(), refusal))
		}
	}
	return found
}

func (s *Snapshot) warning(uid types.UID, reason string) string {
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == uid && event.Reason == reason {
			return sentence(reason, event.Message)
		}
	}
	return ""
}

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
