package kubelet

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// A kubelet restarts a container at once the first time, and after that waits twice as long each time.
const (
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute
)

// crashLoop is the run of exits that a pod has had under one order.
type crashLoop struct {
	order   *order
	exits   int
	restart time.Time // when the back-off is over
}

// backOff is the wait that follows the next exit.
func (l crashLoop) backOff() time.Duration {
	return min(firstBackOff<<min(max(l.exits-1, 0), 5), lastBackOff)
}

// canExit reports whether the order is about a container that has not ended for good.
func canExit(pod *corev1.Pod, order backend.Order) bool {
	if order.Action != backend.Exit {
		return false
	}
	for i, c := range containersOf(pod) {
		if targets(order, c, i < len(pod.Spec.InitContainers)) && statusOf(pod, c.Name).State.Terminated == nil {
			return true
		}
	}
	return false
}

// mostSkipped bounds the back-offs that are skipped for a Job with a very high limit.
const mostSkipped = 100

// noteExit starts the back-off after an exit. That is skipped where the test waits for the exits to come to an end:
// under an order that counts them, and until a Job has reached its backoffLimit.
func (k *Kubelet) noteExit(w *worker, pod *corev1.Pod) error {
	loop := &w.loop
	backOff := loop.backOff()
	if loop.exits++; loop.exits == 1 || loop.order.Times > 0 {
		return nil
	}
	limit, err := k.restartLimit(pod)
	if err == nil && loop.exits > min(limit, mostSkipped) {
		loop.restart = time.Now().Add(backOff)
	}
	return err
}

// restartLimit returns the number of restarts at which a pod's Job fails, or 0 if there is none.
func (k *Kubelet) restartLimit(pod *corev1.Pod) (int, error) {
	owner := jobOf(pod)
	if owner == nil || pod.Spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return 0, nil
	}
	job, err := k.dispatcher.client.BatchV1().Jobs(pod.Namespace).Get(k.ctx, owner.Name, metav1.GetOptions{})
	if err != nil {
		return 0, settled(err)
	}
	return int(workloads.RestartLimit(job)), nil
}

// doomed reports whether a pod, once its containers run, has restarted often enough to fail its Job.
// It must not complete then, or it would do so before the Job controller has looked.
func (k *Kubelet) doomed(pod *corev1.Pod) (bool, error) {
	restarts := 0
	for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if restarts += int(s.RestartCount); s.State.Waiting != nil && s.LastTerminationState.Terminated != nil {
			restarts++
		}
	}
	if restarts == 0 {
		return false, nil
	}
	limit, err := k.restartLimit(pod)
	return limit > 0 && restarts >= limit, err
}

// jobBackOff is the longest that the Job controller waits before it replaces a pod that has failed.
const jobBackOff = 10 * time.Minute

// skipJobBackOff dates the end of a Job's failed pod back, since the controller counts its wait from there.
// With the default backoffLimit, a Job would otherwise take ten minutes to fail.
func skipJobBackOff(s *corev1.PodStatus, pod *corev1.Pod) {
	if jobOf(pod) == nil {
		return
	}
	earlier := func(t *metav1.Time) { t.Time = t.Add(-jobBackOff) }
	for _, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
		if end := c.State.Terminated; end != nil {
			earlier(&end.StartedAt)
			earlier(&end.FinishedAt)
		}
	}
	earlier(&condition(s, corev1.PodReady).LastTransitionTime)
}

func jobOf(pod *corev1.Pod) *metav1.OwnerReference {
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "Job" {
		return owner
	}
	return nil
}
