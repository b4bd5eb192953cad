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
	runner   *runner
	run      *run
	kind     schema.GroupKind
	resource schema.GroupResource
	source   *source
	cursor   *cursor         // used by the goroutine that lists and watches
	life     context.Context // ends with the run, or when the informer is removed from the cache
	end      context.CancelFunc

	// These are guarded by the runner's lock.
	handlers     []*handler
	watching     bool
	waitedInVain bool // etcd has held what no event brought, as it does for an informer with a selector
}

func (r *run) newInformer(inner toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) *informer {
	op := r.runner
	gvk, _ := apiutil.GVKForObject(example, op.cfg.Scheme) // the cache has just resolved it
	i := &informer{runner: op, run: r, kind: gvk.GroupKind()}
	i.source = &source{inner: toolscache.ToListerWatcherWithContext(inner), owned: op.cfg.Owned, foreign: i.foreign, joined: op.noteProgress}
	i.source.standsStill = func() bool { return op.cfg.Traffic.StandsStill(i.kind) }
	if mapping, err := op.cfg.Mapper.RESTMapping(i.kind, gvk.Version); err == nil {
		i.resource = mapping.Resource.GroupResource()
	}
	namespaced, _ := apiutil.IsGVKNamespaced(gvk, op.cfg.Mapper)
	i.source.whole.Store(!namespaced)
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

// relist is the informer's own list. It counts as progress, since it can pass
// over an object that catchUp has just listed, and no event for that one will come.
func (i *informer) relist(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	list, reached, err := i.source.list(ctx)
	if err == nil {
		i.cursor = reached
		i.runner.noteProgress()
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
	watcher, err := i.source.watch(ctx, opts, i.cursor)
	if err == nil {
		i.runner.update(func() { i.watching = true })
	}
	return watcher, err
}

// live returns the version of each object as the API server has it now.
func (i *informer) live(ctx context.Context) (map[string]string, error) {
	list, _, err := i.source.list(context.WithValue(ctx, ownRequestKey{}, true))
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
