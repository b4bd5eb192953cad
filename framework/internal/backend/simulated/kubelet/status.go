package kubelet

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// upToDate reports whether every container has ended for good, or runs with the image of the spec.
func upToDate(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(containersOf(pod), func(c corev1.Container) bool {
		s := statusOf(pod, c.Name)
		return s.State.Terminated == nil && (s.State.Running == nil || s.Image != c.Image)
	})
}

// status returns the pod's next status, and reports whether the order has made a container exit.
func (k *Kubelet) status(pod *corev1.Pod, node *corev1.Node, now circumstances) (s corev1.PodStatus, exited bool) {
	s = *pod.Status.DeepCopy()
	step := containerStep{circumstances: now, pod: pod, now: metav1.Now().Rfc3339Copy()}
	s.StartTime = cmp.Or(s.StartTime, &step.now)
	k.address(&s, pod, node, now)

	var incomplete []string
	before := &corev1.Pod{Status: s}
	s.InitContainerStatuses, s.ContainerStatuses = nil, nil
	for _, c := range pod.Spec.InitContainers {
		status := step.next(c, statusOf(before, c.Name), true)
		if (status.State.Waiting != nil || failed(status) || status.State.Running != nil && !sidecar(c)) && !isTrue(&s, corev1.PodInitialized) {
			incomplete, step.behindInit = append(incomplete, c.Name), true
		}
		s.InitContainerStatuses = append(s.InitContainerStatuses, status)
	}
	for _, c := range pod.Spec.Containers {
		s.ContainerStatuses = append(s.ContainerStatuses, step.next(c, statusOf(before, c.Name), false))
	}
	s.Phase = phase(s)
	over := s.Phase == corev1.PodSucceeded || s.Phase == corev1.PodFailed

	setCondition(&s, corev1.PodScheduled, true, "", "")
	setCondition(&s, corev1.PodReadyToStartContainers, s.PodIP != "" && !over, "", "")
	setCondition(&s, corev1.PodInitialized, len(incomplete) == 0, "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %v", incomplete))
	setReadiness(&s, pod)
	showResize(&s, pod, now.unfit)
	for i, c := range s.InitContainerStatuses {
		if over && (c.State.Running != nil || c.LastTerminationState.Terminated != nil) {
			s.InitContainerStatuses[i] = step.stop(c, 0) // a sidecar
		}
	}
	if s.Phase == corev1.PodFailed {
		skipJobBackOff(&s, pod)
	}
	return observed(s, pod), step.exited
}

// address gives a pod those of its Node and of its sandbox, which comes after the volumes and before the containers.
func (k *Kubelet) address(s *corev1.PodStatus, pod *corev1.Pod, node *corev1.Node, now circumstances) {
	if i := slices.IndexFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }); i >= 0 && s.HostIP == "" {
		s.HostIP = k.dispatcher.hostIP(node.Status.Addresses[i].Address)
		s.HostIPs = []corev1.HostIP{{IP: s.HostIP}}
	}
	if why := now.why; s.PodIP == "" && (why == nil || why.reason != reasonCreating && why.reason != reasonHeld) {
		if s.PodIP = s.HostIP; !pod.Spec.HostNetwork || s.PodIP == "" {
			if s.PodIP = now.podIP; s.PodIP == "" {
				s.PodIP = k.dispatcher.nextPodIP()
			}
		}
		s.PodIPs = []corev1.PodIP{{IP: s.PodIP}}
	}
}

func failed(s corev1.ContainerStatus) bool {
	return s.State.Terminated != nil && s.State.Terminated.ExitCode != 0
}

