// Package watch follows live objects until a condition holds. The first state that the condition sees has every write
// that returned before the call. After that it sees each change, and a broken watch does not end the wait.
//
// [Until] lists each [Source] from the API server, with no cache, and then watches from the version of that list.
// A broken watch resumes from the last version seen. If the server no longer has that version, the objects are
// listed again, and only then are the changes in between seen as one.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// Source is a set of objects of one kind.
type Source struct {
	Resource dynamic.ResourceInterface
	Options  metav1.ListOptions
	// Skip, when set, hides objects.
	Skip func(*unstructured.Unstructured) bool
}

// State holds the objects of each source, sorted by name.
type State [][]*unstructured.Unstructured

// Moment is a State with the resource version that each source had reached.
type Moment struct {
	State
	versions []string
}

// resumePause keeps a watch that breaks at once from being resumed in a tight loop.
const resumePause = 200 * time.Millisecond

// Until calls done with the current state and then after every change, until done says true or fails,
// or ctx ends. The first state is read afresh, so it holds every write that has returned. A broken watch resumes.
func Until(ctx context.Context, sources []Source, done func(State) (bool, error)) error {
	return Follow(ctx, sources, func(m Moment) (bool, error) { return done(m.State) })
}

// Follow is [Until] for a caller that will ask what has been [Reached].
func Follow(ctx context.Context, sources []Source, done func(Moment) (bool, error)) error {
	streams, err := open(ctx, sources)
	if err != nil {
		return err
	}
	now := momentOf(streams)
	if ok, err := done(now); ok || err != nil {
		return err
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	type change struct {
		source  int
		objects []*unstructured.Unstructured
		version string
	}
	changes := make(chan change)
	for i, s := range streams {
		running.Go(func() {
			cancel(s.run(ctx, func() {
				select {
				case changes <- change{i, s.sorted(), s.version}:
				case <-ctx.Done():
				}
			}))
		})
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case c := <-changes:
			now = Moment{slices.Clone(now.State), slices.Clone(now.versions)}
			now.State[c.source], now.versions[c.source] = c.objects, c.version
			if ok, err := done(now); ok || err != nil {
				return err
			}
		}
	}
}

// Read returns the current state.
func Read(ctx context.Context, sources []Source) (State, error) {
	now, err := Now(ctx, sources)
	return now.State, err
}

// Now returns the current moment.
func Now(ctx context.Context, sources []Source) (Moment, error) {
	streams, err := open(ctx, sources)
	if err != nil {
		return Moment{}, err
	}
	return momentOf(streams), nil
}

func open(ctx context.Context, sources []Source) ([]*stream, error) {
	streams := make([]*stream, len(sources))
	var group errgroup.Group
	for i, source := range sources {
		streams[i] = &stream{Source: source}
		group.Go(func() error { return streams[i].list(ctx) })
	}
	if err := group.Wait(); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return streams, nil
}

func momentOf(streams []*stream) (m Moment) {
	for _, s := range streams {
		m.State, m.versions = append(m.State, s.sorted()), append(m.versions, s.version)
	}
	return m
}

type stream struct {
	Source
	version string
	objects map[string]*unstructured.Unstructured
}

func (s *stream) sorted() []*unstructured.Unstructured {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(a.GetName(), b.GetName())
	})
}

func (s *stream) hides(obj *unstructured.Unstructured) bool { return s.Skip != nil && s.Skip(obj) }

func (s *stream) list(ctx context.Context) error {
	list, err := s.Resource.List(ctx, s.Options)
	if err != nil {
		return err
	}
	s.version, s.objects = list.GetResourceVersion(), map[string]*unstructured.Unstructured{}
	for i := range list.Items {
		if obj := &list.Items[i]; !s.hides(obj) {
			s.objects[obj.GetName()] = obj
		}
	}
	return nil
}

// run watches until ctx ends or the API server refuses for good.
//
// client-go's RetryWatcher does not fit. It retries for ever when the kind is gone or cannot be watched, and when the
// request itself is refused because the version is too old. It also waits up to a second to resume, and logs to klog.
func (s *stream) run(ctx context.Context, changed func()) error {
	for {
		err := s.watch(ctx, changed)
		if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
			if err = s.list(ctx); err == nil {
				changed()
				continue
			}
		}
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
			return fmt.Errorf("watch: %w", err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(resumePause):
		}
	}
}

func (s *stream) watch(ctx context.Context, changed func()) error {
	opts := s.Options
	opts.ResourceVersion = s.version
	watcher, err := s.Resource.Watch(ctx, opts)
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		obj, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		s.version = obj.GetResourceVersion()
		switch {
		case s.hides(obj):
			continue
		case event.Type == watch.Deleted:
			delete(s.objects, obj.GetName())
		default:
			s.objects[obj.GetName()] = obj
		}
		changed()
	}
	return nil
}
