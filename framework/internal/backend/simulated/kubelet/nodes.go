package kubelet

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// AddNode makes the Kubelet answer for a Node, and tells it how the Node looks now.
// On a Node that is not ready, pods are unready and nothing starts or stops.
func (k *Kubelet) AddNode(node *corev1.Node) {
	k.dispatcher.mu.Lock()
	k.dispatcher.nodes[node.Name] = k
	k.dispatcher.mu.Unlock()
	k.mu.Lock()
	defer k.mu.Unlock()
	old := k.nodes[node.Name]
	if k.nodes[node.Name] = node; old == nil || down(old) == down(node) {
		return
	}
	for _, w := range k.workers {
		k.wake(w)
	}
}

// RemoveNode tells the Kubelet that a Node has been deleted. It collects any pod that is bound there later.
func (k *Kubelet) RemoveNode(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.nodes[name] = nil
}

func down(node *corev1.Node) bool {
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady {
			return c.Status != corev1.ConditionTrue
		}
	}
	return false
}

// Collect does to a pod whose Node is gone what the controller manager would do a minute later.
func (k *Kubelet) Collect(ctx context.Context, pod *corev1.Pod) error {
	pods := k.dispatcher.client.CoreV1().Pods(pod.Namespace)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil || live.UID != pod.UID || workloads.Finished(live) {
			return err
		}
		if jobOf(live) != nil {
			live.Status = unreachable(live)
		}
		live.Status.Phase = corev1.PodFailed
		c := setCondition(&live.Status, corev1.DisruptionTarget, true, "", "")
		c.Reason, c.Message = "DeletionByPodGC", "PodGC: node no longer exists"
		_, err = pods.UpdateStatus(ctx, live, metav1.UpdateOptions{})
		return err
	})
	if settled(err) != nil {
		return err
	}
	return k.remove(ctx, pod)
}

// remove deletes a pod with no grace period.
func (k *Kubelet) remove(ctx context.Context, pod *corev1.Pod) error {
	return settled(k.dispatcher.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	}))
}

func (k *Kubelet) knownNode(name string) (node *corev1.Node, removed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	node, known := k.nodes[name]
	return node, known && node == nil
}

// admittingNode returns nil for a Node that does not exist. Only a pod that has yet to be admitted can fail to fit.
func (k *Kubelet) admittingNode(pod *corev1.Pod, known *corev1.Node) (node *corev1.Node, fits bool, err error) {
	admits := func(node *corev1.Node) bool {
		match, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		return match || pod.Status.StartTime != nil
	}
	if known != nil && admits(known) {
		return known, true, nil
	}
	// The test may have changed the Node's labels itself.
	if node, err = k.dispatcher.client.CoreV1().Nodes().Get(k.ctx, pod.Spec.NodeName, metav1.GetOptions{}); err != nil {
		return nil, false, settled(err)
	}
	return node, admits(node), nil
}
