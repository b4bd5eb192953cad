package traffic

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/report"
)

// Recorder holds the record of one trial's operator, and the faults that are armed for it.
// It outlasts a restart of the operator. Its methods may be called from many goroutines.
type Recorder struct {
	// Mapper knows the kinds of the cluster.
	Mapper meta.RESTMapper
	// Namespace is the trial's, which a message need not name.
	Namespace string
	// MissingRight, if set, is told of each request that the operator's roles do not allow, with the rule that would.
	MissingRight func(error)

	readsEndpoints atomic.Bool
	selectedBy     sync.Map // the keys of labels
	views          views

	mu       sync.Mutex
	journal  journal
	faults   []*armedFault
	sabotage sabotageState
}

// Sender is the operator whose requests a transport carries. The Recorder holds no lock while it calls these functions.
type Sender struct {
	// Life ends when the operator is stopped. No request gets out after that.
	Life context.Context
	// Restart ends the operator as a crash would, and starts it afresh.
	Restart func()
	// Notify is called after each write and each fault. With progress, it may have changed what the operator does next.
	Notify func(progress bool)
	// Reconciling, if set, returns the reconcile that a request is part of, or nil.
	Reconciling func(*http.Request) Reconcile
	// Aside is for the requests that a process makes for its own sake. They need their rights, but are neither recorded nor disturbed.
	Aside bool
}

// Reconcile is one run of a reconciler, as a runner that can see into the operator knows it.
type Reconcile interface {
	// Name is that of the object being reconciled.
	Name() string
	// Read is told of each get and list.
	Read(schema.GroupKind)
	// Wrote is told of each write and each dry run.
	Wrote(w Write, dryRun bool)
}

// Transport returns the round tripper that passes the sender's requests on to next.
func (r *Recorder) Transport(sender Sender, next http.RoundTripper) http.RoundTripper {
	return &transport{recorder: r, sender: sender, next: next}
}

// Writes returns the finished writes, in the order in which they finished.
func (r *Recorder) Writes() []Write { return r.WritesSince(0) }

// WritesSince returns the finished writes after the first count.
func (r *Recorder) WritesSince(count int) []Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.journal.writes[count:])
}

// WriteCount is how many writes have finished.
func (r *Recorder) WriteCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.journal.writes)
}

// ChangesSince returns those writes after the first count that gave an object a new version.
func (r *Recorder) ChangesSince(count int) (changes []Write) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, indexes := range r.journal.changes {
		first, _ := slices.BinarySearch(indexes, count)
		for _, i := range indexes[first:] {
			changes = append(changes, r.journal.writes[i])
		}
	}
	return changes
}

// ReadsEndpoints reports whether the operator has ever got, listed or watched Endpoints or EndpointSlices.
func (r *Recorder) ReadsEndpoints() bool { return r.readsEndpoints.Load() }

// SelectsBy reports whether the operator has ever listed or watched by a label.
func (r *Recorder) SelectsBy(label string) bool {
	_, has := r.selectedBy.Load(label)
	return has
}

func (r *Recorder) noteSelector(text string) {
	requirements, _ := labels.ParseToRequirements(text) // the API server says what is wrong with it
	for _, requirement := range requirements {
		r.selectedBy.Store(requirement.Key(), true)
	}
}

// HotLoop returns a [*HotLoopError] if the writes after the first count change one object again and again.
func (r *Recorder) HotLoop(count int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return report.Blame("hot loop", r.journal.hotLoop(count))
}

// record adds a write and reports whether it may have changed anything.
func (r *Recorder) record(w Write) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.journal.record(w)
}
