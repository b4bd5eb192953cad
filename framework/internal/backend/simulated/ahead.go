package simulated

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// ahead holds the namespaces that have been made for trials to come. One is made while a trial is torn down, and
// Kubernetes gives it an account and the root certificate meanwhile. Trials that run one after another never see another's.
type ahead struct {
	mu     sync.Mutex
	closed int                          // how many trials have ended
	next   string                       // the one that no trial has reserved, or that is being made
	made   map[string]*corev1.Namespace // as they were created, until a trial opens them
}

// makeAhead makes a namespace unless one waits. It passes over the first trial, which may be the only one.
func (c *cluster) makeAhead() {
	a, name := &c.ahead, trialname.New()
	a.mu.Lock()
	a.closed++
	wanted := a.closed > 1 && a.next == ""
	if wanted {
		a.next = name
	}
	a.mu.Unlock()
	if !wanted {
		return
	}
	ctx, cancel := context.WithTimeout(c.controlPlane.Alive(), requestGrace)
	defer cancel()
	namespace, err := c.createNamespace(ctx, name)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.next = "" // the next trial makes its own, and reports what is wrong
		return
	}
	a.made[name] = namespace
}

func (a *ahead) reserve() (name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.made[a.next] != nil {
		name, a.next = a.next, ""
	}
	return name
}

// take returns nil for a name that has not been made ahead.
func (a *ahead) take(name string) *corev1.Namespace {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.made, name)
	return a.made[name]
}

// namespaceFor returns a trial's first namespace. One that was made ahead is made afresh if anybody has touched it.
func (c *cluster) namespaceFor(ctx context.Context, name string) (*corev1.Namespace, error) {
	if made := c.ahead.take(name); made != nil {
		if c.untouched(ctx, made) {
			return made, nil
		}
		if err := c.remove(ctx, made, nil); err != nil {
			return nil, err
		}
	}
	return c.createNamespace(ctx, name)
}

func (c *cluster) untouched(ctx context.Context, made *corev1.Namespace) bool {
	if c.stored.CatchUp(ctx) != nil {
		return false
	}
	now := c.stored.Get(replica.Location{Resource: replica.Namespaces, Name: made.Name})
	return now != nil && now.Version() == made.ResourceVersion && !slices.ContainsFunc(c.stored.In(made.Name), func(e *replica.Entry) bool {
		given := e.Resource == replica.ConfigMaps && e.Name == kinds.RootCA || e.Resource == replica.Accounts && e.Name == "default"
		return !given || e.Changed()
	})
}

func (c *cluster) createNamespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:        name,
		Labels:      map[string]string{trialname.Label: name},
		Annotations: map[string]string{trialname.NodeSelector: trialname.Label + "=" + name},
	}}
	if c.warm != nil {
		namespace.Labels[clientLabel] = c.warm.ID
	}
	namespace, err := c.controlPlane.Client().CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if err != nil {
		c.littered.Store(true) // it may have been made though no answer came
	}
	return namespace, err
}

// discard removes those of the namespaces that were made ahead, and that no trial has opened.
func (c *cluster) discard(ctx context.Context, names ...string) (err error) {
	for _, name := range names {
		if made := c.ahead.take(name); made != nil {
			err = errors.Join(err, c.remove(ctx, made, nil))
		}
	}
	if err != nil {
		c.littered.Store(true)
	}
	return err
}

func (a *ahead) names() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Keys(a.made))
}

func (s *started) Reserve() string { return s.shared.ahead.reserve() }

func (s *started) Release(ctx context.Context, namespace string) error {
	return s.shared.discard(ctx, namespace)
}
