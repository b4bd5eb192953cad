package kind

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

var (
	errStopped    = errors.New("the kind backend has stopped")
	errNodesFixed = &backend.UnsupportedError{Reason: "kind cannot add or replace nodes once a cluster is made"}

	lacks = map[backend.Feature]string{
		backend.WholeCluster: "only the envtest backend makes a new cluster for each trial",
		backend.PodControl:   "kind runs real kubelets, which cannot be told to hold or fail a pod",
		backend.NodeChanges:  errNodesFixed.Reason,
		backend.Webhooks:     "kind's API server runs in a container, and cannot reach a webhook in the test process",
	}
)

// pool hands out clusters to trials. It never makes a trial wait for another to end, as both may belong to one test.
type pool struct {
	factory *factory
	maxIdle int

	// creating lets one cluster be made at a time. Those who wait their turn often find one by then.
	creating chan struct{}
	running  context.Context
	stop     context.CancelCauseFunc

	mu       sync.Mutex
	clusters []*cluster    // the one that fell idle last is at the end
	failed   map[int]error // by size: a creation that failed is not tried again for every trial
}

func newPool(f *factory, maxIdle int) *pool {
	p := &pool{factory: f, maxIdle: maxIdle, creating: make(chan struct{}, 1), failed: map[int]error{}}
	p.running, p.stop = context.WithCancelCause(context.Background())
	return p
}

func (*pool) Lacks(feature backend.Feature) string { return lacks[feature] }

func (p *pool) Open(ctx context.Context, req backend.Request) (backend.Place, error) {
	l := newLayout(req.Nodes)
	c, t, err := p.acquire(ctx, l, req.Exclusive)
	if err != nil {
		return nil, err
	}
	s := &place{pool: p, cluster: c, layout: l, stopped: sets.New[string](), removed: sets.New[string]()}
	if err = c.arrange(ctx, t, l); err == nil {
		s.namespace, err = c.api.CreateNamespace(ctx, req.Namespace)
	}
	if err != nil {
		// Not found is a Node that an earlier trial deleted.
		return nil, errors.Join(err, p.release(c, apierrors.IsNotFound(err)))
	}
	return s, nil
}

func (p *pool) acquire(ctx context.Context, l layout, exclusive bool) (*cluster, *tenancy, error) {
	if c, t, err := p.claim(l, exclusive); c != nil || err != nil {
		return c, t, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.running, func() { cancel(errStopped) })()
	select {
	case p.creating <- struct{}{}:
		defer func() { <-p.creating }()
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
	if c, t, err := p.claim(l, exclusive); c != nil || err != nil {
		return c, t, err
	}

	c, err := p.factory.obtain(ctx, len(l))
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		if ctx.Err() == nil {
			p.failed[len(l)] = err
		}
		return nil, nil, err
	}
	c.tenancy = &tenancy{key: l.key(), exclusive: exclusive, trials: 1}
	p.clusters = append(p.clusters, c)
	return c, c.tenancy, nil
}

// claim joins the trials that have the same layout, or else takes an idle cluster of the right size.
// It returns nothing at all when a new cluster is needed.
func (p *pool) claim(l layout, exclusive bool) (*cluster, *tenancy, error) {
	key := l.key()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running.Err() != nil {
		return nil, nil, errStopped
	}
	i := slices.IndexFunc(p.clusters, func(c *cluster) bool {
		return c.healthy() && !exclusive && c.tenancy != nil && !c.tenancy.exclusive && c.tenancy.key == key
	})
	if i < 0 {
		i = slices.IndexFunc(p.clusters, func(c *cluster) bool { return c.healthy() && c.tenancy == nil && c.Nodes == len(l) })
	}
	if i < 0 {
		return nil, nil, p.failed[len(l)]
	}
	c := p.clusters[i]
	if c.tenancy == nil {
		c.tenancy = &tenancy{key: key, exclusive: exclusive}
	}
	c.tenancy.trials++
	return c, c.tenancy, nil
}

// release ends a trial's claim, and destroys the idle clusters that are broken or too many.
func (p *pool) release(c *cluster, spoiled bool) error {
	var errs []error
	for _, surplus := range p.vacate(c, spoiled) {
		errs = append(errs, p.factory.retire(surplus, inUse))
	}
	return errors.Join(errs...)
}

func (p *pool) vacate(c *cluster, spoiled bool) (surplus []*cluster) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.spoiled = c.spoiled || spoiled
	i := slices.Index(p.clusters, c)
	if c.tenancy.trials--; c.tenancy.trials > 0 || i < 0 {
		return nil
	}
	c.tenancy = nil
	p.clusters = append(slices.Delete(p.clusters, i, i+1), c)

	room := p.maxIdle
	for _, other := range slices.Backward(p.clusters) {
		switch {
		case other.tenancy != nil:
		case other.healthy() && room > 0:
			room--
		default:
			surplus = append(surplus, other)
		}
	}
	p.clusters = slices.DeleteFunc(p.clusters, func(c *cluster) bool { return slices.Contains(surplus, c) })
	return surplus
}

// keep marks a cluster to outlive the process. The trial's claim is never released, so the layout stays.
func (p *pool) keep(c *cluster) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.clusters, c) {
		return errStopped
	}
	return c.mark(kept)
}

func (p *pool) Stop(ctx context.Context) error {
	p.stop(errStopped)
	// A creation under way has just been cancelled, and cleans up after itself.
	select {
	case p.creating <- struct{}{}:
		defer func() { <-p.creating }()
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, c := range p.clusters {
		how := c.State
		if c.tenancy == nil && c.healthy() {
			how = parked
		}
		errs = append(errs, p.factory.retire(c, how))
	}
	p.clusters = nil
	return errors.Join(errs...)
}
