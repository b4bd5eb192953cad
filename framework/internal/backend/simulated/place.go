package simulated

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/daemonsets"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/kubelet"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

const requestGrace = 10 * time.Second

// place implements [backend.Place].
type place struct {
	started    *started
	cluster    *cluster
	exclusive  bool
	namespace  *corev1.Namespace // as it was created
	kubelet    *kubelet.Kubelet
	daemonSets *daemonsets.Controllers
	following  sync.WaitGroup // the goroutine that follows the CRDs of a whole cluster

	mu      sync.Mutex
	nodes   map[string]backend.Node
	adopted []metav1.Object // the other namespaces, as they were created
}

func (p *place) open(ctx context.Context, req backend.Request) error {
	c := p.cluster
	// A request under way gets time to finish, or its object could appear after the undo and be left behind.
	whole, cancel := context.WithCancel(c.controlPlane.Alive())
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(requestGrace, cancel) })()
	err := context.Cause(ctx)
	if err == nil {
		p.namespace, err = c.namespaceFor(whole, req.Namespace)
	}
	if err != nil {
		if p.exclusive {
			p.started.giveBack(c)
		}
		return c.controlPlane.Explain(err)
	}
	p.daemonSets = daemonsets.New(p.started.bin.Path(binaries.ControllerManager), p.Config(), req.Namespace, req.Fatal)
	p.kubelet = c.dispatcher.Add(kubelet.Trial{
		Namespace: req.Namespace, Alone: p.exclusive,
		OnDaemonSet: func(namespace string) {
			if p.started.opts.Whole {
				namespace = metav1.NamespaceAll
			}
			p.daemonSets.Serve(daemonsets.Scope{Namespace: namespace})
		},
	})
	if p.started.bare != "" {
		// A test on a bare control plane writes the status of pods itself. No hook can delay this.
		_ = p.stopSimulation(whole)
	}
	if !c.track(p) {
		c.littered.Store(true)
		return errStopped
	}

	layout := req.Nodes
	if len(layout) == 0 {
		layout = defaultNodes
	}
	// The Nodes come second, which gives admission the time to learn of the namespace: else the first write waits 50 ms.
	var group errgroup.Group
	group.SetLimit(16)
	for _, node := range layout {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return p.PutNode(whole, node)
		})
	}
	rootCA := replica.Location{Resource: replica.ConfigMaps, Namespace: req.Namespace, Name: kinds.RootCA}
	if err = group.Wait(); err == nil && p.started.bare == "" && c.stored.Get(rootCA) == nil {
		err = p.publishRootCA(whole, req.Namespace)
	}
	if err == nil && p.started.opts.Whole {
		err = p.openWhole(ctx, req.Fatal)
	}
	if err != nil {
		return errors.Join(err, p.Close(context.WithoutCancel(ctx)))
	}
	return nil
}

func (p *place) stopSimulation(ctx context.Context) error {
	p.daemonSets.Stop()
	return p.kubelet.Stop(ctx)
}

func (p *place) Config() *rest.Config { return p.cluster.controlPlane.Config() }

func (p *place) Replica() *replica.Replica { return p.cluster.stored }

func (p *place) Alive() context.Context { return p.cluster.controlPlane.Alive() }

func (p *place) SaveLogs(_ context.Context, dir string) error {
	return p.cluster.controlPlane.SaveLogs(dir)
}

func (p *place) Kubelet() backend.Kubelet {
	if p.started.bare != "" {
		return nil
	}
	return p.kubelet
}

func (p *place) Keep(ctx context.Context) (backend.Kept, error) {
	kept, err := p.keep(ctx)
	if err != nil {
		return backend.Kept{}, fmt.Errorf("keep trial %s: %w", p.namespace.Name, err)
	}
	if p.cluster.untrack(p) {
		p.cluster.closing.Done()
	}
	// The trial is over, so its hooks must not run again, and what a person sees should stay as the test saw it.
	return kept, p.stopSimulation(ctx)
}

func (p *place) keep(ctx context.Context) (backend.Kept, error) {
	c := p.cluster
	if err := context.Cause(c.controlPlane.Alive()); err != nil {
		return backend.Kept{}, err
	}
	registry, err := Registry(p.started.opts.Settings)
	if err != nil {
		return backend.Kept{}, err
	}
	c.mu.Lock()
	err = c.controlPlane.Keep(registry, keptIdle)
	c.mu.Unlock()
	if err == nil && c.warm != nil {
		disown := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, clientLabel)
		_, err = c.controlPlane.Client().CoreV1().Namespaces().Patch(ctx, p.namespace.Name, types.MergePatchType, disown, metav1.PatchOptions{})
	}
	if err != nil {
		return backend.Kept{}, err
	}
	kubeconfig, err := c.controlPlane.Kubeconfig(p.namespace.Name)
	remove := "seatrial down " + c.controlPlane.Name()
	if p.started.opts.Settings.Cache != "" {
		remove = "SEATRIAL_CACHE=" + shellescape.Quote(filepath.Dir(string(registry))) + " " + remove
	}
	return backend.Kept{Kubeconfig: kubeconfig, Remove: remove}, err
}

// Close does not leave the removal to the background: the next trial may want the same node port or cluster-scoped name.
func (p *place) Close(ctx context.Context) error {
	c := p.cluster
	if !c.untrack(p) {
		return nil
	}
	defer c.closing.Done()
	if p.started.opts.Whole {
		return p.closeWhole(ctx)
	}
	p.mu.Lock()
	adopted := slices.Clone(p.adopted)
	p.mu.Unlock()
	// A webhook of the suite's would be called for a namespace that is no trial's yet.
	if !p.exclusive && !p.started.opts.Private {
		var making sync.WaitGroup
		making.Go(c.makeAhead)
		defer making.Wait()
	}
	err := errors.Join(p.stopSimulation(ctx), c.remove(ctx, p.namespace, adopted))
	if err != nil {
		c.littered.Store(true)
	} else if p.exclusive {
		p.started.giveBack(c)
	}
	return err
}
