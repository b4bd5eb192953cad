package inprocess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// trialCache covers the trial's namespaces. Reads in any other go to the API server: operators look up settings in a namespace of their own.
type trialCache struct {
	cache.Cache
	runner   *runner
	run      *run
	direct   client.Reader
	coverage func(schema.GroupKind) coverage
}

// cacheMaker wraps the way in which an operator makes its cache, which may be nil.
func (r *run) cacheMaker(theirs cache.NewCacheFunc) cache.NewCacheFunc {
	if theirs == nil {
		theirs = cache.New
	}
	return func(cfg *rest.Config, opts cache.Options) (_ cache.Cache, err error) {
		c := &trialCache{runner: r.runner, run: r}
		if c.coverage, err = coverageOf(opts); err != nil {
			return nil, err
		}
		// Lists and watches are not recorded, so they can take the cheaper protocol buffers.
		binary := rest.CopyConfig(cfg)
		binary.ContentType, binary.AcceptContentTypes = "", ""
		if c.Cache, err = theirs(binary, opts); err != nil {
			return nil, err
		}
		if r.runner.cfg.Owned.Guarded() {
			c.Cache = guardedCache{Cache: c.Cache, cfg: r.runner.cfg, run: r}
		}
		c.direct, err = client.New(cfg, client.Options{HTTPClient: opts.HTTPClient, Scheme: opts.Scheme, Mapper: opts.Mapper})
		return c, err
	}
}

// bypass reports whether a read goes to the API server, and returns the labels without which the cache would not have an object.
// A cache that is confined to some namespaces answers for itself, and refuses the others.
func (c *trialCache) bypass(namespace string, into runtime.Object) (_ labels.Selector, bypass bool) {
	if namespace == "" || c.runner.cfg.Owned.HasNamespace(namespace) {
		return nil, false
	}
	kind, _ := apiutil.GVKForObject(into, c.runner.cfg.Scheme) // either reader reports a type that the scheme lacks
	if meta.IsListType(into) {
		kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	}
	covered := c.coverage(kind.GroupKind())
	if covered.labels == nil {
		covered.labels = labels.Everything()
	}
	return covered.labels, !covered.confined
}

func (c *trialCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	selector, bypass := c.bypass(key.Namespace, obj)
	if !bypass {
		return c.Cache.Get(ctx, key, obj, opts...)
	}
	if !selector.Empty() {
		probe := obj.DeepCopyObject().(client.Object)
		if err := c.direct.Get(ctx, key, probe, opts...); err != nil {
			return err
		}
		if !selector.Matches(labels.Set(probe.GetLabels())) {
			return c.Cache.Get(ctx, key, obj, opts...) // which says that there is none
		}
	}
	return c.direct.Get(ctx, key, obj, opts...)
}

func (c *trialCache) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	selector, bypass := c.bypass(new(client.ListOptions).ApplyOptions(opts).Namespace, list)
	if !bypass {
		return c.Cache.List(ctx, list, opts...)
	}
	if err := c.direct.List(ctx, list, opts...); err != nil || selector.Empty() {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	return meta.SetList(list, slices.DeleteFunc(items, func(item runtime.Object) bool {
		return !selector.Matches(labels.Set(item.(metav1.Object).GetLabels()))
	}))
}

// GetInformer fails the trial when a controller watches a kind that cannot be watched.
// controller-runtime would try again for two minutes, and say why only in its log.
func (c *trialCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, obj, opts...)
	switch {
	case c.run.ctx.Err() != nil:
	case meta.IsNoMatchError(err):
		c.runner.cfg.Fatal(fmt.Errorf("a controller watches %T: %w; add its CRD with framework.WithCRDPaths", obj, err))
	case runtime.IsNotRegisteredError(err):
		c.runner.cfg.Fatal(fmt.Errorf("a controller watches %T, which is not in the scheme; add it with framework.WithScheme", obj))
	}
	return informer, err
}

// WaitForCacheSync says yes once the run has ended. A manager that is stopped while it waits for its cache never returns.
func (c *trialCache) WaitForCacheSync(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.run.ctx, cancel)()
	return c.Cache.WaitForCacheSync(ctx) || c.run.ctx.Err() != nil
}

// Cached returns an object from the controllers' cache, or nil if that does not have it. Do not change it.
func (op *runner) Cached(kind schema.GroupKind, key client.ObjectKey) metav1.Object {
	op.mu.Lock()
	defer op.mu.Unlock()
	if op.run == nil {
		return nil
	}
	for _, i := range op.run.informers {
		if obj, ok, _ := i.GetStore().GetByKey(toolscache.NewObjectName(key.Namespace, key.Name).String()); ok && i.kind == kind {
			return obj.(metav1.Object)
		}
	}
	return nil
}
