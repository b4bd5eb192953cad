package kubelet

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// restartsToResize reports whether a resource has changed whose resize policy asks for a restart.
func restartsToResize(c corev1.Container, s corev1.ContainerStatus) bool {
	return s.Resources != nil && slices.ContainsFunc(c.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		name := policy.ResourceName
		return policy.RestartPolicy == corev1.RestartContainer &&
			(!c.Resources.Requests[name].Equal(s.Resources.Requests[name]) || !c.Resources.Limits[name].Equal(s.Resources.Limits[name]))
	})
}

// granted returns the requests that a pod runs with, which are those of its spec unless a resize is waiting.
func granted(pod *corev1.Pod) corev1.ResourceList {
	running := &corev1.Pod{Spec: pod.Spec}
	running.Spec.InitContainers, running.Spec.Containers = slices.Clone(pod.Spec.InitContainers), slices.Clone(pod.Spec.Containers)
	for _, containers := range [][]corev1.Container{running.Spec.InitContainers, running.Spec.Containers} {
		for i, c := range containers {
			if has := statusOf(pod, c.Name).Resources; has != nil {
				containers[i].Resources = *has
			}
		}
	}
	if pod.Status.Resources != nil {
		running.Spec.Resources = pod.Status.Resources
	}
	return resourcehelper.PodRequests(running, resourcehelper.PodResourcesOptions{})
}

// fitResize returns why a Node has no room for what a running pod asks for now, or nil.
// A pod that has to wait for others is woken when one of them changes.
func (k *Kubelet) fitResize(w *worker, pod *corev1.Pod, node *corev1.Node) *obstacle {
	if pod.Status.StartTime == nil {
		return nil
	}
	wanted := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.deferred, w)
	if equality.Semantic.DeepEqual(wanted, granted(pod)) {
		return nil
	}
	var deferred *obstacle
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		amount := func(list corev1.ResourceList) int64 {
			if name == corev1.ResourceCPU {
				return list.Cpu().MilliValue()
			}
			return list.Name(name, resource.BinarySI).Value()
		}
		var used int64
		for _, other := range k.workers {
			if other != w && other.pod.Spec.NodeName == node.Name && !workloads.Finished(other.pod) {
				used += amount(granted(other.pod))
			}
		}
		switch requested, capacity := amount(wanted), amount(node.Status.Allocatable); {
		case requested > capacity:
			return &obstacle{reason: corev1.PodReasonInfeasible, message: fmt.Sprintf("Node didn't have enough capacity: %s, requested: %d, capacity: %d", name, requested, capacity)}
		case requested+used > capacity && deferred == nil:
			deferred = &obstacle{reason: corev1.PodReasonDeferred, message: fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d", name, requested, used, capacity)}
		}
	}
	if deferred != nil {
		k.deferred[w] = true
	}
	return deferred
}

// wakeDeferred needs the mutex.
func (k *Kubelet) wakeDeferred() {
	for w := range k.deferred {
		k.wake(w)
	}
	clear(k.deferred)
}

// showResize says in a status whether a resize is waiting, and what the pod as a whole has.
func showResize(s *corev1.PodStatus, pod *corev1.Pod, unfit *obstacle) {
	if unfit != nil {
		c := setCondition(s, corev1.PodResizePending, true, "", "")
		c.Reason, c.Message = unfit.reason, unfit.message
		return
	}
	dropCondition(s, corev1.PodResizePending)
	if whole := pod.Spec.Resources; whole != nil {
		s.Resources, s.AllocatedResources = whole, whole.Requests
	}
}
