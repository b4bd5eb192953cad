package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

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
}

func (s *place) Config() *rest.Config                        { return s.cluster.api.Config }
func (s *place) PutNode(context.Context, backend.Node) error { return errNodesFixed }
func (s *place) RemoveNode(context.Context, string) error    { return errNodesFixed }
func (s *place) Kubelet() backend.Kubelet                    { return nil }
func (s *place) Alive() context.Context                      { return s.cluster.alive }

func (s *place) Nodes() map[string]backend.Node {
	nodes := make(map[string]backend.Node, len(s.layout))
	for i, machine := range s.layout {
		nodes[nodeName(s.cluster.name, i)] = machine
	}
	return nodes
}

func (s *place) SaveLogs(ctx context.Context, dir string) error {
	done := make(chan error, 1)
	go func() { done <- s.pool.factory.engine.provider().CollectLogs(s.cluster.name, dir) }()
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
		return fmt.Errorf("save the logs of kind cluster %s: %w", s.cluster.name, err)
	}
	return nil
}

func (s *place) Keep(context.Context) (backend.Kept, error) {
	if err := s.pool.keep(s.cluster); err != nil {
		return backend.Kept{}, fmt.Errorf("keep kind cluster %s: %w", s.cluster.name, err)
	}
	s.ended.Do(func() {})
	return backend.Kept{Kubeconfig: s.cluster.kubeconfig(), Remove: s.pool.factory.removeCommand(s.cluster.entry)}, nil
}

func (s *place) Close(ctx context.Context) (err error) {
	s.ended.Do(func() {
		// The namespace of a dead cluster goes with the cluster.
		if s.cluster.alive.Err() == nil {
			err = s.namespace.Remove(ctx)
		}
		err = errors.Join(err, s.pool.release(s.cluster, err != nil))
	})
	return err
}
