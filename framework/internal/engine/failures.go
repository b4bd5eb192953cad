package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// outages knows which Nodes the test has cut off, and since when.
type outages struct {
	mu    sync.Mutex
	since map[string]time.Time
}

func (o *outages) now() map[string]time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.since)
}

func (o *outages) note(node string, down bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.since == nil {
		o.since = map[string]time.Time{}
	}
	if _, known := o.since[node]; !down {
		delete(o.since, node)
	} else if !known {
		o.since[node] = time.Now()
	}
}

var errSharedNodes = errors.New("on kind, trials share their nodes; give this one framework.Needs(framework.NodeFailures) to have its own")

// begin lets the trial settle before something happens to a machine, and returns the name of its Node.
func (n *Nodes) begin(ctx context.Context, hostname string) (name string, err error) {
	if err := n.Env.Need(backend.NodeFailures); err != nil {
		return "", err
	}
	if n.Env.Has(backend.Containers) && !n.Options.Exclusive {
		return "", errSharedNodes
	}
	if _, err := n.settler.settle(ctx, lenient); err != nil {
		return "", err
	}
	return n.Name(hostname)
}

// Disconnect cuts a machine off. Its pods are evicted when their tolerations run out.
func (n *Nodes) Disconnect(ctx context.Context, hostname string) error {
	name, err := n.begin(ctx, hostname)
	if err != nil {
		return err
	}
	return n.setReady(ctx, hostname, name, false)
}

func (n *Nodes) setReady(ctx context.Context, hostname, name string, ready bool) error {
	return n.calls.do(ctx, func(ctx context.Context) error {
		n.outages.note(name, !ready)
		return n.place.SetNodeReady(ctx, hostname, ready)
	})
}

// Fail disconnects a machine, lets the operator see that, and then does what Kubernetes does once the tolerations have run out.
func (n *Nodes) Fail(ctx context.Context, hostname string) error {
	if err := n.Disconnect(ctx, hostname); err != nil {
		return err
	}
	name, err := n.begin(ctx, hostname)
	if err != nil {
		return err
	}
	return n.calls.do(ctx, func(ctx context.Context) error {
		pods, err := n.waits.objects.Read(ctx, n.everywhere(kinds.Pod)...)
		errs := []error{err}
		for _, pod := range allAs[corev1.Pod](pods) {
			if _, limited := workloads.Patience(pod); limited && pod.Spec.NodeName == name && pod.DeletionTimestamp == nil {
				errs = append(errs, n.expel(ctx, pod))
			}
		}
		return errors.Join(errs...)
	})
}

// expel deletes a pod as the taint manager does, whatever its disruption budget.
func (n *Nodes) expel(ctx context.Context, pod *corev1.Pod) error {
	pods := n.api.typed.CoreV1().Pods(pod.Namespace)
	patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":%q,"status":"True","reason":%q,"message":%q,"lastTransitionTime":%q}]}}`,
		corev1.DisruptionTarget, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint", time.Now().UTC().Format(time.RFC3339))
	_, err := pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	if err == nil {
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("evict Pod %q: %w", pod.Name, err)
	}
	return nil
}

// Drain cordons a machine and evicts its pods.
func (n *Nodes) Drain(ctx context.Context, hostname string) error {
	name, err := n.begin(ctx, hostname)
	if err != nil {
		return err
	}
	return n.drain(ctx, hostname, name)
}

// Recover undoes Disconnect, Fail and Drain.
func (n *Nodes) Recover(ctx context.Context, hostname string) error {
	name, err := n.begin(ctx, hostname)
	if err == nil {
		err = n.cordon(ctx, name, false)
	}
	if _, down := n.outages.now()[name]; err != nil || !down {
		return err
	}
	return n.setReady(ctx, hostname, name, true)
}

// Remove deletes a machine's Node without draining it.
func (n *Nodes) Remove(ctx context.Context, hostname string) error {
	name, err := n.begin(ctx, hostname)
	if err != nil {
		return err
	}
	return n.remove(ctx, hostname, name)
}

func (n *Nodes) remove(ctx context.Context, hostname, name string) error {
	return n.calls.do(ctx, func(ctx context.Context) error {
		defer n.outages.note(name, false)
		return n.place.RemoveNode(ctx, hostname)
	})
}
