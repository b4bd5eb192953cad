// Package replica keeps a copy of all that a simulated control plane has in etcd. Once [Replica.CatchUp] has returned,
// the copy holds every write that had returned before the call, so reading it is as good as a list from the API server.
//
// One watch on all keys feeds the copy. Every revision of etcd shows in that watch, so catching up takes one small
// request for the latest revision, however many kinds are read afterwards. The API server does no work for any of it.
package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// resumePause keeps a watch that breaks at once from being opened again in a tight loop.
const resumePause = 50 * time.Millisecond

var errStopped = errors.New("the control plane is no longer followed")

// Replica is the copy. Its methods may be called from many goroutines.
type Replica struct {
	etcd    connection
	life    context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu        sync.RWMutex
	entries   map[string]map[Location]*Entry // by namespace
	revision  int64                          // the listeners have been told of all up to this one
	moved     chan struct{}                  // closed and replaced when the revision grows
	listeners map[*func(Change)]struct{}
}

// Change is a new version of an object, or the last version of one that has gone.
type Change struct {
	*Entry
	Gone bool
}

// Start copies the etcd that listens on a Unix socket. The context bounds the call, not the Replica's life.
func Start(ctx context.Context, socket string) (*Replica, error) {
	r := &Replica{etcd: dial(socket), entries: map[string]map[Location]*Entry{}, moved: make(chan struct{}), listeners: map[*func(Change)]struct{}{}}
	r.life, r.cancel = context.WithCancel(context.Background())
	r.running.Go(func() { wait.UntilWithContext(r.life, r.follow, resumePause) })
	if err := r.CatchUp(ctx); err != nil {
		r.Stop()
		return nil, fmt.Errorf("copy etcd: %w", err)
	}
	return r, nil
}

// Stop ends the watch.
func (r *Replica) Stop() {
	r.cancel()
	r.running.Wait()
	r.etcd.CloseIdleConnections()
}

// follow returns when the watch breaks. It watches before it lists, as etcd serves a watch that starts in the past up to 100 ms late.
func (r *Replica) follow(ctx context.Context) {
	watch, err := r.etcd.watch(ctx)
	if err != nil {
		return
	}
	defer watch.Body.Close()
	entries, listed, err := r.etcd.list(ctx)
	if err != nil {
		return
	}
	r.apply(r.changesTo(entries), listed)
	for {
		changes, err := watch.changes()
		if err != nil {
			return
		}
		if changes = slices.DeleteFunc(changes, func(c Change) bool { return c.modified <= listed }); len(changes) > 0 {
			r.apply(changes, changes[len(changes)-1].modified)
		}
	}
}

// changesTo returns what makes the copy equal to a list.
func (r *Replica) changesTo(entries []*Entry) (changes []Change) {
	old := map[Location]*Entry{}
	for _, namespace := range r.entries { // only this goroutine writes
		maps.Copy(old, namespace)
	}
	for _, entry := range entries {
		before := old[entry.Location]
		if delete(old, entry.Location); before != nil && before.Created != entry.Created {
			changes = append(changes, Change{Entry: before, Gone: true})
		}
		if before == nil || before.modified != entry.modified {
			changes = append(changes, Change{Entry: entry})
		}
	}
	for _, entry := range old {
		changes = append(changes, Change{Entry: entry, Gone: true})
	}
	return changes
}

func (r *Replica) apply(changes []Change, revision int64) {
	changes = slices.DeleteFunc(changes, func(c Change) bool { return !strings.HasPrefix(c.key, "/registry/") })
	r.mu.Lock()
	for i, c := range changes {
		namespace := r.entries[c.Namespace]
		switch last := namespace[c.Location]; {
		case !c.Gone && namespace == nil:
			r.entries[c.Namespace] = map[Location]*Entry{c.Location: c.Entry}
		case !c.Gone:
			namespace[c.Location] = c.Entry
		case last != nil:
			changes[i].Entry = last
			if delete(namespace, c.Location); len(namespace) == 0 {
				delete(r.entries, c.Namespace)
			}
		}
	}
	listeners := slices.Collect(maps.Keys(r.listeners))
	r.mu.Unlock()
	for _, c := range changes {
		for _, listener := range listeners {
			(*listener)(c)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.moved)
	r.revision, r.moved = revision, make(chan struct{})
}

// Listen has a function told of each later change, in order, once the copy has it. The function must not block.
// It may still be told of a change that was under way when stop was called.
func (r *Replica) Listen(listener func(Change)) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listeners[&listener] = struct{}{}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.listeners, &listener)
	}
}

// CatchUp returns once the copy and its listeners have every write that returned before the call.
func (r *Replica) CatchUp(ctx context.Context) error {
	revision, err := r.etcd.revision(ctx)
	if err != nil {
		return err
	}
	return r.reach(ctx, revision)
}

func (r *Replica) reach(ctx context.Context, revision int64) error {
	for {
		r.mu.RLock()
		reached, moved := r.revision >= revision, r.moved
		r.mu.RUnlock()
		if reached {
			return nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-r.life.Done():
			return errStopped
		}
	}
}

// Delete removes objects from etcd, past admission and finalizers, and returns once the copy shows that.
func (r *Replica) Delete(ctx context.Context, entries []*Entry) error {
	revision, err := r.etcd.delete(ctx, entries)
	if err != nil {
		return err
	}
	return r.reach(ctx, revision)
}
