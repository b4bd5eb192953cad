package inprocess

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// informer knows which version of each object every one of its handlers has been given.
type informer struct {
	toolscache.SharedIndexInformer
	runner *runner
	run    *run
	kind   schema.GroupKind
	source toolscache.ListerWatcherWithContext
	life   context.Context // ends with the run, or when the informer is removed from the cache
	end    context.CancelFunc

	// These are guarded by the runner's lock.
	handlers []*handler
	watching bool
}

func (r *run) newInformer(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) *informer {
	op := r.runner
	gvk, _ := apiutil.GVKForObject(example, op.cfg.Scheme) // the cache has just resolved it
	i := &informer{runner: op, run: r, kind: gvk.GroupKind(), source: toolscache.ToListerWatcherWithContext(source)}
	i.life, i.end = context.WithCancel(r.ctx)
	i.SharedIndexInformer = toolscache.NewSharedIndexInformer(
		watch.ListThenWatch{ListWatch: &toolscache.ListWatch{ListWithContextFunc: i.relist, WatchFuncWithContext: i.watch}}, example, resync, indexers)
	// This handler stands for the store, which some kinds are only read from.
	_, _ = i.AddEventHandler(toolscache.ResourceEventHandlerFuncs{}) // fails only on a stopped informer
	op.update(func() { r.informers = append(r.informers, i) })
	return i
}

func (i *informer) foreign(obj runtime.Object) bool {
	if i.runner.cfg.Owned.Guarded() && i.kind == (schema.GroupKind{Kind: "Node"}) {
		return false // on an existing cluster the trial's pods may land on any Node
	}
	return trialname.Foreign(obj, i.runner.cfg.Namespace)
}

func (i *informer) list(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
	list, err := i.source.ListWithContext(ctx, opts)
	if err != nil {
		return nil, err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return nil, err
	}
	return list, meta.SetList(list, slices.DeleteFunc(items, i.foreign))
}

// relist is the informer's own list. It counts as progress, since it can pass
// over an object that catchUp has just listed, and no event for that one will come.
func (i *informer) relist(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
	list, err := i.list(ctx, opts)
	if err == nil {
		i.runner.update(func() { i.runner.progress++ })
	}
	return list, err
}

// RunWithContext takes an informer that has been removed from the cache out of the reckoning.
func (i *informer) RunWithContext(ctx context.Context) {
	i.SharedIndexInformer.RunWithContext(ctx)
	i.end()
	i.runner.update(func() {
		i.runner.progress++
		i.run.informers = slices.DeleteFunc(i.run.informers, func(other *informer) bool { return other == i })
	})
}

func (i *informer) watch(ctx context.Context, opts metav1.ListOptions) (apiwatch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	inner, err := i.source.WatchWithContext(ctx, opts)
	if err != nil {
		cancel()
		return nil, err
	}
	i.runner.update(func() { i.watching = true })
	events := make(chan apiwatch.Event)
	go func() {
		defer close(events)
		defer inner.Stop()
		for event := range inner.ResultChan() {
			if i.foreign(event.Object) {
				continue
			}
			if ctx.Err() != nil {
				return
			}
			select {
			case events <- event:
			case <-ctx.Done():
				return
			}
		}
	}()
	return relay{events, cancel}, nil
}

type relay struct {
	events chan apiwatch.Event
	cancel context.CancelFunc
}

func (r relay) ResultChan() <-chan apiwatch.Event { return r.events }
func (r relay) Stop()                             { r.cancel() }

// live returns the version of each object as the API server has it now.
func (i *informer) live(ctx context.Context) (map[string]string, error) {
	list, err := i.list(context.WithValue(ctx, ownRequestKey{}, true), metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	return versions, meta.EachListItem(list, func(obj runtime.Object) error {
		key, err := toolscache.MetaNamespaceKeyFunc(obj)
		versions[key] = obj.(metav1.Object).GetResourceVersion()
		return err
	})
}
