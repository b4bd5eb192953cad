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
		node.Status.Conditions = append(slices.DeleteFunc(node.Status.Conditions, isReadiness), readiness(ready))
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

func isReadiness(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }

// conditionOfTaint has the taints that the node controller takes off unless the Node has that condition.
var conditionOfTaint = map[string]corev1.NodeConditionType{
	corev1.TaintNodeMemoryPressure: corev1.NodeMemoryPressure, corev1.TaintNodeDiskPressure: corev1.NodeDiskPressure,
	corev1.TaintNodePIDPressure: corev1.NodePIDPressure, corev1.TaintNodeNetworkUnavailable: corev1.NodeNetworkUnavailable,
}

// conditionsOf keeps a Node as ready as it is, and gives it the conditions that bear a machine's taints out.
func conditionsOf(object *corev1.Node, taints []corev1.Taint) []corev1.NodeCondition {
	conditions := []corev1.NodeCondition{readiness(true)}
	if i := slices.IndexFunc(object.Status.Conditions, isReadiness); i >= 0 {
		conditions[0] = object.Status.Conditions[i]
	}
	for _, taint := range taints {
		if kind, ok := conditionOfTaint[taint.Key]; ok && taint.Effect == corev1.TaintEffectNoSchedule {
			conditions = append(conditions, corev1.NodeCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()})
		}
	}
	return conditions
}

func cordons(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnschedulable }

func readiness(ready bool) corev1.NodeCondition {
	now := metav1.Now()
	c := corev1.NodeCondition{Type: corev1.NodeReady, LastHeartbeatTime: now, LastTransitionTime: now}
	if c.Status, c.Reason, c.Message = corev1.ConditionTrue, "KubeletReady", "the simulated kubelet is ready"; !ready {
		c.Status, c.Reason, c.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
	}
	return c
}
