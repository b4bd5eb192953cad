// Package ownership knows which objects are a trial's: those in its namespaces, those that its test or
// its reconciler created elsewhere, and those that Kubernetes made for any of them. It knows them by UID.
//
// It learns by carrying the trial's requests. On a cluster that has other users
// it also refuses writes to the objects of others, and hides those from the reconciler.
package ownership

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

var namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")

// Object is something that the trial created outside its namespace.
type Object struct {
	Kind            schema.GroupVersionKind
	Resource        schema.GroupVersionResource
	Namespace, Name string
	UID             types.UID
}

// Set is the objects of one trial. Its methods may be called from many goroutines.
type Set struct {
	namespace string
	api       dynamic.Interface
	mapper    meta.RESTMapper
	ended     atomic.Bool
	host      Host
	// These are set by Guard.
	refused func(error)
	since   time.Time // when the namespace was made, by the API server's clock

	mu         sync.Mutex
	namespaces []string      // the first, and then those that the trial has created
	grown      chan struct{} // closed and replaced when there is one more
	created    []Object
	claimants  []*claimant
	verdicts   map[types.UID]bool // true for the trial's objects, and false for owners that were found not to be
	managers   map[string]bool    // the field managers under which the trial has written
	added      map[string]bool    // the finalizers that its writes have added to some object
	sending    map[chan struct{}]bool
}

// New returns the Set of the trial that has a namespace. It needs [Set.Connect] before it carries a request.
func New(namespace string) *Set {
	return &Set{
		namespace: namespace, namespaces: []string{namespace}, grown: make(chan struct{}), verdicts: map[types.UID]bool{},
		managers: map[string]bool{}, added: map[string]bool{}, sending: map[chan struct{}]bool{},
	}
}

// Connect gives the Set a client of its own to look objects up with, and the cluster to tell of what the trial creates.
func (s *Set) Connect(api dynamic.Interface, mapper meta.RESTMapper, host Host) {
	s.api, s.mapper, s.host = api, mapper, host
}

// Guard turns on the protection of other users' objects. The function is told of each write that is refused.
func (s *Set) Guard(ctx context.Context, refused func(error)) error {
	namespace, err := s.api.Resource(namespaces).Get(ctx, s.namespace, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("read the trial's namespace: %w", err)
	}
	s.refused, s.since = refused, namespace.GetCreationTimestamp().Time
	s.judge(namespace.GetUID(), true)
	return nil
}

// Guarded reports whether Guard has succeeded. A nil Set is not guarded.
func (s *Set) Guarded() bool { return s != nil && s.refused != nil }

// Created lists, oldest first, what the trial has created outside its namespace. Events are left to expire.
func (s *Set) Created() []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.created)
}

// HasCreated reports whether the trial ever created a cluster-scoped object of that name.
func (s *Set) HasCreated(kind schema.GroupKind, name string) bool {
	return slices.ContainsFunc(s.Created(), func(o Object) bool { return o.Kind.GroupKind() == kind && o.Namespace == "" && o.Name == name })
}

// Flush waits for the answers to the writes that are under way, any of which may have created an object.
func (s *Set) Flush(ctx context.Context) error {
	s.mu.Lock()
	sending := slices.Collect(maps.Keys(s.sending))
	s.mu.Unlock()
	for _, answered := range sending {
		select {
		case <-answered:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (s *Set) judge(uid types.UID, ours bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verdicts[uid] = s.verdicts[uid] || ours
}

func (s *Set) verdict(uid types.UID) (ours, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ours, known = s.verdicts[uid]
	return ours, known
}
