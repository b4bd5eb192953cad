package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	kinderrors "sigs.k8s.io/kind/pkg/errors"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote"
)

type place struct {
	pool      *pool
	cluster   *cluster
	layout    layout
	namespace *remote.Namespace
	ended     sync.Once

	mu sync.Mutex
	// These name the Nodes whose kubelet has been stopped, which spoils the cluster, and those of them that are deleted.
	stopped, removed sets.Set[string]
}

func (p *place) Config() *rest.Config                        { return p.cluster.api.Config }
func (p *place) PutNode(context.Context, backend.Node) error { return errNodesFixed }
func (p *place) Kubelet() backend.Kubelet                    { return nil }
func (p *place) Alive() context.Context                      { return p.cluster.alive }

func (p *place) Adopt(ctx context.Context, kind schema.GroupKind, obj metav1.Object) error {
	return p.namespace.Adopt(ctx, kind, obj)
}

func (p *place) Nodes() map[string]backend.Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	nodes := make(map[string]backend.Node, len(p.layout))
	for i, machine := range p.layout {
		if name := nodeName(p.cluster.name, i); !p.removed.Has(name) {
			nodes[name] = machine
		}
	}
	return nodes
}

func (p *place) SaveLogs(ctx context.Context, dir string) error {
	done := make(chan error, 1)
	go func() { done <- p.pool.factory.engine.provider().CollectLogs(p.cluster.name, dir) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	errs := kinderrors.Errors(err)
	if errs == nil {
		errs = []error{err}
	}
	// kind also lists each node's images, with a tool that custom node images may lack.
	errs = slices.DeleteFunc(errs, func(err error) bool {
		failed := kindexec.RunErrorForError(err)
		return failed != nil && slices.Contains(failed.Command, "crictl")
	})
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("save the logs of kind cluster %s: %w", p.cluster.name, err)
	}
	return nil
}

func (p *place) Keep(context.Context) (backend.Kept, error) {
	if err := p.pool.keep(p.cluster); err != nil {
		return backend.Kept{}, fmt.Errorf("keep kind cluster %s: %w", p.cluster.name, err)
	}
	p.ended.Do(func() {})
	return backend.Kept{Kubeconfig: p.cluster.kubeconfig(), Remove: p.pool.factory.removeCommand(p.cluster.entry)}, nil
}

func (p *place) Close(ctx context.Context) (err error) {
	p.ended.Do(func() {
		// The namespace of a dead cluster goes with the cluster.
		if p.cluster.alive.Err() == nil {
			err = p.namespace.Remove(ctx)
		}
		p.mu.Lock()
		spoiled := err != nil || len(p.stopped) > 0
		p.mu.Unlock()
		err = errors.Join(err, p.pool.release(p.cluster, spoiled))
	})
	return err
}