// phase takes a container that has terminated to have done so for good: one that is to restart is shown as waiting.
func phase(s corev1.PodStatus) corev1.PodPhase {
	some := func(is func(corev1.ContainerStatus) bool) bool { return slices.ContainsFunc(s.ContainerStatuses, is) }
	switch {
	case slices.ContainsFunc(s.InitContainerStatuses, failed):
		return corev1.PodFailed
	case some(func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && c.LastTerminationState.Terminated == nil
	}):
		return corev1.PodPending
	case some(func(c corev1.ContainerStatus) bool { return c.State.Terminated == nil }):
		return corev1.PodRunning
	case some(failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func setReadiness(s *corev1.PodStatus, pod *corev1.Pod) {
	var unready []string
	for i, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
		if !c.Ready && (i >= len(s.InitContainerStatuses) || sidecar(pod.Spec.InitContainers[i])) {
			unready = append(unready, c.Name)
		}
	}
	switch {
	case s.Phase == corev1.PodSucceeded:
		setUnready(s, "PodCompleted", "")
	case s.Phase == corev1.PodFailed:
		setUnready(s, "PodFailed", "")
	case len(unready) > 0:
		setUnready(s, "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready))
	default:
		closed := closedGate(pod)
		setCondition(s, corev1.ContainersReady, true, "", "")
		setCondition(s, corev1.PodReady, closed == "", "ReadinessGatesNotReady", closed)
	}
}

// observed marks a status, and the conditions in it that are a kubelet's, as those of the pod's generation.
func observed(s corev1.PodStatus, pod *corev1.Pod) corev1.PodStatus {
	s.ObservedGeneration = pod.Generation
	for _, kind := range []corev1.PodConditionType{
		corev1.PodScheduled, corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady, corev1.PodResizePending,
	} {
		if c := condition(&s, kind); c != nil {
			c.ObservedGeneration = pod.Generation
		}
	}
	return s
}

// closedGate describes the first readiness gate that is not open, or returns "".
func closedGate(pod *corev1.Pod) string {
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := condition(&pod.Status, gate.ConditionType); {
		case c == nil:
			return fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType)
		case c.Status != corev1.ConditionTrue:
			return fmt.Sprintf("the status of pod readiness gate %q is not \"True\", but %v", gate.ConditionType, c.Status)
		}
	}
	return ""
}

func rejected(pod *corev1.Pod) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	s.Phase, s.Reason = corev1.PodFailed, "NodeAffinity"
	s.Message = "Pod was rejected: Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
	return s
}

// terminated is the exit code of a process that SIGTERM has ended.
const terminated = 143

// stopped is the status of a deleted pod. A server that was running well has succeeded, but a Job's pod has not done its work.
func stopped(pod *corev1.Pod) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	step := containerStep{now: metav1.Now().Rfc3339Copy()}
	var code int32
	if jobOf(pod) != nil {
		code = terminated
	}
	for i, c := range s.InitContainerStatuses {
		s.InitContainerStatuses[i] = step.stop(c, 0)
	}
	for i, c := range s.ContainerStatuses {
		s.ContainerStatuses[i] = step.stop(c, code)
	}
	if s.Phase = phase(s); len(s.ContainerStatuses) == 0 {
		s.Phase = corev1.PodFailed
	}
	dropCondition(&s, workloads.HeldCondition)
	setCondition(&s, corev1.PodReadyToStartContainers, false, "", "")
	setReadiness(&s, pod)
	skipJobBackOff(&s, pod)
	return observed(s, pod)
}

// expired is the status of a pod that has outlasted its activeDeadlineSeconds.
func expired(pod *corev1.Pod) corev1.PodStatus {
	s := stopped(pod)
	s.Phase, s.Reason, s.Message = corev1.PodFailed, "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	setReadiness(&s, pod)
	return s
}

// lingering is the status of a deleted pod that the test keeps from stopping.
func lingering(pod *corev1.Pod) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	setCondition(&s, workloads.HeldCondition, true, "", "").Message = heldMessage
	return observed(s, pod)
}

// unreachable is the status that the node controller gives to the pods of a Node that has stopped reporting.
func unreachable(pod *corev1.Pod) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	if isTrue(&s, corev1.PodReady) {
		setCondition(&s, corev1.PodReady, false, "", "")
		skipJobBackOff(&s, pod)
	}
	return s
}

func dropCondition(s *corev1.PodStatus, kind corev1.PodConditionType) {
	s.Conditions = slices.DeleteFunc(s.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
}

func condition(s *corev1.PodStatus, kind corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(s.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return &s.Conditions[i]
	}
	return nil
}

func isTrue(s *corev1.PodStatus, kind corev1.PodConditionType) bool {
	c := condition(s, kind)
	return c != nil && c.Status == corev1.ConditionTrue
}

func setUnready(s *corev1.PodStatus, reason, message string) {
	setCondition(s, corev1.ContainersReady, false, reason, message)
	setCondition(s, corev1.PodReady, false, reason, message)
}

// setCondition uses the reason and the message only for a condition that does not hold.
func setCondition(s *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason, message string) *corev1.PodCondition {
	status := corev1.ConditionFalse
	if holds {
		status, reason, message = corev1.ConditionTrue, "", ""
	}
	c := condition(s, kind)
	if c == nil {
		s.Conditions = append(s.Conditions, corev1.PodCondition{Type: kind})
		c = &s.Conditions[len(s.Conditions)-1]
	}
	if c.Status != status {
		c.LastTransitionTime = metav1.Now().Rfc3339Copy()
	}
	c.Status, c.Reason, c.Message = status, reason, message
	return c
}
