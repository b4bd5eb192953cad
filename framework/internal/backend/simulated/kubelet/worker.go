package kubelet

import (
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// errBinding says that a pod's volumes are on their way. The claim's next event wakes the pod.
var errBinding = errors.New("a claim is being bound")

// worker looks after one pod. At most one goroutine works for it at a time.
type worker struct {
	// Guarded by the Kubelet's mutex.
	pod     *corev1.Pod // the newest version seen or written
	dirty   bool
	active  bool
	gone    bool
	waiters []chan<- error // each is answered by a whole pass that begins after it was added
	alarm   *time.Timer

	// Owned by the working goroutine.
	hooked *hookResult // kept so that a write that conflicts does not run the hooks again
	loop   crashLoop
	podIP  string // kept so that a write that conflicts does not move the pod
}

func (k *Kubelet) observe(pod *corev1.Pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if w := k.workers[pod.UID]; w == nil || newer(pod, w.pod) {
		k.wake(k.workerFor(pod))
	}
}

func (k *Kubelet) forget(pod *corev1.Pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if w := k.workers[pod.UID]; w != nil {
		delete(k.workers, pod.UID)
		w.gone = true
		w.stopAlarm()
		k.wake(w)
		k.wakeDeferred()
	}
}

// wakePending wakes the pods that have a container to start, in one namespace or with "" in all.
func (k *Kubelet) wakePending(namespace string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, w := range k.workers {
		if (namespace == "" || w.pod.Namespace == namespace) && !workloads.Finished(w.pod) && !upToDate(w.pod) {
			k.wake(w)
		}
	}
}

// workerFor needs the mutex.
func (k *Kubelet) workerFor(pod *corev1.Pod) *worker {
	w := k.workers[pod.UID]
	if w == nil {
		w = &worker{pod: pod}
		k.workers[pod.UID] = w
	} else if newer(pod, w.pod) {
		w.pod = pod
	}
	return w
}

func newer(a, b *corev1.Pod) bool {
	order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	return err != nil || order > 0
}

// wake needs the mutex.
func (k *Kubelet) wake(w *worker) {
	w.dirty = true
	if !w.active && k.ctx.Err() == nil {
		w.active = true
		k.busy.Go(func() { k.work(w) })
	}
}

func (k *Kubelet) work(w *worker) {
	for failures := 0; ; {
		k.mu.Lock()
		if !w.dirty || k.ctx.Err() != nil {
			w.active = false
			k.mu.Unlock()
			return
		}
		pod, gone, waiters := w.pod, w.gone, w.waiters
		w.dirty, w.waiters = false, nil
		k.mu.Unlock()

		var err error
		if gone {
			k.tell(func(r backend.Runtime) { r.Remove(pod.UID) })
		} else {
			err = k.reconcile(w, pod.DeepCopy())
		}
		stale := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
		if stale {
			err = k.refresh(w, pod)
		}
		binding := errors.Is(err, errBinding)
		failed := err != nil && !binding

		k.mu.Lock()
		w.dirty = w.dirty || stale || failed
		if binding || stale && !failed {
			w.waiters, waiters = append(w.waiters, waiters...), nil
		}
		k.mu.Unlock()
		for _, waiter := range waiters {
			waiter <- err
		}
		if failed {
			pause(k.ctx, failures)
			failures++
		}
	}
}

func (k *Kubelet) refresh(w *worker, old *corev1.Pod) error {
	pod, err := k.dispatcher.client.CoreV1().Pods(old.Namespace).Get(k.ctx, old.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && pod.UID != old.UID {
		k.mu.Lock()
		defer k.mu.Unlock()
		w.gone = true
		delete(k.workers, old.UID)
		k.wakeDeferred()
		return nil
	}
	return k.record(w, pod, err)
}

// record notes the answer to a request, so that its event is known to be no news.
func (k *Kubelet) record(w *worker, pod *corev1.Pod, err error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil && newer(pod, w.pod) {
		w.pod = pod
		k.wakeDeferred()
	}
	return err
}

// stopAlarm needs the Kubelet's mutex.
func (w *worker) stopAlarm() {
	if w.alarm != nil {
		w.alarm.Stop()
	}
}
