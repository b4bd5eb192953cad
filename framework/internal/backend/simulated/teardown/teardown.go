// Package teardown removes trials from a simulated cluster. No finalizer or webhook can hold that up,
// it takes a few requests whatever kinds a trial used, and watchers see ordinary deletions.
//
// It deletes a trial's namespaces through the API, so that nothing new is admitted there. Then it finds the
// trial's objects in the copy of etcd, and deletes their keys directly.
package teardown

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// linger is how long a removed trial is still looked for. A create that passed admission just
// before the namespace went may reach etcd after the last look, and then goes with a later trial.
const linger = 5 * time.Second

// Janitor removes the trials of one control plane. Trials that wait for it together go in one pass.
type Janitor struct {
	client kubernetes.Interface
	stored *replica.Replica

	turn       chan struct{} // held for a pass
	mu         sync.Mutex
	namespaces map[string]*namespace
}

// namespace is one that is being removed, or has just been.
type namespace struct {
	first    bool  // its name is that of a trial, whose Nodes and cluster-scoped objects go with it
	revision int64 // the one that made it, or 0 if Remove was not told
	// These belong to whoever has the turn. Nothing of the namespace was written before it was created.
	created int64
	removed time.Time
	// close has the API server refuse new objects in the namespace.
	close func()
}

// New returns a Janitor for a control plane and the copy of its etcd.
func New(client kubernetes.Interface, stored *replica.Replica) *Janitor {
	return &Janitor{client: client, stored: stored, turn: make(chan struct{}, 1), namespaces: map[string]*namespace{}}
}

// Remove deletes the namespaces of a trial with all that is in them, and the cluster-scoped objects made since that carry
// its label. Each namespace is as it was created, or has no resource version. One that has since taken its name stays.
func (j *Janitor) Remove(ctx context.Context, first metav1.Object, others ...metav1.Object) error {
	all := map[string]*namespace{}
	for _, object := range append([]metav1.Object{first}, others...) {
		n := &namespace{first: object == first, close: sync.OnceFunc(func() { j.close(ctx, object) })}
		n.revision, _ = strconv.ParseInt(object.GetResourceVersion(), 10, 64)
		n.created = n.revision
		all[object.GetName()] = n
		go n.close() // while another pass has the turn
		defer n.close()
	}
	j.mu.Lock()
	for name, n := range all {
		// Another trial may have taken the name after this one's namespace had gone.
		if other := j.namespaces[name]; other == nil || n.revision == 0 || other.revision <= n.revision {
			j.namespaces[name] = n
		}
	}
	j.mu.Unlock()

	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return fmt.Errorf("remove trial %s: %w", first.GetName(), context.Cause(ctx))
	}
	if !all[first.GetName()].removed.IsZero() {
		return nil
	}
	j.mu.Lock()
	maps.DeleteFunc(j.namespaces, func(_ string, n *namespace) bool { return !n.removed.IsZero() && time.Since(n.removed) > linger })
	batch := maps.Clone(j.namespaces)
	j.mu.Unlock()
	if err := j.pass(ctx, maps.Clone(batch)); err != nil {
		return fmt.Errorf("remove trial %s: %w", first.GetName(), err)
	}
	for _, n := range batch {
		if n.removed.IsZero() {
			n.removed = time.Now()
		}
	}
	return nil
}

// close ignores a refusal, since deleting the key has the same effect.
func (j *Janitor) close(ctx context.Context, object metav1.Object) {
	_ = j.client.CoreV1().Namespaces().Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
}

func (j *Janitor) pass(ctx context.Context, batch map[string]*namespace) error {
	for _, n := range batch {
		n.close()
	}
	if err := j.stored.CatchUp(ctx); err != nil {
		return err
	}
	for {
		doomed := j.doomed(batch)
		if len(doomed) == 0 {
			return nil
		}
		for _, entry := range doomed {
			if entry.Resource == replica.Services {
				j.freeService(ctx, entry.Location)
			}
		}
		if err := j.stored.Delete(ctx, doomed); err != nil {
			return err
		}
	}
}

// spared are the cluster-scoped resources whose labels do not count: deleting a key of theirs would strand others.
var spared = []replica.Resource{replica.Namespaces, replica.CRDs, "ranges", "ipaddresses"}

// doomed returns what is left of a batch. It takes out the names that newer namespaces have taken, and learns when the others were made.
func (j *Janitor) doomed(batch map[string]*namespace) (doomed []*replica.Entry) {
	// Objects are read before their namespace is, or they could be those of one that is newer still.
	since, clusterScoped := int64(math.MaxInt64), j.stored.In("")
	for name, n := range batch {
		contents := j.stored.In(name)
		if entry := j.stored.Get(replica.Location{Resource: replica.Namespaces, Name: name}); entry != nil {
			if n.created == 0 && n.removed.IsZero() {
				n.created = entry.Created
			}
			if entry.Created > n.created {
				delete(batch, name)
				continue
			}
			contents = append(contents, entry)
		}
		doomed, since = append(doomed, contents...), min(since, n.created)
	}
	for _, entry := range clusterScoped {
		if entry.Created < since || slices.Contains(spared, entry.Resource) {
			continue
		}
		// An older object is not the trial's, whoever has copied the label to it.
		n := batch[entry.Labels()[trialname.Label]]
		if n != nil && n.first && entry.Created >= n.created || entry.Resource == replica.Nodes && isNodeOf(batch, entry.Name) {
			doomed = append(doomed, entry)
		}
	}
	return doomed
}

// isNodeOf knows the Nodes that the backend made by their names, whatever has become of their labels.
func isNodeOf(batch map[string]*namespace, node string) bool {
	for name, n := range batch {
		if n.first && strings.HasPrefix(node, name+"-") {
			return true
		}
	}
	return false
}

// freeService deletes through the API, which frees the address and the ports at once.
// If that fails, the API server's repair loop frees them within minutes.
func (j *Janitor) freeService(ctx context.Context, at replica.Location) {
	request := j.client.CoreV1().RESTClient().Delete().Namespace(at.Namespace).Resource("services").Name(at.Name)
	deleted, _ := request.Do(ctx).Get()
	if service, ok := deleted.(*corev1.Service); ok && len(service.Finalizers) > 0 {
		strip := []byte(`{"metadata":{"finalizers":null}}`)
		_, _ = j.client.CoreV1().Services(at.Namespace).Patch(ctx, at.Name, types.MergePatchType, strip, metav1.PatchOptions{})
	}
}
