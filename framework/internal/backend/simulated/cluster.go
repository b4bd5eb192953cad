package simulated

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/kubelet"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/teardown"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

const (
	// clientLabel names the process that a namespace on a warm control plane belongs to. A kept namespace has none.
	clientLabel = "seatrial.test/client"

	tidyEvery     = 2 * time.Second
	removeTimeout = 2 * time.Minute
)

// cluster is a control plane with the simulation that runs in this process.
type cluster struct {
	controlPlane *controlplane.Instance
	warm         *controlplane.Client // nil unless other processes may use the control plane too
	stored       *replica.Replica
	dispatcher   *kubelet.Dispatcher
	janitor      *teardown.Janitor
	ahead        ahead
	nodeIPs      testnet.Counter
	stopExec     func() // nil unless this process answers the API server's execs

	closing  sync.WaitGroup // the places that are being closed
	tidying  sync.WaitGroup // the goroutine that calls removeAbandoned
	littered atomic.Bool    // a trial may be left, for the next client of a warm control plane to remove

	mu       sync.Mutex
	open     map[*place]bool
	stopping bool
}

func launch(ctx context.Context, bin binaries.Set, opts backend.Options) (*cluster, error) {
	controlPlane, err := controlplane.Start(ctx, bin, opts.CRDs)
	if err != nil {
		return nil, err
	}
	c := &cluster{controlPlane: controlPlane}
	if err := c.simulate(ctx); err != nil {
		return nil, errors.Join(err, controlPlane.Stop())
	}
	if c.stopExec, err = controlPlane.ServeKubelets(c.dispatcher.API(controlplane.NeverDials)); err != nil {
		return nil, errors.Join(err, c.stop(ctx))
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
	c := &cluster{controlPlane: client.Instance, warm: client}
	if err := c.simulate(ctx); err != nil {
		return nil, errors.Join(err, client.Stop())
	}
	// What a killed run left may be in the way, as its cluster-scoped objects have the same names.
	c.removeAbandoned(ctx)
	c.tidying.Go(func() {
		_ = wait.PollUntilContextCancel(c.controlPlane.Alive(), tidyEvery, false, func(ctx context.Context) (bool, error) {
			c.removeAbandoned(ctx)
			return false, nil
		})
	})
	return c, nil
}

func (c *cluster) simulate(ctx context.Context) error {
	ctx, cancel := c.controlPlane.Bound(ctx)
	defer cancel()
	if !c.controlPlane.Bare() {
		if err := volumes.InstallClasses(ctx, c.controlPlane.Client()); err != nil {
			return c.controlPlane.Explain(err)
		}
	}
	stored, err := replica.Start(ctx, c.controlPlane.EtcdSocket())
	if err != nil {
		return c.controlPlane.Explain(err)
	}
	context.AfterFunc(c.controlPlane.Alive(), stored.Stop)
	c.stored, c.open, c.ahead.made = stored, map[*place]bool{}, map[string]*corev1.Namespace{}
	c.janitor, c.dispatcher = teardown.New(c.controlPlane.Client(), stored), kubelet.Start(c.controlPlane.Client(), stored)
	return nil
}

// removeAbandoned removes the trials of the warm control plane's clients that have gone. What fails is left for the next call.
func (c *cluster) removeAbandoned(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	for _, id := range c.warm.Departed() {
		left, err := c.controlPlane.Client().CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: clientLabel + "=" + id})
		if err != nil {
			return
		}
		for _, namespace := range left.Items {
			err = errors.Join(err, c.removeLeft(ctx, &namespace))
		}
		if err == nil {
			c.warm.Forget(id)
		}
	}
}

// removeLeft removes a trial of another process, with the namespaces that it has made since it began.
func (c *cluster) removeLeft(ctx context.Context, first *corev1.Namespace) error {
	labelled, err := c.controlPlane.Client().CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: trialname.Label + "=" + first.Name})
	if err != nil {
		return err
	}
	var adopted []metav1.Object
	for _, namespace := range labelled.Items {
		if namespace.ResourceVersion = ""; namespace.Name != first.Name && !namespace.CreationTimestamp.Before(&first.CreationTimestamp) {
			adopted = append(adopted, &namespace)
		}
	}
	first.ResourceVersion = ""
	return c.janitor.Remove(ctx, first, adopted...)
}

func (c *cluster) remove(ctx context.Context, first metav1.Object, adopted []metav1.Object) error {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	ctx, unbind := c.controlPlane.Bound(ctx)
	defer unbind()
	err := c.controlPlane.Explain(c.janitor.Remove(ctx, first, adopted...))
	if c.controlPlane.Alive().Err() != nil {
		return nil // the trial has gone with the control plane, whose death is told by Alive
	}
	return err
}

// track reports false once the cluster is stopping.
func (c *cluster) track(p *place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopping {
		c.open[p] = true
	}
	return !c.stopping
}

// untrack reports whether the place was still open. If so, the caller marks closing as done when it has finished.
func (c *cluster) untrack(p *place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.open[p] {
		return false
	}
	delete(c.open, p)
	c.closing.Add(1)
	return true
}

func (c *cluster) stop(ctx context.Context) error {
	c.mu.Lock()
	c.stopping = true
	unclosed := slices.Collect(maps.Keys(c.open))
	c.mu.Unlock()
	var errs []error
	for _, p := range unclosed {
		errs = append(errs, p.Close(ctx))
	}
	c.closing.Wait()
	errs = append(errs, c.discard(ctx, c.ahead.names()...))
	c.dispatcher.Stop()
	if c.stopExec != nil {
		c.stopExec()
	}
	defer c.stored.Stop()
	if c.warm == nil {
		return errors.Join(append(errs, c.controlPlane.Stop())...)
	}
	if !c.littered.Load() {
		c.warm.Forget(c.warm.ID)
	}
	defer c.tidying.Wait()
	return errors.Join(append(errs, c.warm.Stop())...)
}
