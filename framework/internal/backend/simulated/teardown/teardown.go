// Package teardown removes trials from a simulated cluster. No finalizer or webhook can hold that up,
// it takes a few requests whatever kinds a trial used, and watchers see ordinary deletions.
//
// It deletes a trial's namespaces through the API, so that nothing new is admitted there. Then it lists the keys
// in etcd that were written since the trial began, and deletes those of the trial directly.
package teardown

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// linger is how long a removed trial is still looked for. A create that passed admission just
// before the namespace went may reach etcd after the last look, and then goes with a later trial.
const linger = 5 * time.Second

// Janitor removes the trials of one control plane. Trials that wait for it together go in one pass.
type Janitor struct {
	client kubernetes.Interface
	etcd   etcd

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
	// close has the API server refuse new objects in the namespace, and returns the revision of that write, or 0.
	close func() int64
}

// New returns a Janitor for the API server whose etcd listens on the socket.
func New(client kubernetes.Interface, etcdSocket string) *Janitor {
	return &Janitor{client: client, etcd: dialEtcd(etcdSocket), turn: make(chan struct{}, 1), namespaces: map[string]*namespace{}}
}

// Close drops the connections to etcd.
func (j *Janitor) Close() { j.etcd.http.CloseIdleConnections() }

// Remove deletes the namespaces of a trial with all that is in them, and the cluster-scoped objects made since that carry
// its label. Each namespace is as it was created, or has no resource version. One that has since taken its name stays.
func (j *Janitor) Remove(ctx context.Context, first metav1.Object, others ...metav1.Object) error {
	all := map[string]*namespace{}
	for _, object := range append([]metav1.Object{first}, others...) {
		n := &namespace{first: object == first, close: sync.OnceValue(func() int64 { return j.close(ctx, object) })}
		n.revision, _ = strconv.ParseInt(object.GetResourceVersion(), 10, 64)
		n.created = n.revision
		all[object.GetName()] = n
		go n.close() // while the keys are listed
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
func (j *Janitor) close(ctx context.Context, object metav1.Object) (revision int64) {
	var closed corev1.Namespace
	_ = j.client.CoreV1().RESTClient().Delete().Resource("namespaces").Name(object.GetName()).
		Body(metav1.NewPreconditionDeleteOptions(string(object.GetUID()))).Do(ctx).Into(&closed)
	revision, _ = strconv.ParseInt(closed.ResourceVersion, 10, 64)
	return revision
}

// dropSuccessors takes out of a batch the names that newer namespaces have taken, and learns when the others were made.
func dropSuccessors(batch map[string]*namespace, keys []keyValue) {
	for _, entry := range keys {
		name, isNamespace := strings.CutPrefix(string(entry.Key), "/registry/namespaces/")
		switch n := batch[name]; {
		case !isNamespace || n == nil:
		case n.created == 0 && n.removed.IsZero():
			n.created = entry.Created
		case entry.Created > n.created:
			delete(batch, name)
		}
	}
}

func (j *Janitor) pass(ctx context.Context, batch map[string]*namespace) error {
	since := int64(math.MaxInt64)
	for _, n := range batch {
		since = min(since, n.created)
	}
	strangers := map[string]bool{} // cluster-scoped keys that have been looked at
	for {
		keys, listed, err := j.etcd.keys(ctx, since)
		if err != nil {
			return err
		}
		expected := listed + 1 // the revision after our deletion, if nobody else writes
		dropSuccessors(batch, keys)
		for _, n := range batch {
			if n.close() > listed {
				expected++
			}
		}
		var doomed, unknown []string
		for _, entry := range keys {
			key := string(entry.Key)
			at := locate(key)
			switch {
			case at.resource == "namespaces" && batch[at.name] != nil, batch[at.namespace] != nil, at.resource == "minions" && isNodeOf(batch, at.name):
				doomed = append(doomed, key)
			case at.namespace == "" && !spared[at.resource] && !strangers[key]:
				unknown, strangers[key] = append(unknown, key), true
			}
			if at.resource == "services/specs" && batch[at.namespace] != nil {
				j.freeService(ctx, at)
			}
		}
		objects, err := j.etcd.values(ctx, unknown)
		if err != nil {
			return err
		}
		for _, object := range objects {
			// An older object is not the trial's, whoever has copied the label to it.
			if n := batch[labelsOf(object.Value)[trialname.Label]]; n != nil && n.first && object.Created >= n.created {
				doomed = append(doomed, string(object.Key))
			}
		}
		if len(doomed) == 0 {
			return nil
		}
		// If ours are the only writes since the list, another look could find nothing.
		if deleted, err := j.etcd.delete(ctx, doomed); err != nil || deleted == expected && len(doomed) <= maxTxnOps {
			return err
		}
	}
}

// isNodeOf knows the Nodes that the backend made by their names, which spares reading their labels.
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
func (j *Janitor) freeService(ctx context.Context, at location) {
	request := j.client.CoreV1().RESTClient().Delete().Namespace(at.namespace).Resource("services").Name(at.name)
	deleted, _ := request.Do(ctx).Get()
	if service, ok := deleted.(*corev1.Service); ok && len(service.Finalizers) > 0 {
		strip := []byte(`{"metadata":{"finalizers":null}}`)
		_, _ = j.client.CoreV1().Services(at.namespace).Patch(ctx, at.name, types.MergePatchType, strip, metav1.PatchOptions{})
	}
}
