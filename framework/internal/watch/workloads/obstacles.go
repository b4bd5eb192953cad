package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HeldCondition is on a deleted pod for as long as a test keeps it from stopping.
const HeldCondition corev1.PodConditionType = "seatrial.test/Held"

// Lingers reports whether a pod has been deleted and will not stop, because the test holds it or its Node is down.
func (t Trial) Lingers(pod *corev1.Pod) bool {
	_, down := t.Down[pod.Spec.NodeName]
	return pod.DeletionTimestamp != nil && (down || hasCondition(pod, HeldCondition))
}

// Obstacle returns why a pod is not getting ready or is not stopping. It returns "" if the pod is ready, has succeeded or is on its way.
func (s *Snapshot) Obstacle(pod *corev1.Pod) string {
	switch _, down := s.Down[pod.Spec.NodeName]; {
	case hasCondition(pod, HeldCondition):
		return "Held: the test keeps this pod from stopping"
	case Ready(pod) || pod.Status.Phase == corev1.PodSucceeded:
		return ""
	case pod.Status.Phase == corev1.PodFailed:
		return sentence("Failed", pod.Status.Reason, pod.Status.Message, failure(pod))
	case down:
		return "its Node is not ready"
	}
	for _, c := range pod.Status.Conditions {
		if c.Status == corev1.ConditionFalse && s.holdsUp(pod, c) {
			return sentence(c.Reason, c.Message)
		}
	}
	if name := pod.Spec.SchedulerName; pod.Spec.NodeName == "" && name != corev1.DefaultSchedulerName && (s.Simulated || isOld(pod)) {
		return fmt.Sprintf("no scheduler %q has placed it", name)
	}
	if node := pod.Spec.NodeName; s.Simulated && node != "" && !strings.HasPrefix(node, s.Namespaces[0]+"-") {
		return fmt.Sprintf("its nodeName %q is not that of a Node of the trial", node)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		w := status.State.Waiting
		if w == nil || s.dismissed.Has(complaint{pod.UID, w.Message}) || ofLoad.MatchString(sentence(w.Reason, w.Message)) {
			continue
		}
		if w.Message != "" || !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason) {
			return sentence(w.Reason, w.Message, ending(status.Name, status.LastTerminationState))
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		// A real kubelet shows a container as terminated for a while before it restarts it.
		if end := status.State.Terminated; end != nil && (s.Simulated || end.ExitCode != 0 && pod.Spec.RestartPolicy == corev1.RestartPolicyNever) {
			return cmp.Or(failure(pod), ending(status.Name, status.State))
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if s.Simulated && status.State.Running != nil && !status.Ready {
			return fmt.Sprintf("container %q runs, and the test keeps it from being ready", status.Name)
		}
	}
	return s.warnedOf(pod)
}

// holdsUp reports whether a condition that is false will stay so.
func (s *Snapshot) holdsUp(pod *corev1.Pod, c corev1.PodCondition) bool {
	switch c.Reason {
	case "ReadinessGatesNotReady":
		return slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool { return !hasCondition(pod, gate.ConditionType) })
	case corev1.PodReasonSchedulingGated:
		return len(pod.Spec.SchedulingGates) > 0
	}
	return c.Type == corev1.PodScheduled && c.Reason != corev1.PodReasonSchedulerError && !s.dismissed.Has(complaint{pod.UID, c.Message})
}

// warnedOf returns the obstacle that a real kubelet tells of only in an event, or "".
func (s *Snapshot) warnedOf(pod *corev1.Pod) string {
	events := s.warningsOf(pod.UID, "Unhealthy")
	if pod.Status.Phase == corev1.PodPending && !s.Simulated && !hasCondition(pod, corev1.PodReadyToStartContainers) { // which follows the mounts
		events = s.warningsOf(pod.UID, "FailedMount")
	}
	for _, event := range events {
		if event.Reason == "FailedMount" && ofReference.MatchString(event.Message) {
			return sentence(event.Reason, event.Message)
		}
	}
	if persists(pod, events) {
		return sentence(events[0].Reason, events[0].Message)
	}
	return ""
}

// failure describes the first of a pod's containers that has ended badly, or returns "".
func failure(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if end := status.State.Terminated; end != nil && end.ExitCode != 0 {
			return ending(status.Name, status.State)
		}
	}
	return ""
}

func ending(container string, state corev1.ContainerState) string {
	if state.Terminated == nil {
		return ""
	}
	return fmt.Sprintf("container %q ended with exit code %d (%s)", container, state.Terminated.ExitCode, state.Terminated.Reason)
}

// startGrace is how long a probe or a mount must have failed before its pod counts as held up and not as starting.
const startGrace = 20 * time.Second

func isOld(obj metav1.Object) bool { return time.Since(obj.GetCreationTimestamp().Time) >= startGrace }

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
