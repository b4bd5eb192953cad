package workloads

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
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
		unscheduled := c.Type == corev1.PodScheduled && c.Reason != corev1.PodReasonSchedulerError
		if c.Status == corev1.ConditionFalse && (unscheduled || c.Reason == "ReadinessGatesNotReady") {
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
		if w != nil && (w.Message != "" || !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason)) {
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
	if pod.Status.Phase == corev1.PodPending && !s.Simulated {
		return s.warning(pod.UID, "FailedMount") // a real kubelet tells of a missing volume only in an event
	}
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == pod.UID && event.Reason == "Unhealthy" && event.LastTimestamp.Sub(event.FirstTimestamp.Time) >= probeGrace {
			return sentence(event.Reason, event.Message)
		}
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
	for _, job := range s.jobs {
		if refusal := s.warning(job.UID, "FailedCreate"); refusal != "" && !jobIsIdle(job) && job.Status.Active == 0 {
			found = append(found, fmt.Sprintf("Job %q: %s", job.Name, refusal))
		}
	}
	return found
}

var missingAccount = regexp.MustCompile(`error looking up service account ([^/ ]+)/([^: ]+):`)

// dropMended takes out the warnings about a missing service account that is there by now. The controller is about to try again.
func (s *Snapshot) dropMended(ctx context.Context, client kubernetes.Interface) {
	s.warnings = slices.DeleteFunc(s.warnings, func(event *corev1.Event) bool {
		account := missingAccount.FindStringSubmatch(event.Message)
		if account == nil {
			return false
		}
		_, err := client.CoreV1().ServiceAccounts(account[1]).Get(ctx, account[2], metav1.GetOptions{})
		return err == nil
	})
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
