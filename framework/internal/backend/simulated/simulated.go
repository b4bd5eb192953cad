// Package simulated is the envtest backend. A trial gets a namespace and Nodes of its own on a real control plane.
// Its pods land only on those Nodes, and when it is closed nothing of it is left for the next trial to meet.
//
// Ordinary trials share one control plane, which package controlplane starts or attaches to. A trial that asks to be
// alone gets another, which is used again afterwards. The Nodes are only API objects: the packages kubelet and volumes
// do in this process what a kubelet and a storage provisioner would do. Package daemonsets keeps a trial's DaemonSets
// to its Nodes, and package teardown removes a trial.
// On a warm control plane, each process also removes the trials that killed processes have left.
package simulated

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/settings"
)

// How long a control plane that outlives its process may go unused.
const (
	warmIdle = time.Hour
	keptIdle = 8 * time.Hour
)

var errStopped = errors.New("the envtest backend has been stopped")

// Backend implements [backend.Backend].
type Backend struct {
	// WarmIdle is for a warm control plane that Start has to bring up. Zero means an hour.
	WarmIdle time.Duration
	// Bare leaves out the controller manager and the scheduler.
	Bare bool
}

// Name returns "envtest".
func (Backend) Name() string { return "envtest" }

// Registry returns where the warm and kept control planes are listed.
func Registry(s settings.Settings) (controlplane.Registry, error) {
	cache, err := binaries.CacheDir(s)
	return controlplane.Registry(filepath.Join(cache, "planes")), err
}

// Start runs a control plane, or attaches to the warm one.
func (b Backend) Start(ctx context.Context, opts backend.Options) (backend.Started, error) {
	s, programs := &started{opts: opts}, binaries.Full
	if b.Bare {
		programs, s.bare = binaries.Bare, "the suite asked for envtest.Bare(), which has no pods and no garbage collection; use envtest.Backend()"
	}
	var err error
	if s.bin, err = binaries.Find(ctx, opts.Settings, programs, opts.Progress); err != nil {
		return nil, err
	}
	if opts.Settings.Warm && !opts.Private && !b.Bare {
		s.shared, err = attach(ctx, s.bin, opts, b.WarmIdle)
	} else {
		s.shared, err = launch(ctx, s.bin, opts)
	}
	if err != nil {
		return nil, err
	}
	if s.all = []*cluster{s.shared}; opts.Whole {
		s.spare = []*cluster{s.shared} // nothing shares it, so the first trial need not start another
	}
	return s, nil
}

// Up makes sure that the warm control plane runs, and returns its name.
func (b Backend) Up(ctx context.Context, opts backend.Options) (string, error) {
	opts.Settings.Warm = true
	s, err := b.Start(ctx, opts)
	if err != nil {
		return "", err
	}
	return s.(*started).shared.controlPlane.Name(), s.Stop(ctx)
}

// started implements [backend.Started].
type started struct {
	opts   backend.Options
	bin    binaries.Set
	bare   string // why there are no pods, or ""
	shared *cluster

	mu      sync.Mutex
	all     []*cluster
	spare   []*cluster // made for exclusive trials, and empty now
	stopped bool
}

func (s *started) Lacks(feature backend.Feature) string {
	switch feature {
	case backend.Pods, backend.PodControl, backend.NodeFailures, backend.WholeCluster:
		return s.bare
	case backend.NodeLayout, backend.NodeChanges, backend.Webhooks, backend.OwnCluster:
		return ""
	case backend.Containers:
		return "the envtest backend simulates the kubelet, so no container runs; use the kind backend"
	}
	return fmt.Sprintf("the envtest backend does not offer %s", feature)
}

func (s *started) Open(ctx context.Context, req backend.Request) (backend.Place, error) {
	if err := checkLayout(req.Nodes); err != nil {
		return nil, err
	}
	req.Exclusive = req.Exclusive || req.Exec && s.shared.warm != nil // which no one process can answer for
	c, err := s.clusterFor(ctx, req)
	if err != nil {
		return nil, err
	}
	p := &place{started: s, cluster: c, exclusive: req.Exclusive, nodes: map[string]backend.Node{}}
	if err := p.open(ctx, req); err != nil {
		return nil, fmt.Errorf("open trial %s: %w", req.Namespace, err)
	}
	return p, nil
}

func (s *started) clusterFor(ctx context.Context, req backend.Request) (*cluster, error) {
	if c, err := s.reuse(req); c != nil || err != nil {
		return c, err
	}
	c, err := launch(ctx, s.bin, s.opts)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, errors.Join(errStopped, c.stop(ctx))
	}
	s.all = append(s.all, c)
	return c, nil
}

// reuse returns nil when an exclusive trial needs one more control plane.
func (s *started) reuse(req backend.Request) (*cluster, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, errStopped
	}
	if !req.Exclusive {
		return s.shared, nil
	}
	for len(s.spare) > 0 {
		c := s.spare[0]
		if s.spare = s.spare[1:]; c.controlPlane.Alive().Err() == nil {
			return c, nil
		}
	}
	return nil, nil
}

func (s *started) giveBack(c *cluster) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spare = append(s.spare, c)
}

func (s *started) Stop(ctx context.Context) error {
	s.mu.Lock()
	all := s.all
	s.all, s.spare, s.stopped = nil, nil, true
	s.mu.Unlock()
	errs := make([]error, len(all))
	var stopping sync.WaitGroup
	for i, c := range all {
		stopping.Go(func() { errs[i] = c.stop(ctx) })
	}
	stopping.Wait()
	return errors.Join(errs...)
}
