// Package simulated is the envtest backend: it puts trials on real control planes with simulated nodes.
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

// How long a plane that outlives its process may go unused.
const (
	warmIdle = time.Hour
	keptIdle = 8 * time.Hour
)

var errStopped = errors.New("the envtest backend has been stopped")

// Backend implements [backend.Backend].
type Backend struct {
	// WarmIdle is for a warm plane that Start has to bring up. Zero means an hour.
	WarmIdle time.Duration
	// Bare leaves out the controller manager and the scheduler, as when their binaries are missing.
	Bare bool
}

// Name returns "envtest".
func (Backend) Name() string { return "envtest" }

// Registry returns where the warm and kept planes are listed.
func Registry(s settings.Settings) (controlplane.Registry, error) {
	cache, err := binaries.CacheDir(s)
	return controlplane.Registry(filepath.Join(cache, "planes")), err
}

// Start runs a control plane, or attaches to the warm one.
func (b Backend) Start(ctx context.Context, opts backend.Options) (backend.Started, error) {
	bin, err := binaries.Find(ctx, opts.Settings, opts.Progress)
	if err != nil {
		return nil, err
	}
	p := &provider{opts: opts, bin: bin, bare: bin.Bare()}
	if b.Bare {
		p.bin.Missing = []string{binaries.ControllerManager, binaries.Scheduler}
		p.bare = "the suite asked for envtest.Bare(), which has no pods and no garbage collection; use envtest.Backend()"
	} else if p.bare != "" {
		fmt.Fprintln(opts.Progress, "seatrial:", p.bare)
	}
	if opts.Settings.Warm && !opts.Private && !b.Bare {
		p.shared, err = attach(ctx, bin, opts, b.WarmIdle)
	} else {
		p.shared, err = launch(ctx, p.bin, opts)
	}
	if err != nil {
		return nil, err
	}
	p.all = []*cluster{p.shared}
	return p, nil
}

// Up makes sure that the warm plane runs, and returns its name.
func (b Backend) Up(ctx context.Context, opts backend.Options) (string, error) {
	opts.Settings.Warm = true
	started, err := b.Start(ctx, opts)
	if err != nil {
		return "", err
	}
	return started.(*provider).shared.plane.Name(), started.Stop(ctx)
}

type provider struct {
	opts   backend.Options
	bin    binaries.Set
	bare   string // why there are no pods, or ""
	shared *cluster

	mu      sync.Mutex
	all     []*cluster
	spare   []*cluster // made for exclusive trials, and empty now
	stopped bool
}

func (p *provider) Lacks(feature backend.Feature) string {
	switch feature {
	case backend.Pods, backend.PodControl:
		return p.bare
	case backend.NodeLayout, backend.NodeChanges, backend.Webhooks, backend.OwnCluster:
		return ""
	case backend.Containers:
		return "the envtest backend simulates the kubelet, so no container runs; use the kind backend"
	}
	return fmt.Sprintf("the envtest backend does not offer %s", feature)
}

func (p *provider) Open(ctx context.Context, req backend.Request) (backend.Place, error) {
	if err := checkLayout(req.Nodes); err != nil {
		return nil, err
	}
	c, err := p.clusterFor(ctx, req)
	if err != nil {
		return nil, err
	}
	s := &place{provider: p, cluster: c, exclusive: req.Exclusive, nodes: map[string]backend.Node{}}
	if err := s.open(ctx, req); err != nil {
		return nil, fmt.Errorf("open trial %s: %w", req.Namespace, err)
	}
	return s, nil
}

func (p *provider) clusterFor(ctx context.Context, req backend.Request) (*cluster, error) {
	if c, err := p.reuse(req); c != nil || err != nil {
		return c, err
	}
	c, err := launch(ctx, p.bin, p.opts)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return nil, errors.Join(errStopped, c.stop(ctx))
	}
	p.all = append(p.all, c)
	return c, nil
}

// reuse returns nil when an exclusive trial needs one more plane.
func (p *provider) reuse(req backend.Request) (*cluster, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return nil, errStopped
	}
	if !req.Exclusive {
		return p.shared, nil
	}
	for len(p.spare) > 0 {
		c := p.spare[0]
		if p.spare = p.spare[1:]; c.plane.Alive().Err() == nil {
			return c, nil
		}
	}
	return nil, nil
}

func (p *provider) giveBack(c *cluster) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, c)
}

func (p *provider) Stop(ctx context.Context) error {
	p.mu.Lock()
	all := p.all
	p.all, p.spare, p.stopped = nil, nil, true
	p.mu.Unlock()
	errs := make([]error, len(all))
	var stopping sync.WaitGroup
	for i, c := range all {
		stopping.Go(func() { errs[i] = c.stop(ctx) })
	}
	stopping.Wait()
	return errors.Join(errs...)
}
