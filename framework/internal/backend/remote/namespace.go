package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/discover"
	"github.com/seatrial/seatrial/framework/internal/object/finalizers"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

const (
	undoTimeout = time.Minute
	// releaseTime is how long the cluster's controllers get to let go of what is in the namespace.
	// After that the namespace is left to go when they have.
	releaseTime = 15 * time.Second
)

// spared are the cluster-scoped types that teardown never deletes, whatever their labels.
// Deleting one would take along things that the trial did not make.
var spared = []schema.GroupResource{
	{Resource: "nodes"},
	{Resource: "namespaces"},
	{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
}

// Namespace is a namespace that this process created.
type Namespace struct {
	// Owner may be nil; see [backend.Request].
	Owner backend.Owner

	cluster   *Cluster
	name      string
	uid       types.UID
	created   time.Time
	secondary bool // the trial has made it, so no cluster-scoped object has its name as a label

	mu      sync.Mutex
	adopted []*Namespace
}

// CreateNamespace makes a namespace that accepts pods at once. It never adopts one that exists.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) (*Namespace, error) {
	core := c.Client.CoreV1()
	created, err := core.Namespaces().Create(ctx, &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{trialname.Label: name}},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("create namespace %s: %w", name, err)
	}
	ns := c.namespaceOf(created)

	// Pods are refused until this account exists, and its controller takes a moment.
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	if _, err := core.ServiceAccounts(name).Create(ctx, account, metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
		defer cancel()
		return nil, errors.Join(fmt.Errorf("create the service account of %s: %w", name, err), ns.Remove(ctx))
	}
	return ns, nil
}

func (c *Cluster) namespaceOf(obj metav1.Object) *Namespace {
	return &Namespace{cluster: c, name: obj.GetName(), uid: obj.GetUID(), created: obj.GetCreationTimestamp().Time}
}

// Adopt implements that method of [backend.Place].
func (n *Namespace) Adopt(_ context.Context, kind schema.GroupKind, obj metav1.Object) error {
	if kind == kinds.Namespace {
		other := n.cluster.namespaceOf(obj)
		other.Owner, other.secondary = n.Owner, true
		n.mu.Lock()
		defer n.mu.Unlock()
		n.adopted = append(n.adopted, other)
	}
	return nil
}

// Remove deletes the namespace and those that it has adopted, all that is in them, and those of its trial's cluster-scoped
// objects that carry the label. It takes off the trial's finalizers, since the reconcilers that would have done so have stopped.
func (n *Namespace) Remove(ctx context.Context) error {
	n.mu.Lock()
	all := append(slices.Clone(n.adopted), n)
	n.mu.Unlock()
	var group errgroup.Group
	for _, each := range all {
		group.Go(func() error {
			if err := each.remove(ctx); err != nil {
				return fmt.Errorf("remove namespace %s: %w", each.name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (n *Namespace) remove(ctx context.Context) error {
	api := n.cluster.Client.CoreV1().Namespaces()
	err := api.Delete(ctx, n.name, *metav1.NewPreconditionDeleteOptions(string(n.uid)))
	if apierrors.IsConflict(err) {
		// Either another namespace has the name now, or an old server objects to a second deletion.
		var live *corev1.Namespace
		if live, err = api.Get(ctx, n.name, metav1.GetOptions{}); err == nil && live.UID != n.uid {
			return nil
		}
	}
	// Anybody may take the name of an adopted namespace once it is gone.
	if client.IgnoreNotFound(err) != nil || err != nil && n.secondary {
		return client.IgnoreNotFound(err)
	}

	scopes, complete, err := n.scopes(ctx)
	if err != nil {
		return err
	}
	var left remains
	deadline := time.Now().Add(releaseTime)
	err = wait.PollUntilContextCancel(ctx, PollInterval, true, func(ctx context.Context) (bool, error) {
		found, err := purge(ctx, scopes)
		if err == nil {
			left = found
		}
		return len(left.going) == 0 && (len(left.held) == 0 || time.Now().After(deadline)), err
	})
	if names := slices.Concat(left.going, left.held); err != nil && len(names) > 0 {
		return fmt.Errorf("%w; still there: %s", err, strings.Join(names, ", "))
	}
	if err != nil {
		return err
	}
	if !complete || len(left.held) > 0 || slices.ContainsFunc(scopes, func(s *scope) bool { return s.namespaced && s.denied }) {
		return nil // what is held, or could not be seen, is left to the namespace controller
	}
	return n.finalize(ctx)
}

// finalize does what the namespace controller would do five seconds later.
func (n *Namespace) finalize(ctx context.Context) error {
	api := n.cluster.Client.CoreV1().Namespaces()
	return wait.PollUntilContextCancel(ctx, PollInterval, true, func(ctx context.Context) (bool, error) {
		live, err := api.Get(ctx, n.name, metav1.GetOptions{})
		if err != nil || live.UID != n.uid {
			return true, client.IgnoreNotFound(err)
		}
		live.Spec.Finalizers = slices.DeleteFunc(live.Spec.Finalizers, func(name corev1.FinalizerName) bool { return name == corev1.FinalizerKubernetes })
		live.Finalizers, _ = finalizers.Strip(live, func(name string) bool { return n.honours(live, name) })
		_, err = api.Finalize(ctx, live, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return false, nil
		}
		if apierrors.IsForbidden(err) {
			return true, nil
		}
		return true, client.IgnoreNotFound(err)
	})
}

// scopes lists where the trial's objects can be. It is not complete while an aggregated API is down.
func (n *Namespace) scopes(ctx context.Context) (scopes []*scope, complete bool, err error) {
	lists, err := discover.Preferred(ctx, n.cluster.Client.Discovery())
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, false, err
	}
	complete = err == nil
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, false, err
		}
		for _, resource := range list.APIResources {
			gvr := version.WithResource(resource.Name)
			s := &scope{of: n, kind: version.WithKind(resource.Kind).GroupKind(), resource: gvr.GroupResource(), namespaced: resource.Namespaced}
			switch {
			case resource.Namespaced:
				s.api = n.cluster.metadata.Resource(gvr).Namespace(n.name)
			case n.secondary || slices.Contains(spared, s.resource):
				continue
			default:
				s.api, s.selector = n.cluster.metadata.Resource(gvr), trialname.Label+"="+n.name
			}
			scopes = append(scopes, s)
		}
	}
	return scopes, complete, nil
}
