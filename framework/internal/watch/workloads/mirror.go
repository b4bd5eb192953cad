package workloads

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/framework/internal/watch"
)

// source is one of the kinds of which a Snapshot is made.
type source struct {
	watch.ListThenWatch
	example runtime.Object
}

func sources(client kubernetes.Interface, namespace string) []source {
	of := func(group cache.Getter, resource string, example runtime.Object, selector fields.Selector) source {
		return source{watch.ListThenWatch{ListWatch: cache.NewListWatchFromClient(group, resource, namespace, selector)}, example}
	}
	core, apps, all := client.CoreV1().RESTClient(), client.AppsV1().RESTClient(), fields.Everything()
	return []source{
		of(core, "pods", &corev1.Pod{}, all),
		of(core, "events", &corev1.Event{}, fields.OneTermEqualSelector("type", corev1.EventTypeWarning)),
		of(apps, "statefulsets", &appsv1.StatefulSet{}, all),
		of(apps, "deployments", &appsv1.Deployment{}, all),
		of(apps, "replicasets", &appsv1.ReplicaSet{}, all),
		of(apps, "daemonsets", &appsv1.DaemonSet{}, all),
		of(client.BatchV1().RESTClient(), "jobs", &batchv1.Job{}, all),
	}
}

// Read returns the workloads of a namespace as the API server has them now.
func Read(ctx context.Context, client kubernetes.Interface, namespace string) (*Snapshot, error) {
	all := sources(client, namespace)
	lists := make([][]runtime.Object, len(all))
	var group errgroup.Group
	for i, source := range all {
		group.Go(func() error {
			list, err := source.ListWithContext(ctx, metav1.ListOptions{})
			if err == nil {
				lists[i], err = meta.ExtractList(list)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return snapshotOf(slices.Concat(lists...)), nil
}

// Mirror follows the workloads of one namespace or of all. It may lag, so it only tells when a Read is worth making.
// Its watches are opened ahead of need, because etcd serves one that starts during a rollout up to 100 ms late.
type Mirror struct {
	client  kubernetes.Interface
	stores  []cache.Indexer
	running sync.WaitGroup
	cancel  context.CancelFunc

	mu      sync.Mutex
	changed map[string]chan struct{} // by namespace; closed and dropped at its next change
}

// NewMirror starts to follow a namespace, or with "" all, until ctx ends or Stop is called.
func NewMirror(ctx context.Context, client kubernetes.Interface, namespace string) *Mirror {
	m := &Mirror{client: client, changed: map[string]chan struct{}{}}
	// Broken watches resume by themselves, and Read reports what is wrong for good.
	ctx, m.cancel = context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	for _, source := range sources(client, namespace) {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: source, ObjectType: source.example,
			Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
			Handler:  cache.ResourceEventHandlerFuncs{AddFunc: m.wake, DeleteFunc: m.wake, UpdateFunc: func(_, obj any) { m.wake(obj) }},
		})
		m.stores = append(m.stores, store.(cache.Indexer))
		m.running.Go(func() { informer.RunWithContext(ctx) })
	}
	return m
}

// Stop ends the watches.
func (m *Mirror) Stop() {
	m.cancel()
	m.running.Wait()
}

func (m *Mirror) wake(obj any) {
	name, _ := cache.DeletionHandlingObjectToName(obj) // the store has used the same name
	m.wakeIn(name.Namespace)
}

func (m *Mirror) wakeIn(namespace string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if changed := m.changed[namespace]; changed != nil {
		close(changed)
		delete(m.changed, namespace)
	}
}

// look returns what is known of a namespace, and a channel that is closed when there is more.
func (m *Mirror) look(namespace string) (*Snapshot, <-chan struct{}) {
	m.mu.Lock()
	if m.changed[namespace] == nil {
		m.changed[namespace] = make(chan struct{})
	}
	changed := m.changed[namespace]
	m.mu.Unlock()
	var objects []runtime.Object
	for _, store := range m.stores {
		items, _ := store.ByIndex(cache.NamespaceIndex, namespace) // the index exists
		for _, item := range items {
			objects = append(objects, item.(runtime.Object))
		}
	}
	return snapshotOf(objects), changed
}

// lagLimit is how long Until trusts a mirror that shows no change.
const lagLimit = time.Second

// Until returns the first snapshot of a namespace, read from the API server, with which done is content.
func (m *Mirror) Until(ctx context.Context, namespace string, done func(*Snapshot) bool) (*Snapshot, error) {
	defer m.wakeIn(namespace) // so that its channel is not kept
	for overdue := false; ; {
		seen, changed := m.look(namespace)
		if overdue || done(seen) {
			if live, err := Read(ctx, m.client, namespace); err != nil || done(live) {
				return live, err
			}
		}
		select {
		case <-changed:
			overdue = false
		case <-time.After(lagLimit):
			overdue = true
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
