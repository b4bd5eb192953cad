package inprocess

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"
)

// relay is one watch to an informer, made of a watch in each of the trial's namespaces. It ends when any of those does.
type relay struct {
	source  *source
	cursor  *cursor
	options metav1.ListOptions
	events  chan apiwatch.Event
	ctx     context.Context
	cancel  context.CancelFunc
	passing sync.WaitGroup
}

func (r *relay) ResultChan() <-chan apiwatch.Event { return r.events }
func (r *relay) Stop()                             { r.cancel() }

// watch goes on from a cursor, and moves it.
func (s *source) watch(ctx context.Context, options metav1.ListOptions, from *cursor) (apiwatch.Interface, error) {
	if from.lost.Load() {
		return nil, apierrors.NewResourceExpired("the list of a new namespace was cut short")
	}
	r := &relay{source: s, cursor: from, options: options, events: make(chan apiwatch.Event)}
	r.ctx, r.cancel = context.WithCancel(ctx)
	namespaces, _ := s.owned.Namespaces()
	if err := r.open(namespaces[0]); err != nil {
		r.cancel()
		return nil, err
	}
	go func() {
		defer close(r.events)
		defer r.passing.Wait()
		defer r.cancel()
		if err := r.spread(); err != nil {
			r.send(apiwatch.Event{Type: apiwatch.Error, Object: &apierrors.NewInternalError(err).ErrStatus})
		}
	}()
	return r, nil
}

// spread takes in the trial's other namespaces as they come, until the relay ends.
func (r *relay) spread() error {
	for covered := 1; ; {
		namespaces, grown := r.source.owned.Namespaces()
		for ; covered < len(namespaces) && !r.source.whole.Load(); covered++ {
			if err := r.join(namespaces[covered]); err != nil {
				return err
			}
		}
		select {
		case <-grown:
		case <-r.ctx.Done():
			return nil
		}
	}
}

// join watches a namespace. If it is new to the informer, what is there already comes first.
func (r *relay) join(namespace string) error {
	version, known := r.cursor.at(namespace)
	if !known {
		items, listed, err := r.source.listInLater(r.ctx, namespace)
		if err != nil {
			return err
		}
		for _, item := range items {
			if !r.send(apiwatch.Event{Type: apiwatch.Added, Object: item}) {
				r.cursor.lost.Store(true)
				return nil
			}
		}
		version = listed
		r.cursor.versions.Store(namespace, version)
		r.source.joined()
	}
	if version == "" {
		return nil
	}
	return r.open(namespace)
}

func (r *relay) open(namespace string) error {
	options := r.options
	options.ResourceVersion, _ = r.cursor.at(namespace)
	inner, err := r.source.inner.WatchWithContext(r.source.in(r.ctx, namespace), options)
	if err != nil {
		return err
	}
	r.passing.Go(func() {
		defer r.cancel()
		defer inner.Stop()
		for event := range inner.ResultChan() {
			object, isObject := event.Object.(metav1.Object)
			var version string
			if isObject {
				version = object.GetResourceVersion() // before the informer may change the object
			}
			if !r.source.foreign(event.Object) && !r.send(event) {
				return
			}
			if isObject {
				r.cursor.versions.Store(namespace, version)
			}
		}
	})
	return nil
}

// send reports whether the informer has taken the event.
func (r *relay) send(event apiwatch.Event) bool {
	if r.ctx.Err() != nil {
		return false
	}
	select {
	case r.events <- event:
		return true
	case <-r.ctx.Done():
		return false
	}
}
