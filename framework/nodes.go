package framework

import (
	"context"

	"github.com/seatrial/seatrial/framework/internal/engine"
)

// DisconnectNode cuts a machine off from the control plane. Its Node is no longer ready, and has the taints of one that is
// unreachable. Its pods are unready, and Kubernetes evicts each when its toleration runs out, by default after five minutes.
//
// Like the other calls on a machine, it lets the trial settle first. On kind the trial must need [NodeFailures].
func (t *Trial) DisconnectNode(hostname string) {
	t.helper()()
	t.must(t.onNode(context.Background(), (*engine.Nodes).Disconnect, hostname))
}

// FailNode is [Trial.DisconnectNode] with the tolerations run out. The evicted pods stay
// terminating, since no kubelet confirms that they have stopped, until the Node recovers or is removed.
func (t *Trial) FailNode(hostname string) {
	t.helper()()
	t.must(t.onNode(context.Background(), (*engine.Nodes).Fail, hostname))
}

// DrainNode cordons a machine and evicts its pods, except those of DaemonSets. It heeds disruption budgets, and returns when the pods are gone.
func (t *Trial) DrainNode(hostname string) {
	t.helper()()
	t.must(t.TryDrainNode(context.Background(), hostname))
}

// TryDrainNode is [Trial.DrainNode] that returns its error.
func (t *Trial) TryDrainNode(ctx context.Context, hostname string) error {
	t.helper()()
	return t.try(t.onNode(ctx, (*engine.Nodes).Drain, hostname))
}

// RecoverNode undoes DisconnectNode, FailNode and DrainNode.
func (t *Trial) RecoverNode(hostname string) {
	t.helper()()
	t.must(t.onNode(context.Background(), (*engine.Nodes).Recover, hostname))
}

// RemoveNode deletes a machine's Node without draining it, and returns when Kubernetes has deleted its pods.
// If a config still has the machine, the next update brings it back.
func (t *Trial) RemoveNode(hostname string) {
	t.helper()()
	t.must(t.onNode(context.Background(), (*engine.Nodes).Remove, hostname))
}

func (t *Trial) onNode(ctx context.Context, do func(*engine.Nodes, context.Context, string) error, hostname string) error {
	return t.act(ctx, func(ctx context.Context, t *Trial) error { return do(t.engine.Nodes, ctx, hostname) })
}
