package kubelet

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// upToDate reports whether every container that should keep running does so, with the image of the spec.
func upToDate(pod *corev1.Pod) bool {
	runs := func(c corev1.Container, statuses []corev1.ContainerStatus) bool {
		status := statusOf(statuses, c.Name)
		return status.State.Running != nil && status.Image == c.Image
	}
	return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return !runs(c, pod.Status.ContainerStatuses) }) &&
		!slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return sidecar(c) && !runs(c, pod.Status.InitContainerStatuses) })
}

func sidecar(c corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func statusOf(statuses []corev1.ContainerStatus, name string) corev1.ContainerStatus {
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
		return statuses[i]
	}
	return corev1.ContainerStatus{Name: name}
}

// status returns the pod's next status. With no obstacle, all of its containers start.
func (k *Kubelet) status(pod *corev1.Pod, node *corev1.Node, why *obstacle) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	now := metav1.Now().Rfc3339Copy()
	s.ObservedGeneration = pod.Generation
	s.StartTime = cmp.Or(s.StartTime, &now)
	if i := slices.IndexFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }); i >= 0 && s.HostIP == "" {
		s.HostIP = k.dispatcher.hostIP(node.Status.Addresses[i].Address)
		s.HostIPs = []corev1.HostIP{{IP: s.HostIP}}
	}
	// The sandbox, and so the address, comes after the volumes and before the containers.
	if s.PodIP == "" && (why == nil || why.reason != reasonCreating && why.reason != reasonHeld) {
		if s.PodIP = s.HostIP; !pod.Spec.HostNetwork || s.PodIP == "" {
			s.PodIP = k.dispatcher.nextPodIP()
		}
		s.PodIPs = []corev1.PodIP{{IP: s.PodIP}}
	}

	owner := metav1.GetControllerOf(pod)
	completes := why == nil && owner != nil && owner.Kind == "Job"
	step := containerStep{pod: pod, why: why, now: now}
	var incomplete, unready []string
	s.InitContainerStatuses, s.ContainerStatuses = nil, nil
	for _, c := range pod.Spec.InitContainers {
		status := step.next(c, statusOf(pod.Status.InitContainerStatuses, c.Name), true, completes || !sidecar(c))
		if status.State.Waiting != nil && !isTrue(&pod.Status, corev1.PodInitialized) {
			incomplete, step.behindInit = append(incomplete, c.Name), true
		}
		if sidecar(c) && !status.Ready {
			unready = append(unready, c.Name)
		}
		s.InitContainerStatuses = append(s.InitContainerStatuses, status)
	}
	s.Phase = corev1.PodRunning
	for _, c := range pod.Spec.Containers {
		status := step.next(c, statusOf(pod.Status.ContainerStatuses, c.Name), false, completes)
		if !status.Ready {
			unready = append(unready, c.Name)
		}
		if status.State.Waiting != nil && status.LastTerminationState.Terminated == nil {
			s.Phase = corev1.PodPending
		}
		s.ContainerStatuses = append(s.ContainerStatuses, status)
	}

	setCondition(&s, corev1.PodScheduled, true, "", "")
	setCondition(&s, corev1.PodReadyToStartContainers, s.PodIP != "" && !completes, "", "")
	setCondition(&s, corev1.PodInitialized, len(incomplete) == 0, "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %v", incomplete))
	if completes {
		s.Phase = corev1.PodSucceeded
		setUnready(&s, "PodCompleted", "")
	} else if len(unready) > 0 {
		setUnready(&s, "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready))
	} else {
		closed := closedGate(pod)
		setCondition(&s, corev1.ContainersReady, true, "", "")
		setCondition(&s, corev1.PodReady, closed == "", "ReadinessGatesNotReady", closed)
	}
	return s
}

// containerStep moves the containers of a pod on, in their order.
type containerStep struct {
	pod        *corev1.Pod
	why        *obstacle
	now        metav1.Time
	behindInit bool // an init container before this one waits
}

func (t containerStep) next(c corev1.Container, s corev1.ContainerStatus, init, exits bool) corev1.ContainerStatus {
	oneOff := init && !sidecar(c)
	// A pod that is failed has got as far as its long-running containers.
	crashes := t.why != nil && t.why.reason == reasonCrashLoop && !oneOff
	if s.State.Terminated != nil || s.State.Running != nil && s.Image == c.Image && !crashes && !exits {
		return s
	}
	if s.State.Running != nil && (crashes || s.Image != c.Image) || crashes && s.LastTerminationState.Terminated == nil {
		s.LastTerminationState = corev1.ContainerState{Terminated: t.ended(s, crashes)}
	}
	s.Image, s.Ready, s.Started = c.Image, false, new(false)
	if waiting := t.waiting(c, init); waiting != nil {
		s.State = corev1.ContainerState{Waiting: waiting}
		return s
	}
	if s.LastTerminationState.Terminated != nil {
		s.RestartCount++
	}
	s.ImageID = "seatrial://" + c.Image
	s.ContainerID = fmt.Sprintf("seatrial://%s-%s-%d", t.pod.UID, c.Name, s.RestartCount)
	if exits {
		s.State, s.Ready = corev1.ContainerState{Terminated: t.ended(s, false)}, oneOff
	} else {
		s.State, s.Ready, s.Started = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: t.now}}, true, new(true)
	}
	return s
}

func (t containerStep) waiting(c corev1.Container, init bool) *corev1.ContainerStateWaiting {
	switch {
	case t.why == nil, t.why.reason == reasonCrashLoop && init && !sidecar(c):
		return nil
	case t.why.containers == nil:
		return &corev1.ContainerStateWaiting{Reason: t.why.reason, Message: t.why.message}
	case t.behindInit:
		return &corev1.ContainerStateWaiting{Reason: reasonInitializing}
	case t.why.containers[c.Name] != "":
		return &corev1.ContainerStateWaiting{Reason: t.why.reason, Message: t.why.containers[c.Name]}
	}
	return nil
}

func (t containerStep) ended(s corev1.ContainerStatus, failed bool) *corev1.ContainerStateTerminated {
	end := &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: t.now, FinishedAt: t.now, ContainerID: s.ContainerID}
	if s.State.Running != nil {
		end.StartedAt = s.State.Running.StartedAt
	}
	if failed {
		end.Reason, end.ExitCode = "Error", 1
	}
	return end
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

// stopped is the status of a deleted pod. It has succeeded if it was running well.
func stopped(pod *corev1.Pod) corev1.PodStatus {
	s := *pod.Status.DeepCopy()
	step := containerStep{now: metav1.Now().Rfc3339Copy()}
	for _, statuses := range [][]corev1.ContainerStatus{s.InitContainerStatuses, s.ContainerStatuses} {
		for i, c := range statuses {
			if c.State.Terminated == nil {
				statuses[i].State = corev1.ContainerState{Terminated: step.ended(c, c.State.Running == nil)}
				statuses[i].Ready, statuses[i].Started = false, new(false)
			}
		}
	}
	if upToDate(pod) {
		s.Phase = corev1.PodSucceeded
		setUnready(&s, "PodCompleted", "")
	} else {
		s.Phase = corev1.PodFailed
		setUnready(&s, "PodFailed", "")
	}
	return s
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
func setCondition(s *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason, message string) {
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
}
