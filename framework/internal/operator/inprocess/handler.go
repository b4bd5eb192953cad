package inprocess

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
)

func (i *informer) delivered(live map[string]string) bool {
	return !slices.ContainsFunc(i.handlers, func(h *handler) bool { return !maps.Equal(h.seen, live) })
}

func (i *informer) AddEventHandler(inner toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{})
}

func (i *informer) AddEventHandlerWithResyncPeriod(inner toolscache.ResourceEventHandler, period time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(inner, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (i *informer) AddEventHandlerWithOptions(inner toolscache.ResourceEventHandler, opts toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	h := &handler{informer: i, inner: inner, queue: i.queueBehind(inner), seen: map[string]string{}}
	var err error
	if h.ResourceEventHandlerRegistration, err = i.SharedIndexInformer.AddEventHandlerWithOptions(h, opts); err != nil {
		return nil, err
	}
	i.runner.update(func() { i.handlers = append(i.handlers, h) })
	return h, nil
}

func (i *informer) RemoveEventHandler(registration toolscache.ResourceEventHandlerRegistration) error {
	if h, ok := registration.(*handler); ok {
		i.runner.update(func() { i.handlers = slices.DeleteFunc(i.handlers, func(other *handler) bool { return other == h }) })
		registration = h.ResourceEventHandlerRegistration
	}
	return i.SharedIndexInformer.RemoveEventHandler(registration)
}

// handler notes an event after passing it on, when the requests that it caused are already queued.
type handler struct {
	toolscache.ResourceEventHandlerRegistration
	informer *informer
	inner    toolscache.ResourceEventHandler
	queue    *queue            // of the controller whose handler it is, if any
	seen     map[string]string // guarded by the runner's lock
}

func (h *handler) OnAdd(obj any, initial bool) {
	h.deliver(obj, false, func() { h.inner.OnAdd(obj, initial) })
}
func (h *handler) OnUpdate(old, obj any) {
	h.deliver(obj, false, func() { h.inner.OnUpdate(old, obj) })
}
func (h *handler) OnDelete(obj any) { h.deliver(obj, true, func() { h.inner.OnDelete(obj) }) }

func (h *handler) deliver(obj any, gone bool, call func()) {
	owner := h.informer.runner
	defer h.informer.run.catch("an event handler for " + h.informer.kind.Kind)
	call()
	key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(obj) // the store has used the same key
	owner.update(func() {
		owner.progress++
		if gone {
			delete(h.seen, key)
		} else {
			h.seen[key] = obj.(metav1.Object).GetResourceVersion()
		}
	})
}
