package kubelet

import (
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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// Hook runs just before a pod becomes ready.
type Hook = func(ctx context.Context, pod *corev1.Pod) error

// Kubelet runs the pods of one trial.
type Kubelet struct {
	dispatcher  *Dispatcher
	onDaemonSet func(namespace string)
	provisioner volumes.Provisioner
	ctx         context.Context
	cancel      context.CancelFunc
	busy        sync.WaitGroup
	runtime     atomic.Pointer[backend.Runtime]

	mu         sync.Mutex
	namespaces []string
	orders     []*order
	// These have the names and the containers that orders have named.
	namesMet, containersMet sightings
	hooks                   []Hook
	nodes                   map[string]*corev1.Node // as last seen; nil once removed
	workers                 map[types.UID]*worker
	deferred                map[*worker]bool // those whose resize waits for room
}

// Trial says whom a Kubelet works for.
type Trial struct {
	Namespace string
	// Alone means that no other trial is on the control plane, so that the Kubelet serves every namespace.
	Alone bool
	// OnDaemonSet is told of each version of a DaemonSet in a namespace that the Kubelet serves. It must not block.
	OnDaemonSet func(namespace string)
}

// Add returns the Kubelet of a new trial.
func (d *Dispatcher) Add(trial Trial) *Kubelet {
	k := &Kubelet{
		dispatcher:    d,
		onDaemonSet:   trial.OnDaemonSet,
		provisioner:   volumes.Provisioner{Client: d.client, Trial: trial.Namespace, Volumes: d.cachedVolumes},
		namesMet:      sightings{},
		containersMet: sightings{},
		nodes:         map[string]*corev1.Node{},
		workers:       map[types.UID]*worker{},
		deferred:      map[*worker]bool{},
	}
	k.ctx, k.cancel = context.WithCancel(d.ctx)
	k.AddNamespace(trial.Namespace)
	if trial.Alone {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.trials[everyNamespace] = k
	}
	return k
}

// AddNamespace has the Kubelet serve one more namespace.
func (k *Kubelet) AddNamespace(name string) {
	k.dispatcher.mu.Lock()
	defer k.dispatcher.mu.Unlock()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dispatcher.trials[name] = k; !slices.Contains(k.namespaces, name) {
		k.namespaces = append(k.namespaces, name)
	}
}

// Serves reports whether the Kubelet answers for a namespace.
func (k *Kubelet) Serves(namespace string) bool { return k.dispatcher.trial(namespace) == k }

// Stop returns once the Kubelet has ceased to write and no hook runs.
func (k *Kubelet) Stop(ctx context.Context) error {
	k.dispatcher.mu.Lock()
	mine := func(_ string, owner *Kubelet) bool { return owner == k }
	maps.DeleteFunc(k.dispatcher.trials, mine)
	maps.DeleteFunc(k.dispatcher.nodes, mine)
	k.dispatcher.mu.Unlock()
	k.mu.Lock()
	k.cancel()
	for _, w := range k.workers {
		w.stopAlarm()
	}
	k.mu.Unlock()

	idle := make(chan struct{})
	go func() {
		k.busy.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for the pod start hooks to return: %w", context.Cause(ctx))
	}
}

// Sync returns once every scheduled pod's status reflects the orders, and what the API server held at the call.
func (k *Kubelet) Sync(ctx context.Context) error {
	k.mu.Lock()
	namespaces := slices.Clone(k.namespaces)
	k.mu.Unlock()
	if err := k.dispatcher.stored.CatchUp(ctx); err != nil {
		return fmt.Errorf("sync the kubelet: %w", err)
	}
	var entries []*replica.Entry
	for _, namespace := range slices.DeleteFunc(namespaces, func(name string) bool { return !k.Serves(name) }) {
		entries = append(entries, k.dispatcher.stored.In(namespace, replica.Pods)...)
	}
	pods, err := replica.Objects[*corev1.Pod](entries...)
	if err != nil {
		return fmt.Errorf("sync the kubelet: %w", err)
	}
	var group errgroup.Group
	for _, pod := range slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" }) {
		done := make(chan error, 1)
		k.mu.Lock()
		w := k.workerFor(pod)
		w.waiters = append(w.waiters, done)
		k.wake(w)
		k.mu.Unlock()
		group.Go(func() (err error) {
			select {
			case err = <-done:
			case <-ctx.Done():
				err = context.Cause(ctx)
			case <-k.ctx.Done():
				err = errors.New("the trial is over")
			}
			if err != nil {
				return fmt.Errorf("sync the kubelet: pod %s: %w", pod.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// provideNow serves a claim of an Immediate class. One that cannot be served stays Pending.
func (k *Kubelet) provideNow(claim *corev1.PersistentVolumeClaim) error {
	err := k.provisioner.Provide(k.ctx, claim, nil)
	if _, ok := errors.AsType[*volumes.UnavailableError](err); ok {
		return nil
	}
	return err
}

// persist runs a task in the background until it succeeds or the trial ends.
func (k *Kubelet) persist(task func() error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ctx.Err() != nil {
		return
	}
	k.busy.Go(func() {
		for failures := 0; task() != nil && pause(k.ctx, failures); failures++ {
		}
	})
}

// pause backs off after a failed request, and reports whether the context goes on.
func pause(ctx context.Context, failures int) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(5 * time.Millisecond << min(failures, 8)):
		return true
	}
}

// settled drops the errors that say that an object has changed or gone since, which an event will tell of.
func settled(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
