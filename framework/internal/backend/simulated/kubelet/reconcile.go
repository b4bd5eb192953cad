package kubelet

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/references"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// reconcile takes one pod as far as it can get now. It may change the pod that it is given.
func (k *Kubelet) reconcile(w *worker, pod *corev1.Pod) error {
	order, hooks := k.orderFor(pod)
	node, removed := k.knownNode(pod.Spec.NodeName)
	switch {
	case removed:
		k.announce(pod)
		return k.Collect(k.ctx, pod)
	case node != nil && down(node):
		return k.write(w, pod, unreachable(pod))
	case pod.DeletionTimestamp != nil:
		return k.terminate(w, pod, order.Action == backend.StayTerminating)
	case workloads.Finished(pod):
		return k.write(w, pod, pod.Status)
	case workloads.Overdue(pod):
		return k.write(w, pod, expired(pod))
	}
	node, fits, err := k.admittingNode(pod, node)
	if node == nil {
		return err
	}
	if !fits {
		return k.write(w, pod, rejected(pod))
	}

	if w.loop.order != order {
		w.loop = crashLoop{order: order}
	}
	for again := true; again && err == nil; {
		again, err = k.step(w, pod, node, hooks)
	}
	k.setAlarm(w, pod)
	return err
}

// step writes a pod's next status, and reports whether a container has exited and is to start again at once.
func (k *Kubelet) step(w *worker, pod *corev1.Pod, node *corev1.Node, hooks []Hook) (again bool, err error) {
	order := w.loop.order
	now := circumstances{order: order.Order, backOff: w.loop.backOff(), backingOff: time.Now().Before(w.loop.restart), unfit: k.fitResize(w, pod, node)}
	exited := false
	// The exit is counted beforehand, as the pods of a Job share the count.
	if canExit(pod, order.Order) && k.countExit(order, pod, 1) {
		hooks = nil // the pod is not about to be ready
		defer func() {
			if !exited {
				k.countExit(order, pod, -1)
			}
		}()
	} else if order.Action == backend.Exit {
		now.order = backend.Order{}
	}
	if now.order.Action == backend.Run {
		if doomed, err := k.doomed(pod); err != nil {
			return false, err
		} else if doomed {
			now.order.Action = backend.StayRunning
		}
	}
	if !upToDate(pod) {
		if now.why, err = k.obstacleOf(w, pod, node, hooks); err != nil {
			return false, err
		}
	}
	now.podIP = w.podIP
	status, exits := k.status(pod, node, now)
	w.podIP = status.PodIP
	if now.why != nil && now.why.reason == reasonCreating && !equality.Semantic.DeepEqual(pod.Status, status) {
		k.warn(pod, "FailedMount", now.why.message)
	}
	if err := k.write(w, pod, status); err != nil {
		return false, err
	}
	if w.hooked, exited = nil, exits; !exited || workloads.Finished(pod) {
		return false, nil
	}
	err = k.noteExit(w, pod)
	return !time.Now().Before(w.loop.restart), err
}

// obstacleOf returns what keeps a pod's containers from starting, or nil.
func (k *Kubelet) obstacleOf(w *worker, pod *corev1.Pod, node *corev1.Node, hooks []Hook) (*obstacle, error) {
	// Volumes are bound whatever the orders, as they are before a real kubelet sees the pod.
	why, err := k.mountClaims(pod, node)
	if w.loop.order.Action == backend.Hold {
		why = &obstacle{reason: reasonHeld, message: heldMessage}
	}
	if why == nil && err == nil {
		var broken []references.Broken
		broken, err = references.CheckCopy(k.ctx, k.dispatcher.stored, pod)
		why = obstacleAmong(broken)
	}
	if why == nil && err == nil {
		why, err = k.runHooks(w, pod, hooks)
	}
	return why, err
}

func (k *Kubelet) terminate(w *worker, pod *corev1.Pod, held bool) error {
	forced := pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
	if held && !forced && pod.Status.Phase == corev1.PodRunning {
		return k.write(w, pod, lingering(pod))
	}
	k.tell(func(r backend.Runtime) { r.Remove(pod.UID) })
	// A pod that a finalizer keeps is seen to have stopped. The Job controller waits for that.
	if len(pod.Finalizers) > 0 && !workloads.Finished(pod) {
		if err := k.write(w, pod, stopped(pod)); err != nil {
			return err
		}
	}
	if forced {
		return nil
	}
	return k.remove(k.ctx, pod)
}

// warn records an event about a pod. Like a kubelet, it does not insist.
func (k *Kubelet) warn(pod *corev1.Pod, reason, message string) {
	now := metav1.Now()
	_, _ = k.dispatcher.client.CoreV1().Events(pod.Namespace).Create(k.ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: fmt.Sprintf("%.200s.%x", pod.Name, now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Source:         corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message, Count: 1, FirstTimestamp: now, LastTimestamp: now,
	}, metav1.CreateOptions{})
}

// write saves a status, and brings the pod up to date.
func (k *Kubelet) write(w *worker, pod *corev1.Pod, status corev1.PodStatus) error {
	changed := !equality.Semantic.DeepEqual(pod.Status, status)
	pod.Status = status
	k.announce(pod)
	if changed {
		written, err := k.dispatcher.client.CoreV1().Pods(pod.Namespace).UpdateStatus(k.ctx, pod, metav1.UpdateOptions{})
		if err := k.record(w, written, err); err != nil {
			return err
		}
		written.DeepCopyInto(pod)
	}
	k.tell(func(r backend.Runtime) { r.Stored(pod.DeepCopy()) })
	return nil
}

// setAlarm has the worker woken when the pod's back-off or its time is over.
func (k *Kubelet) setAlarm(w *worker, pod *corev1.Pod) {
	due := workloads.PodDeadline(pod)
	if restart := w.loop.restart; time.Now().Before(restart) && (due.IsZero() || restart.Before(due)) {
		due = restart
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if w.stopAlarm(); !due.IsZero() && !workloads.Finished(pod) && k.ctx.Err() == nil {
		w.alarm = time.AfterFunc(time.Until(due), func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.wake(w)
		})
	}
}
