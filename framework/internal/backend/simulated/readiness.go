package simulated

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetNodeReady does what the node controller would once a Node's heartbeats had stopped or come back.
func (p *place) SetNodeReady(ctx context.Context, hostname string, ready bool) error {
	node, err := p.changeNode(ctx, nodeName(p.namespace.Name, hostname), func(node *corev1.Node) {
		node.Status.Conditions = conditionsOf(ready)
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable })
		if !ready {
			node.Spec.Taints = append(node.Spec.Taints,
				corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
				corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute, TimeAdded: new(metav1.Now())})
		}
	})
	if err != nil {
		return fmt.Errorf("node %s: %w", hostname, p.cluster.controlPlane.Explain(err))
	}
	p.kubelet.AddNode(node)
	return p.kubelet.Sync(ctx)
}

func conditionsOf(ready bool) []corev1.NodeCondition {
	now := metav1.Now()
	c := corev1.NodeCondition{Type: corev1.NodeReady, LastHeartbeatTime: now, LastTransitionTime: now}
	if c.Status, c.Reason, c.Message = corev1.ConditionTrue, "KubeletReady", "the simulated kubelet is ready"; !ready {
		c.Status, c.Reason, c.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
	}
	return []corev1.NodeCondition{c}
}
