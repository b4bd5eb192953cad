package simulated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/kubelet"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/teardown"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
)

const (
	// clientLabel names the process that a namespace on a warm plane belongs to. A kept namespace has none.
	clientLabel = "seatrial.test/client"

	sweepEvery    = 2 * time.Second
	removeTimeout = 2 * time.Minute
)

// cluster is a control plane with the simulation that runs in this process.
type cluster struct {
	plane   *controlplane.Instance
	warm    *controlplane.Client // nil unless other processes may use the plane too
	fleet   *kubelet.Fleet
	janitor *teardown.Janitor
	nodeIPs testnet.Counter

	closing  sync.WaitGroup // the places that are being closed
	sweeping sync.WaitGroup
	littered atomic.Bool // a trial may be left, for the next client of a warm plane to sweep

	mu       sync.Mutex
	open     map[*place]bool
	stopping bool
}

func launch(ctx context.Context, bin binaries.Set, opts backend.Options) (*cluster, error) {
	p, err := controlplane.Start(ctx, bin, opts.CRDs)
	if err != nil {
		return nil, err
	}
	c := &cluster{plane: p}
	if err := c.simulate(ctx); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return c, nil
}

func attach(ctx context.Context, bin binaries.Set, opts backend.Options, idle time.Duration) (*cluster, error) {
	registry, err := Registry(opts.Settings)
	if err != nil {
		return nil, err
	}
	client, err := registry.Attach(ctx, bin, opts.CRDs, cmp.Or(idle, warmIdle), opts.Progress)
	if err != nil {
		return nil, err
	}
	if client.DialsNodes() {
		fmt.Fprintf(opts.Progress, "seatrial: the warm control plane %s is from a release that let it dial the addresses of Nodes, so it is no longer used; `seatrial down %[1]s` stops it\n", client.Name())
		client.Forget(client.ID)
		if err := errors.Join(client.Retire(), client.Stop()); err != nil {
			return nil, err
		}
		return attach(ctx, bin, opts, idle)
	}
	c := &cluster{plane: client.Instance, warm: client}
	if err := c.simulate(ctx); err != nil {
		return nil, errors.Join(err, client.Stop())
	}
	// What a killed run left may be in the way, as its cluster-scoped objects have the same names.
	c.sweep(ctx)
	c.sweeping.Go(func() {
		for {
			select {
			case <-c.plane.Alive().Done():
				return
			case <-time.After(sweepEvery):
				c.sweep(c.plane.Alive())
			}
		}
	})
	return c, nil
}

func (c *cluster) simulate(ctx context.Context) error {
	ctx, cancel := c.plane.Bound(ctx)
	defer cancel()
	c.janitor = teardown.New(c.plane.Client(), c.plane.EtcdSocket())
	c.open = map[*place]bool{}
	var group errgroup.Group
	if !c.plane.Bare() {
		group.Go(func() error { return volumes.InstallClasses(ctx, c.plane.Client()) })
	}
	group.Go(func() (err error) {
		c.fleet, err = kubelet.Start(ctx, c.plane.Client())
		return err
	})
	err := c.plane.Explain(group.Wait())
	if err != nil && c.fleet != nil {
		c.fleet.Stop()
	}
	return err
}

// sweep removes the trials of the warm plane's clients that have gone. What fails is left for the next sweep.
func (c *cluster) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	for _, id := range c.warm.Departed() {
		left, err := c.plane.Client().CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: clientLabel + "=" + id})
		if err != nil {
			return
		}
		for _, namespace := range left.Items {
			err = errors.Join(err, c.janitor.Remove(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace.Name}}))
		}
		if err == nil {
			c.warm.Forget(id)
		}
	}
}

func (c *cluster) remove(ctx context.Context, namespace *corev1.Namespace) error {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	ctx, unbind := c.plane.Bound(ctx)
	defer unbind()
	err := c.plane.Explain(c.janitor.Remove(ctx, namespace))
	if c.plane.Alive().Err() != nil {
		return nil // the trial has gone with the plane, whose death is told by Alive
	}
	return err
}

// track reports false once the cluster is stopping.
func (c *cluster) track(s *place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopping {
		c.open[s] = true
	}
	return !c.stopping
}

// untrack reports whether the place was still open. If so, the caller marks closing as done when it has finished.
func (c *cluster) untrack(s *place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.open[s] {
		return false
	}
	delete(c.open, s)
	c.closing.Add(1)
	return true
}

func (c *cluster) stop(ctx context.Context) error {
	c.mu.Lock()
	c.stopping = true
	unclosed := slices.Collect(maps.Keys(c.open))
	c.mu.Unlock()
	var errs []error
	for _, s := range unclosed {
		errs = append(errs, s.Close(ctx))
	}
	c.closing.Wait()
	c.fleet.Stop()
	defer c.janitor.Close()
	if c.warm == nil {
		return errors.Join(append(errs, c.plane.Stop())...)
	}
	if !c.littered.Load() {
		c.warm.Forget(c.warm.ID)
	}
	defer c.sweeping.Wait()
	return errors.Join(append(errs, c.warm.Stop())...)
}
