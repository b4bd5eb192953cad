package simulated

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/kubelet"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// nodeSelectorAnnotation has the PodNodeSelector admission plugin add a selector to every pod of a namespace.
const nodeSelectorAnnotation = "scheduler.alpha.kubernetes.io/node-selector"

const requestGrace = 10 * time.Second

type place struct {
	provider  *provider
	cluster   *cluster
	exclusive bool
	namespace *corev1.Namespace // as it was created
	kubelet   *kubelet.Kubelet

	mu    sync.Mutex
	nodes map[string]backend.Node
}

func (s *place) open(ctx context.Context, req backend.Request) error {
	c := s.cluster
	// A request under way gets time to finish, or its object could appear after the undo and be left behind.
	whole, cancel := context.WithCancel(c.plane.Alive())
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(requestGrace, cancel) })()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:        req.Namespace,
		Labels:      map[string]string{trialname.Label: req.Namespace},
		Annotations: map[string]string{nodeSelectorAnnotation: trialname.Label + "=" + req.Namespace},
	}}
	if c.warm != nil {
		namespace.Labels[clientLabel] = c.warm.ID
	}
	c.janitor.Spare(req.Namespace)
	err := context.Cause(ctx)
	if err == nil {
		s.namespace, err = c.plane.Client().CoreV1().Namespaces().Create(whole, namespace, metav1.CreateOptions{})
	}
	if err != nil {
		c.littered.Store(true) // it may have been made though no answer came
		if s.exclusive {
			s.provider.giveBack(c)
		}
		return c.plane.Explain(err)
	}
	s.kubelet = c.fleet.Add(req.Namespace)
	if s.provider.bare != "" {
		// A test on a bare plane writes the status of pods itself. No hook can delay this.
		_ = s.kubelet.Stop(whole)
	}
	if !c.track(s) {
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
			return s.PutNode(whole, node)
		})
	}
	if err := group.Wait(); err != nil {
		return errors.Join(err, s.Close(context.WithoutCancel(ctx)))
	}
	return nil
}

func (s *place) Config() *rest.Config { return s.cluster.plane.Config() }

func (s *place) Alive() context.Context { return s.cluster.plane.Alive() }

func (s *place) SaveLogs(_ context.Context, dir string) error { return s.cluster.plane.SaveLogs(dir) }

func (s *place) Kubelet() backend.Kubelet {
	if s.provider.bare != "" {
		return nil
	}
	return s.kubelet
}

func (s *place) Keep(ctx context.Context) (backend.Kept, error) {
	kept, err := s.keep(ctx)
	if err != nil {
		return backend.Kept{}, fmt.Errorf("keep trial %s: %w", s.namespace.Name, err)
	}
	if s.cluster.untrack(s) {
		s.cluster.closing.Done()
	}
	// The trial is over, so its hooks must not run again, and what a person sees should stay as the test saw it.
	return kept, s.kubelet.Stop(ctx)
}

func (s *place) keep(ctx context.Context) (backend.Kept, error) {
	c := s.cluster
	if err := context.Cause(c.plane.Alive()); err != nil {
		return backend.Kept{}, err
	}
	registry, err := Registry(s.provider.opts.Settings)
	if err != nil {
		return backend.Kept{}, err
	}
	c.mu.Lock()
	err = c.plane.Keep(registry, keptIdle)
	c.mu.Unlock()
	if err == nil && c.warm != nil {
		disown := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, clientLabel)
		_, err = c.plane.Client().CoreV1().Namespaces().Patch(ctx, s.namespace.Name, types.MergePatchType, disown, metav1.PatchOptions{})
	}
	if err != nil {
		return backend.Kept{}, err
	}
	kubeconfig, err := c.plane.Kubeconfig(s.namespace.Name)
	remove := "seatrial down " + c.plane.Name()
	if s.provider.opts.Settings.Cache != "" {
		remove = "SEATRIAL_CACHE=" + shellescape.Quote(filepath.Dir(string(registry))) + " " + remove
	}
	return backend.Kept{Kubeconfig: kubeconfig, Remove: remove}, err
}

// Close does not leave the removal to the background: the next trial may want the same node port or cluster-scoped name.
func (s *place) Close(ctx context.Context) error {
	c := s.cluster
	if !c.untrack(s) {
		return nil
	}
	defer c.closing.Done()
	err := errors.Join(s.kubelet.Stop(ctx), c.remove(ctx, s.namespace))
	if err != nil {
		c.littered.Store(true)
	} else if s.exclusive {
		s.provider.giveBack(c)
	}
	return err
}
