package inprocess

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// trialCache covers one namespace. Reads in any other go to the API server, where
// controller-runtime would refuse them: operators look up settings in a namespace of their own.
type trialCache struct {
	cache.Cache
	runner *runner
	run    *run
	direct client.Reader
}

func (r *run) newCache(cfg *rest.Config, opts cache.Options) (cache.Cache, error) {
	op := r.runner
	// Lists and watches are not recorded, so they can take the cheaper protocol buffers.
	binary := rest.CopyConfig(cfg)
	binary.ContentType, binary.AcceptContentTypes = "", ""
	inner, err := cache.New(binary, opts)
	if err != nil {
		return nil, err
	}
	direct, err := client.New(cfg, client.Options{HTTPClient: opts.HTTPClient, Scheme: opts.Scheme, Mapper: opts.Mapper})
	if err != nil {
		return nil, err
	}
	if op.cfg.Owned.Guarded() {
		inner = guardedCache{Cache: inner, cfg: op.cfg, run: r}
	}
	return &trialCache{Cache: inner, runner: op, run: r, direct: direct}, nil
}

func (c *trialCache) reader(namespace string) client.Reader {
	if namespace == "" || namespace == c.runner.cfg.Namespace {
		return c.Cache
	}
	return c.direct
}

func (c *trialCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.reader(key.Namespace).Get(ctx, key, obj, opts...)
}

func (c *trialCache) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.reader(new(client.ListOptions).ApplyOptions(opts).Namespace).List(ctx, list, opts...)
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
