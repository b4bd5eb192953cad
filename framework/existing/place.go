package existing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote"
)

type place struct {
	started   *started
	name      string
	namespace *remote.Namespace
	nodes     map[string]backend.Node
}

func (p *place) Config() *rest.Config                        { return p.started.cluster.Config }
func (p *place) Nodes() map[string]backend.Node              { return maps.Clone(p.nodes) }
func (p *place) PutNode(context.Context, backend.Node) error { return errNodesFixed }
func (p *place) RemoveNode(context.Context, string) error    { return errNodesFixed }
func (p *place) Kubelet() backend.Kubelet                    { return nil }
func (p *place) Alive() context.Context                      { return p.started.alive }
func (p *place) Close(ctx context.Context) error             { return p.namespace.Remove(ctx) }

func (p *place) SetNodeReady(context.Context, string, bool) error { return errNodesFixed }

func (p *place) Adopt(ctx context.Context, kind schema.GroupKind, obj metav1.Object) error {
	return p.namespace.Adopt(ctx, kind, obj)
}

// SaveLogs saves nothing: the logs of the control plane and the nodes hold other people's data.
func (p *place) SaveLogs(context.Context, string) error { return nil }

func (p *place) Keep(context.Context) (backend.Kept, error) {
	s := p.started
	return backend.Kept{
		Kubeconfig: s.kubeconfig,
		Context:    s.context,
		Remove:     shellescape.QuoteCommand([]string{"kubectl", "--kubeconfig", s.kubeconfig, "--context", s.context, "delete", "namespace", p.name}),
	}, nil
}

// nodes describes the cluster's own nodes, each with its name as its hostname.
func (s *started) nodes(ctx context.Context) (map[string]backend.Node, error) {
	list, err := s.cluster.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list nodes: %w", err)
	}
	nodes := make(map[string]backend.Node, len(list.Items))
	for _, node := range list.Items {
		machine := backend.Node{
			Hostname:    node.Name,
			Role:        role(node.Labels),
			Labels:      node.Labels,
			Taints:      node.Spec.Taints,
			Allocatable: node.Status.Allocatable,
			Version:     node.Status.NodeInfo.KubeletVersion,
		}
		addresses := node.Status.Addresses
		if i := slices.IndexFunc(addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }); i >= 0 {
			machine.Address = addresses[i].Address
		}
		nodes[node.Name] = machine
	}
	return nodes, nil
}

func role(labels map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if role, ok := strings.CutPrefix(key, remote.RoleLabelPrefix); ok {
			return role
		}
	}
	return ""
}
