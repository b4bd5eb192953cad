package kubelet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
)

// Hook runs just before a pod becomes ready.
type Hook = func(ctx context.Context, pod *corev1.Pod) error

// order is what a test has asked for a pod.
type order int

const (
	run order = iota
	hold
	fail
)

// Kubelet runs the pods of one trial.
type Kubelet struct {
	dispatcher  *Dispatcher
	namespace   string
	provisioner volumes.Provisioner
	ctx         context.Context
	cancel      context.CancelFunc
	busy        sync.WaitGroup

	mu      sync.Mutex
	general order            // for pods that are not named
	named   map[string]order // by pod name
	matched map[string]bool  // for each name that an order has had, whether a pod has had it since
	hooks   []Hook
	nodes   map[string]*corev1.Node // as last seen; nil once retired
	workers map[types.UID]*worker
}

// Add returns the Kubelet of a new trial.
func (d *Dispatcher) Add(namespace string) *Kubelet {
	k := &Kubelet{
		dispatcher:  d,
		namespace:   namespace,
		provisioner: volumes.Provisioner{Client: d.client, Trial: namespace, Volumes: d.cachedVolumes},
		named:       map[string]order{},
		matched:     map[string]bool{},
		nodes:       map[string]*corev1.Node{},
		workers:     map[types.UID]*worker{},
	}
	k.ctx, k.cancel = context.WithCancel(d.ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.trials[namespace] = k
	return k
}

// Adopt makes the Kubelet answer for a Node, and tells it how the Node looks now.
func (k *Kubelet) Adopt(node *corev1.Node) {
	k.dispatcher.mu.Lock()
	k.dispatcher.nodes[node.Name] = k
	k.dispatcher.mu.Unlock()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.nodes[node.Name] = node
}

// Retire tells the Kubelet that a Node has been deleted. It removes any pod that is bound there later.
func (k *Kubelet) Retire(node string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.nodes[node] = nil
}

// Remove deletes a pod with no grace period.
func (k *Kubelet) Remove(ctx context.Context, pod *corev1.Pod) error {
	return settled(k.dispatcher.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	}))
}

// Stop returns once the Kubelet has ceased to write and no hook runs.
func (k *Kubelet) Stop(ctx context.Context) error {
	k.dispatcher.mu.Lock()
	delete(k.dispatcher.trials, k.namespace)
	maps.DeleteFunc(k.dispatcher.nodes, func(_ string, owner *Kubelet) bool { return owner == k })
	k.dispatcher.mu.Unlock()
	k.mu.Lock()
	k.cancel()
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

// Hold keeps pods from starting.
func (k *Kubelet) Hold(pods ...string) { k.command(hold, pods) }

// Fail makes pods crash until they are released.
func (k *Kubelet) Fail(pods ...string) { k.command(fail, pods) }

// Release undoes Hold and Fail.
func (k *Kubelet) Release(pods ...string) { k.command(run, pods) }

func (k *Kubelet) command(o order, pods []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(pods) == 0 {
		k.general = o
		clear(k.named)
	}
	for _, name := range pods {
		k.named[name] = o
		if !k.matched[name] {
			k.matched[name] = false
		}
	}
	for _, w := range k.workers {
		k.wake(w)
	}
}

// Unmatched returns the names in orders that no pod has had since.
func (k *Kubelet) Unmatched() (names []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for name, matched := range k.matched {
		if !matched {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// OnStart adds a hook.
func (k *Kubelet) OnStart(hook Hook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.hooks = append(k.hooks, hook)
}

func (k *Kubelet) orders(pod string) (order, []Hook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, ordered := k.matched[pod]; ordered {
		k.matched[pod] = true
	}
	if o, ok := k.named[pod]; ok {
		return o, k.hooks
	}
	return k.general, k.hooks
}

// Sync returns once every scheduled pod's status reflects the orders, and what the API server held at the call.
func (k *Kubelet) Sync(ctx context.Context) error {
	pods, err := k.dispatcher.client.CoreV1().Pods(k.namespace).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName!="})
	if err != nil {
		return fmt.Errorf("sync the kubelet: %w", err)
	}
	var group errgroup.Group
	for i := range pods.Items {
		pod := &pods.Items[i]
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
