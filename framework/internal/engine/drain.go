package engine

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// retire cordons, drains and removes a node. It lets the workloads come to rest first,
// as they do in the minutes that a real machine takes to join.
func (n *Nodes) retire(ctx context.Context, hostname string) error {
	name, err := n.Name(hostname)
	if err != nil {
		return err
	}
	if _, err := n.settler.settle(ctx, lenient); err != nil {
		return err
	}
	if err := n.drain(ctx, hostname, name); err != nil {
		return err
	}
	return n.remove(ctx, hostname, name)
}

func (n *Nodes) cordon(ctx context.Context, name string, on bool) error {
	return n.calls.do(ctx, func(ctx context.Context) error {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
		return n.api.client.Patch(ctx, node, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, on)))
	})
}

func (n *Nodes) drain(ctx context.Context, hostname, name string) error {
	if err := n.cordon(ctx, name, true); err != nil {
		return err
	}
	evicted := map[types.UID]bool{}
	return n.waits.Await(ctx, Wait{
		What: fmt.Sprintf("Node %q", hostname),
		// An eviction that was refused is worth another try whenever a budget changes.
		Targets: n.everywhere(kinds.Pod, policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")),
		Check: func(state watch.State) (Explainer, error) {
			pods, budgets := slices.Concat(state[:len(state)/2]...), slices.Concat(state[len(state)/2:]...)
			if err := n.forgetReplaced(ctx, budgets); err != nil {
				return nil, err
			}
			return n.evict(ctx, name, pods, evicted)
		},
	})
}

// forgetReplaced takes a pod off a budget's list of disrupted pods once it has a successor of the same name.
// The disruption controller does so only if it sees the pod stop. Here that can be over before it
// looks, and it would then count the successor as unhealthy for two minutes.
func (n *Nodes) forgetReplaced(ctx context.Context, budgets []*unstructured.Unstructured) error {
	for _, budget := range budgets {
		disrupted, _, _ := unstructured.NestedMap(budget.Object, "status", "disruptedPods")
		for name := range disrupted {
			var pod corev1.Pod
			err := n.api.client.Get(ctx, client.ObjectKey{Namespace: budget.GetNamespace(), Name: name}, &pod)
			if err == nil && pod.DeletionTimestamp == nil {
				patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"status":{"disruptedPods":{%q:null}}}`, budget.GetResourceVersion(), name)
				err = n.api.client.Status().Patch(ctx, budget.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
			}
			if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) { // a newer budget brings another call
				return fmt.Errorf("update PodDisruptionBudget %q: %w", budget.GetName(), err)
			}
		}
	}
	return nil
}

// evict asks once for each pod on a node: the API server retries the eviction of a pod that has been replaced for ten seconds.
func (n *Nodes) evict(ctx context.Context, node string, pods []*unstructured.Unstructured, evicted map[types.UID]bool) (Explainer, error) {
	var left []string
	_, down := n.outages.now()[node]
	for _, pod := range pods {
		if on, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName"); on != node {
			continue
		}
		if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "DaemonSet" {
			continue
		}
		if down && pod.GetDeletionTimestamp() != nil {
			continue // no kubelet will say that it has stopped
		}
		var err error
		if pod.GetDeletionTimestamp() == nil && !evicted[pod.GetUID()] {
			err = n.api.typed.CoreV1().RESTClient().Post().Namespace(pod.GetNamespace()).Resource("pods").Name(pod.GetName()).SubResource("eviction").
				MaxRetries(0). // client-go would sleep for ten seconds when the budget's status is a moment behind
				Body(&policyv1.Eviction{
					TypeMeta:      metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
					ObjectMeta:    metav1.ObjectMeta{Name: pod.GetName()},
					DeleteOptions: metav1.NewPreconditionDeleteOptions(string(pod.GetUID())),
				}).Do(ctx).Error()
			evicted[pod.GetUID()] = err == nil
		}
		switch cause, refused := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); {
		case refused:
			left = append(left, fmt.Sprintf("Pod %q cannot be evicted: %s", pod.GetName(), cause.Message))
		case err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err):
			left = append(left, fmt.Sprintf("Pod %q has not stopped", pod.GetName()))
		default:
			return nil, fmt.Errorf("evict Pod %q: %w", pod.GetName(), err)
		}
	}
	if len(left) == 0 {
		return nil, nil
	}
	return func() report.Miss { return report.Miss{Summary: "cannot be drained", Details: left} }, nil
}
