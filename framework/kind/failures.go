package kind

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// SetNodeReady stops or starts a node's kubelet. Kubernetes takes about 50 seconds to notice that one has stopped.
func (p *place) SetNodeReady(ctx context.Context, hostname string, ready bool) error {
	name, err := p.switchKubelet(ctx, hostname, ready)
	if err != nil {
		return err
	}
	err = p.awaitNode(ctx, name, func(pods []corev1.Pod) (bool, error) {
		node, err := p.cluster.api.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		taints := slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key != corev1.TaintNodeUnreachable && (!ready || t.Key != corev1.TaintNodeNotReady)
		})
		if ready {
			return len(taints) == 0, nil
		}
		return len(taints) == 2 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workloads.Ready(&pod) }), nil
	})
	if err == nil && ready {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stopped.Delete(name)
	}
	return err
}

// RemoveNode waits for the controller manager to collect the Node's pods, which takes it up to a minute.
func (p *place) RemoveNode(ctx context.Context, hostname string) error {
	name, err := p.switchKubelet(ctx, hostname, false)
	if err != nil {
		return err
	}
	if err := p.cluster.api.Client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return fmt.Errorf("remove node %s: %w", hostname, err)
	}
	p.mu.Lock()
	p.removed.Insert(name)
	p.mu.Unlock()
	return p.awaitNode(ctx, name, func(pods []corev1.Pod) (bool, error) {
		return !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.DeletionGracePeriodSeconds == nil || *pod.DeletionGracePeriodSeconds > 0
		}), nil
	})
}

// switchKubelet returns the name of the machine's Node. The containers on it go on running.
func (p *place) switchKubelet(ctx context.Context, hostname string, on bool) (string, error) {
	for name, machine := range p.Nodes() {
		if machine.Hostname != hostname {
			continue
		}
		verb := "start"
		if !on {
			verb = "stop"
			p.mu.Lock()
			p.stopped.Insert(name)
			p.mu.Unlock()
		}
		_, err := p.pool.factory.engine.run(ctx, "exec", name, "systemctl", verb, "kubelet")
		return name, err
	}
	return "", fmt.Errorf("the trial has no node %q", hostname)
}

// awaitNode asks done about the pods of a Node until it is content.
func (p *place) awaitNode(ctx context.Context, name string, done func([]corev1.Pod) (bool, error)) error {
	err := wait.PollUntilContextCancel(ctx, readyInterval, true, func(ctx context.Context) (bool, error) {
		pods, err := p.cluster.api.Client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
		if err != nil {
			return false, err
		}
		return done(pods.Items)
	})
	if err != nil {
		return fmt.Errorf("wait for Kubernetes to notice the change of node %s: %w", name, err)
	}
	return nil
}
