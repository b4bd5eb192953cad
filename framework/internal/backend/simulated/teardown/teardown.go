// Package teardown removes trials from a simulated cluster. No finalizer or webhook can hold that up,
// it takes a few requests whatever kinds a trial used, and watchers see ordinary deletions.
//
// It deletes the namespace through the API, so that nothing new is admitted there. Then it lists the keys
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

	turn   chan struct{} // held for a pass
	mu     sync.Mutex
	trials map[string]*trial
}

type trial struct {
	since   int64 // nothing of the trial was written before this revision
	removed time.Time
	// close has the API server refuse new objects in the namespace, and returns the revision of that write, or 0.
	close func() int64
}

// New returns a Janitor for the API server whose etcd listens on the socket.
func New(client kubernetes.Interface, etcdSocket string) *Janitor {
	return &Janitor{client: client, etcd: dialEtcd(etcdSocket), turn: make(chan struct{}, 1), trials: map[string]*trial{}}
}

// Close drops the connections to etcd.
func (j *Janitor) Close() { j.etcd.http.CloseIdleConnections() }

// Spare makes sure that a new trial is not taken for a removed one of the same name.
func (j *Janitor) Spare(namespace string) {
	j.mu.Lock()
	t := j.trials[namespace]
	j.mu.Unlock()
	if t == nil {
		return
	}
	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	j.mu.Lock()
	defer j.mu.Unlock()
	if !t.removed.IsZero() {
		delete(j.trials, namespace)
	}
}

// Remove deletes a namespace with all that is in it, and the cluster-scoped objects made since that carry its trial label.
// The namespace is as it was created, or has no resource version.
func (j *Janitor) Remove(ctx context.Context, namespace *corev1.Namespace) error {
	t := &trial{close: sync.OnceValue(func() int64 {
		// Should the API server not agree, deleting the key has the same effect.
		var closed corev1.Namespace
		_ = j.client.CoreV1().RESTClient().Delete().Resource("namespaces").Name(namespace.Name).Do(ctx).Into(&closed)
		revision, _ := strconv.ParseInt(closed.ResourceVersion, 10, 64)
		return revision
	})}
	go t.close() // while the keys are listed
	defer t.close()
	t.since, _ = strconv.ParseInt(namespace.ResourceVersion, 10, 64)
	j.mu.Lock()
	j.trials[namespace.Name] = t
	j.mu.Unlock()

	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return fmt.Errorf("remove trial %s: %w", namespace.Name, context.Cause(ctx))
	}
	if !t.removed.IsZero() {
		return nil
	}
	j.mu.Lock()
	maps.DeleteFunc(j.trials, func(_ string, t *trial) bool { return !t.removed.IsZero() && time.Since(t.removed) > linger })
	batch := maps.Clone(j.trials)
	j.mu.Unlock()
	if err := j.pass(ctx, batch); err != nil {
		return fmt.Errorf("remove trial %s: %w", namespace.Name, err)
	}
	for _, t := range batch {
		if t.removed.IsZero() {
			t.removed = time.Now()
		}
	}
	return nil
}

func (j *Janitor) pass(ctx context.Context, batch map[string]*trial) error {
	since := int64(math.MaxInt64)
	for _, t := range batch {
		since = min(since, t.since)
	}
	strangers := map[string]bool{} // cluster-scoped keys that have been looked at
	for {
		keys, listed, err := j.etcd.keys(ctx, since)
		if err != nil {
			return err
		}
		expected := listed + 1 // the revision after our deletion, if nobody else writes
		for _, t := range batch {
			if t.close() > listed {
				expected++
			}
		}
		var doomed, unknown []string
		for _, entry := range keys {
			key := string(entry.Key)
			at := locate(key)
			if t := batch[at.name]; at.resource == "namespaces" && t != nil && t.since == 0 {
				t.since = entry.Created
			}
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
			if t := batch[labelsOf(object.Value)[trialname.Label]]; t != nil && object.Created >= t.since {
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
func isNodeOf(batch map[string]*trial, node string) bool {
	for namespace := range batch {
		if strings.HasPrefix(node, namespace+"-") {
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
