package workloads

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// Replicated follows the workloads of a simulated cluster in the copy of its etcd.
type Replicated struct {
	Client  kubernetes.Interface
	Replica *replica.Replica
}

var stored = []replica.Resource{replica.Pods, replica.Events, replica.StatefulSets, replica.Deployments, replica.ReplicaSets, replica.DaemonSets, replica.Jobs}

// Until implements [Follower].
func (r Replicated) Until(ctx context.Context, trial Trial, done func(*Snapshot) bool) (*Snapshot, error) {
	changed := make(chan struct{}, 1)
	defer r.Replica.Listen(func(c replica.Change) {
		if len(changed) == 0 && slices.Contains(trial.Namespaces, c.Namespace) && slices.Contains(stored, c.Resource) {
			if object, _ := c.Object(); !routine(object) {
				changed <- struct{}{}
			}
		}
	})()
	promising := func() bool {
		s, err := r.look(trial)
		return err != nil || done(s)
	}
	return until(ctx, changed, promising, func() (*Snapshot, error) { return r.read(ctx, trial) }, done)
}

// routine is true for an event that is no warning.
func routine(object runtime.Object) bool {
	event, ok := object.(*corev1.Event)
	return ok && event.Type != corev1.EventTypeWarning
}

func (r Replicated) look(trial Trial) (*Snapshot, error) {
	var entries []*replica.Entry
	for _, namespace := range trial.Namespaces {
		entries = append(entries, r.Replica.In(namespace, stored...)...)
	}
	objects, err := replica.Objects[runtime.Object](entries...)
	return snapshotOf(trial, slices.DeleteFunc(objects, routine)), err
}

func (r Replicated) read(ctx context.Context, trial Trial) (*Snapshot, error) {
	if err := r.Replica.CatchUp(ctx); err != nil {
		return nil, err
	}
	s, err := r.look(trial)
	if err != nil {
		return nil, err
	}
	return s.complete(ctx, r.Client)
}
