package kubelet

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

// circumstances decide a pod's next status.
type circumstances struct {
	why   *obstacle // nil if nothing keeps the containers from starting
	order backend.Order
	// backingOff leaves a container that has exited as it is. Otherwise it starts again, and waits for backOff if it exits again.
	backingOff bool
	backOff    time.Duration
	unfit      *obstacle // why a resize has to wait, if it does
	podIP      string    // that which the pod was to get in a write that has failed
}

// targets reports whether an order is about a container.
func targets(order backend.Order, c corev1.Container, init bool) bool {
	return c.Name == order.Container || order.Container == "" && !init
}

// containerStep moves the containers of a pod on, in their order.
type containerStep struct {
	circumstances
	pod        *corev1.Pod
	now        metav1.Time
	behindInit bool // an init container before this one has not got through
	exited     bool // the order has made a container exit in this step
}

func (t *containerStep) next(c corev1.Container, s corev1.ContainerStatus, init bool) corev1.ContainerStatus {
	if s.State.Terminated != nil {
		return s
	}
	exits := t.order.Action == backend.Exit && targets(t.order, c, init)
	if s.State.Running != nil && !exits && (s.Image != c.Image || t.unfit == nil && restartsToResize(c, s)) {
		s.State, s.LastTerminationState = corev1.ContainerState{}, corev1.ContainerState{Terminated: t.ended(s, 0)}
	}
	if s.State.Running == nil {
		if exits && t.backingOff && s.State.Waiting != nil && s.State.Waiting.Reason == reasonCrashLoop {
			return s
		}
		s.Image, s.Ready, s.Started = c.Image, false, new(false)
		if waiting := t.waiting(c); waiting != nil {
			s.State = corev1.ContainerState{Waiting: waiting}
			return s
		}
		s = t.start(c, s)
	}
	if t.unfit == nil || s.Resources == nil {
		s.Resources = &corev1.ResourceRequirements{Requests: c.Resources.Requests, Limits: c.Resources.Limits}
		s.AllocatedResources = c.Resources.Requests
	}

	oneOff, unready := init && !sidecar(c), t.order.Action == backend.StayUnready && targets(t.order, c, init)
	switch {
	case exits:
		return t.exit(c, s, oneOff)
	case oneOff && !unready, !init && t.completes():
		s.State, s.Ready, s.Started = corev1.ContainerState{Terminated: t.ended(s, 0)}, oneOff, new(false)
	default:
		s.Ready, s.Started = !unready, new(true)
	}
	return s
}

// completes reports whether the pod is a Job's, and has nothing to keep it from finishing at once.
func (t *containerStep) completes() bool {
	return t.why == nil && jobOf(t.pod) != nil && (t.order.Action == backend.Run || t.order.Action == backend.Exit)
}

func (t *containerStep) waiting(c corev1.Container) *corev1.ContainerStateWaiting {
	switch {
	case t.why != nil && t.why.containers == nil:
		return &corev1.ContainerStateWaiting{Reason: t.why.reason, Message: t.why.message}
	case t.behindInit:
		return &corev1.ContainerStateWaiting{Reason: reasonInitializing}
	case t.why != nil && t.why.containers[c.Name] != "":
		return &corev1.ContainerStateWaiting{Reason: t.why.reason, Message: t.why.containers[c.Name]}
	}
	return nil
}

func (t *containerStep) start(c corev1.Container, s corev1.ContainerStatus) corev1.ContainerStatus {
	if s.LastTerminationState.Terminated != nil {
		s.RestartCount++
	}
	s.ImageID = "seatrial://" + c.Image
	s.ContainerID = fmt.Sprintf("seatrial://%s-%s-%d", t.pod.UID, c.Name, s.RestartCount)
	s.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: t.now}}
	return s
}

// exit ends a running container as the order says.
func (t *containerStep) exit(c corev1.Container, s corev1.ContainerStatus, oneOff bool) corev1.ContainerStatus {
	end := t.ended(s, t.order.ExitCode)
	if t.order.OutOfMemory {
		end.Reason = "OOMKilled"
	}
	done := oneOff && end.ExitCode == 0
	t.exited, s.Ready, s.Started = true, done, new(false)
	if done || !restarts(t.pod, c, end.ExitCode) {
		s.State = corev1.ContainerState{Terminated: end}
		return s
	}
	s.LastTerminationState = corev1.ContainerState{Terminated: end}
	s.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{
		Reason:  reasonCrashLoop,
		Message: fmt.Sprintf("back-off %s restarting failed container=%s pod=%s_%s(%s)", t.backOff, c.Name, t.pod.Name, t.pod.Namespace, t.pod.UID),
	}}
	return s
}

func (t *containerStep) ended(s corev1.ContainerStatus, code int32) *corev1.ContainerStateTerminated {
	end := &corev1.ContainerStateTerminated{Reason: "Completed", ExitCode: code, StartedAt: t.now, FinishedAt: t.now, ContainerID: s.ContainerID}
	if s.State.Running != nil {
		end.StartedAt = s.State.Running.StartedAt
	}
	if code != 0 {
		end.Reason = "Error"
	}
	return end
}

// stop ends a container whose pod is over. One that was running ends with the code, and one that was waiting to restart as it did last.
func (t *containerStep) stop(s corev1.ContainerStatus, code int32) corev1.ContainerStatus {
	switch last := s.LastTerminationState.Terminated; {
	case s.State.Terminated != nil:
		return s
	case s.State.Running != nil:
		s.State = corev1.ContainerState{Terminated: t.ended(s, code)}
	case last != nil:
		s.State = corev1.ContainerState{Terminated: last.DeepCopy()}
	default:
		s.State = corev1.ContainerState{Terminated: t.ended(s, 137)}
		s.State.Terminated.Reason = "ContainerStatusUnknown"
	}
	s.Ready, s.Started = false, new(false)
	return s
}

// restarts applies a container's restart rules, else its policy, else that of its pod.
func restarts(pod *corev1.Pod, c corev1.Container, code int32) bool {
	for _, rule := range c.RestartPolicyRules {
		if on := rule.ExitCodes; on != nil && slices.Contains(on.Values, code) == (on.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return true
		}
	}
	policy := pod.Spec.RestartPolicy
	if c.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*c.RestartPolicy)
	}
	return policy != corev1.RestartPolicyNever && (policy != corev1.RestartPolicyOnFailure || code != 0)
}

func sidecar(c corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
}

func statusOf(pod *corev1.Pod, container string) corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container }); i >= 0 {
			return statuses[i]
		}
	}
	return corev1.ContainerStatus{Name: container}
}
