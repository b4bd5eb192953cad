package kubelet

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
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

	// Owned by the working goroutine. It is kept so that a write that conflicts does not run the hooks again.
	hooked *hookResult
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
		k.wake(w)
	}
}

// wakePending wakes the pods of a namespace that have a container to start.
func (k *Kubelet) wakePending(namespace string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, w := range k.workers {
		if w.pod.Namespace == namespace && !finished(w.pod) && !upToDate(w.pod) {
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
		if !gone {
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
	}
	return err
}

// reconcile takes one pod a step on. It may change the pod that it is given.
func (k *Kubelet) reconcile(w *worker, pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return k.terminate(w, pod)
	}
	if finished(pod) {
		return nil
	}
	node, fits, err := k.nodeOf(pod)
	if node == nil {
		return err
	}
	if !fits {
		return k.write(w, pod, rejected(pod))
	}

	order, hooks := k.orders(pod.Name)
	var why *obstacle
	switch {
	case order == fail:
		why = &obstacle{reason: reasonCrashLoop, message: "the test has failed this pod"}
	case order == hold && !upToDate(pod):
		why = &obstacle{reason: reasonHeld, message: "the test holds this pod"}
	}
	if !upToDate(pod) {
		// Volumes are bound whatever the orders, as they are before a real kubelet sees the pod.
		missing, err := k.mountClaims(pod, node)
		if err != nil {
			return err
		}
		if why == nil {
			why = missing
		}
		if why == nil {
			if why, err = checkReferences(pod, k.fetch); err != nil {
				return err
			}
		}
		if why == nil {
			if pod, why, err = k.runHooks(w, pod, hooks); err != nil {
				return err
			}
		}
	}
	if err := k.write(w, pod, k.status(pod, node, why)); err != nil {
		return err
	}
	w.hooked = nil
	return nil
}

// nodeOf returns nil for a Node that does not exist, and removes the pod if it once did.
// Only a pod that has yet to be admitted can fail to fit.
func (k *Kubelet) nodeOf(pod *corev1.Pod) (node *corev1.Node, fits bool, err error) {
	admits := func(node *corev1.Node) bool {
		match, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		return match || pod.Status.StartTime != nil
	}
	k.mu.Lock()
	node, known := k.nodes[pod.Spec.NodeName]
	k.mu.Unlock()
	if known && node == nil {
		return nil, false, k.Remove(k.ctx, pod)
	}
	if node != nil && admits(node) {
		return node, true, nil
	}
	// The test may have changed the Node's labels itself.
	if node, err = k.dispatcher.client.CoreV1().Nodes().Get(k.ctx, pod.Spec.NodeName, metav1.GetOptions{}); err != nil {
		return nil, false, settled(err)
	}
	return node, admits(node), nil
}

func (k *Kubelet) terminate(w *worker, pod *corev1.Pod) error {
	// A pod that a finalizer keeps is seen to have stopped. The Job controller waits for that.
	if len(pod.Finalizers) > 0 && !finished(pod) {
		if err := k.write(w, pod, stopped(pod)); err != nil {
			return err
		}
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	return k.Remove(k.ctx, pod)
}

func (k *Kubelet) write(w *worker, pod *corev1.Pod, status corev1.PodStatus) error {
	if equality.Semantic.DeepEqual(pod.Status, status) {
		return nil
	}
	pod.Status = status
	written, err := k.dispatcher.client.CoreV1().Pods(pod.Namespace).UpdateStatus(k.ctx, pod, metav1.UpdateOptions{})
	return k.record(w, written, err)
}
