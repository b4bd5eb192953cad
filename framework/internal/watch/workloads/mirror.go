package workloads

import (
	"cmp"
	"context"
	"slices"
	"sync"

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

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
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

// Read returns the workloads of a trial as the API server has them now.
func Read(ctx context.Context, client kubernetes.Interface, trial Trial) (*Snapshot, error) {
	var all []source
	for _, namespace := range trial.Namespaces {
		all = append(all, sources(client, namespace)...)
	}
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
	return snapshotOf(trial, slices.Concat(lists...)).complete(ctx, client)
}

// complete adds to a snapshot what takes further requests.
func (s *Snapshot) complete(ctx context.Context, client kubernetes.Interface) (*Snapshot, error) {
	err := s.review(ctx, client)
	if err == nil && s.Simulated && len(s.daemonSets) > 0 {
		s.nodes, err = s.listNodes(ctx, client, 0)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return s, nil
}

// listNodes returns the Nodes on which the trial's pods may run. A limit of 0 means all of them.
func (t Trial) listNodes(ctx context.Context, client kubernetes.Interface, limit int64) ([]*corev1.Node, error) {
	options := metav1.ListOptions{Limit: limit}
	if t.Simulated {
		options.LabelSelector = trialname.Label + "=" + t.Namespaces[0]
	}
	list, err := client.CoreV1().Nodes().List(ctx, options)
	if err != nil {
		return nil, err
	}
	nodes := make([]*corev1.Node, len(list.Items))
	for i := range list.Items {
		nodes[i] = &list.Items[i]
	}
	return nodes, nil
}

// Mirror follows the workloads of a real cluster through its API. It may lag, so it only tells when a Read is worth making.
type Mirror struct {
	client kubernetes.Interface
	life   context.Context

	mu      sync.Mutex
	stores  map[string][]cache.Indexer // by the namespace that they follow
	waiters map[chan struct{}][]string // each is told of the changes in its namespaces
}

// NewMirror returns a Mirror that follows what it is asked about, until ctx ends.
func NewMirror(ctx context.Context, client kubernetes.Interface) *Mirror {
	m := &Mirror{client: client, stores: map[string][]cache.Indexer{}, waiters: map[chan struct{}][]string{}}
	// Broken watches resume by themselves, and Read reports what is wrong for good.
	m.life = logr.NewContext(ctx, logr.Discard())
	return m
}

// follow returns the stores that cover a namespace.
func (m *Mirror) follow(namespace string) []cache.Indexer {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stores[namespace] != nil {
		return m.stores[namespace]
	}
	for _, source := range sources(m.client, namespace) {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: source, ObjectType: source.example,
			Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
			Handler:  cache.ResourceEventHandlerFuncs{AddFunc: m.wake, DeleteFunc: m.wake, UpdateFunc: func(_, obj any) { m.wake(obj) }},
		})
		m.stores[namespace] = append(m.stores[namespace], store.(cache.Indexer))
		go informer.RunWithContext(m.life)
	}
	return m.stores[namespace]
}

func (m *Mirror) wake(obj any) {
	name, _ := cache.DeletionHandlingObjectToName(obj) // the store has used the same name
	m.mu.Lock()
	defer m.mu.Unlock()
	for changed, namespaces := range m.waiters {
		if len(changed) == 0 && slices.Contains(namespaces, name.Namespace) {
			changed <- struct{}{}
		}
	}
}

// subscribe returns a channel that has a value after a change in one of the namespaces.
func (m *Mirror) subscribe(namespaces []string) (_ <-chan struct{}, unsubscribe func()) {
	changed := make(chan struct{}, 1)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiters[changed] = namespaces
	return changed, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.waiters, changed)
	}
}

// look returns what is known of a trial.
func (m *Mirror) look(trial Trial) *Snapshot {
	var objects []runtime.Object
	for _, namespace := range trial.Namespaces {
		for _, store := range m.follow(namespace) {
			items, _ := store.ByIndex(cache.NamespaceIndex, namespace) // the index exists
			for _, item := range items {
				objects = append(objects, item.(runtime.Object))
			}
		}
	}
	return snapshotOf(trial, objects)
}

// Until implements [Follower].
func (m *Mirror) Until(ctx context.Context, trial Trial, done func(*Snapshot) bool) (*Snapshot, error) {
	changed, unsubscribe := m.subscribe(trial.Namespaces)
	defer unsubscribe()
	return until(ctx, changed, func() bool { return done(m.look(trial)) }, func() (*Snapshot, error) { return Read(ctx, m.client, trial) }, done)
}
