package inprocess

import (
	"context"
	"net/http"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// source is where an informer gets its objects. To controller-runtime the cache covers the whole cluster, since it
// cannot take on another namespace once it runs. In fact each of its lists and watches is sent once for each of the trial's.
type source struct {
	inner toolscache.ListerWatcherWithContext
	owned *ownership.Set
	// foreign reports whether a cluster-scoped object is another trial's.
	foreign func(runtime.Object) bool
	// joined is told when a watch has taken in a namespace. That may pass over an object which another list has just shown.
	joined func()
	// standsStill reports whether the informer is to be shown an earlier moment.
	standsStill func() bool
	// whole says that one request covers all: the kind is cluster-scoped, or the cache's options name the namespace.
	whole atomic.Bool
	// denied has the namespaces in which a list has been refused. They stay out, whatever rights come later.
	denied sync.Map
}

// aim is in the context of a source's request, and says which namespace that is for.
type aim struct {
	source    *source
	namespace string
}

type aimKey struct{}

// narrow returns a source's request for the whole cluster as one for its namespace.
func narrow(req *http.Request) *http.Request {
	to, aimed := req.Context().Value(aimKey{}).(aim)
	if !aimed || to.source.whole.Load() {
		return req
	}
	if r, _ := traffic.Parse(req); r.Namespace != "" {
		to.source.whole.Store(true)
		return req
	}
	req = req.Clone(req.Context())
	group, resource := path.Split(req.URL.Path)
	req.URL.Path = path.Join(group, "namespaces", to.namespace, resource)
	return req
}

func (s *source) in(ctx context.Context, namespace string) context.Context {
	return context.WithValue(ctx, aimKey{}, aim{s, namespace})
}

// cursor has for each namespace the version up to which an informer has been told of it, or "" if that may not be read.
type cursor struct {
	versions sync.Map
	// lost means that the informer has been told of only some objects of a namespace, and so must list again.
	lost atomic.Bool
}

func (c *cursor) at(namespace string) (version string, known bool) {
	value, known := c.versions.Load(namespace)
	version, _ = value.(string)
	return version, known
}

// list returns what the API server holds now, and where a watch would go on from there.
func (s *source) list(ctx context.Context) (runtime.Object, *cursor, error) {
	namespaces, _ := s.owned.Namespaces()
	list, items, version, err := s.listIn(ctx, namespaces[0])
	if err != nil {
		return nil, nil, err
	}
	reached := &cursor{}
	reached.versions.Store(namespaces[0], version)
	for _, namespace := range namespaces[1:] {
		if s.whole.Load() {
			break
		}
		more, version, err := s.listInLater(ctx, namespace)
		if err != nil {
			return nil, nil, err
		}
		items = append(items, more...)
		reached.versions.Store(namespace, version)
	}
	return list, reached, meta.SetList(list, items)
}

func (s *source) listIn(ctx context.Context, namespace string) (list runtime.Object, items []runtime.Object, version string, err error) {
	var options metav1.ListOptions
	if s.standsStill() {
		options.ResourceVersion = traffic.AnyVersion
	}
	if list, err = s.inner.ListWithContext(s.in(ctx, namespace), options); err != nil {
		return nil, nil, "", err
	}
	items, err = meta.ExtractList(list)
	return list, slices.DeleteFunc(items, s.foreign), list.(metav1.ListInterface).GetResourceVersion(), err
}

// listInLater is for a namespace that the trial has created. It returns no version if the operator may not list the kind there.
// An operator with such a role has a cache for its own namespace alone, so that is no fault of it.
func (s *source) listInLater(ctx context.Context, namespace string) (items []runtime.Object, version string, err error) {
	if _, denied := s.denied.Load(namespace); denied {
		return nil, "", nil
	}
	_, items, version, err = s.listIn(context.WithValue(ctx, ownRequestKey{}, true), namespace)
	if apierrors.IsForbidden(err) {
		s.denied.Store(namespace, true)
		return nil, "", nil
	}
	return items, version, err
}
