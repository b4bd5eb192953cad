package inprocess

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// guardedCache is the cache on a cluster that has other users. The transport keeps their objects out
// of the informers, except for the common kinds, such as Nodes, which can be read but cause no event.
type guardedCache struct {
	cache.Cache
	cfg operator.Config
	run *run
}

// Get also finds a cluster-scoped object of others, such as a role to bind, since the operator knows its name.
func (c guardedCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	miss := c.Cache.Get(ctx, key, obj, opts...)
	if !apierrors.IsNotFound(miss) {
		return miss
	}
	kind, err := apiutil.GVKForObject(obj, c.cfg.Scheme)
	if err != nil {
		return err
	}
	if namespaced, _ := apiutil.IsGVKNamespaced(kind, c.cfg.Mapper); namespaced || key.Name == "" || c.cfg.Owned.HasCreated(kind.GroupKind(), key.Name) {
		return miss // whatever has that name by now is not what the operator made
	}
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(kind)
	if err := c.cfg.Admin.Get(ctx, key, live); err != nil {
		return err
	}
	ours, err := c.cfg.Owned.Owns(ctx, kind.GroupKind(), live)
	if err != nil {
		return err
	}
	if ours || trialname.Foreign(live, c.cfg.Namespace) {
		return miss
	}
	return c.cfg.Admin.Get(ctx, key, obj, opts...)
}

func (c guardedCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, obj, opts...)
	if err != nil {
		return nil, err
	}
	kind, err := apiutil.GVKForObject(obj, c.cfg.Scheme)
	return c.mute(informer, kind.GroupKind()), err
}

func (c guardedCache) GetInformerForKind(ctx context.Context, kind schema.GroupVersionKind, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformerForKind(ctx, kind, opts...)
	if err != nil {
		return nil, err
	}
	return c.mute(informer, kind.GroupKind()), nil
}

func (c guardedCache) mute(informer cache.Informer, kind schema.GroupKind) cache.Informer {
	if !ownership.Common(kind) {
		return informer
	}
	return mutedInformer{informer, func(obj any) bool {
		if missed, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
			obj = missed.Obj
		}
		object, ok := obj.(metav1.Object)
		if ok {
			ok, _ = c.cfg.Owned.Owns(c.run.ctx, kind, object) // what the trial created itself takes no request to tell
		}
		return ok
	}}
}

// mutedInformer tells its handlers only of the trial's objects.
type mutedInformer struct {
	cache.Informer
	ours func(obj any) bool
}

func (i mutedInformer) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{})
}

func (i mutedInformer) AddEventHandlerWithResyncPeriod(handler toolscache.ResourceEventHandler, period time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (i mutedInformer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, opts toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.Informer.AddEventHandlerWithOptions(toolscache.FilteringResourceEventHandler{FilterFunc: i.ours, Handler: handler}, opts)
}
