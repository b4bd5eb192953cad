package traffic

import (
	"context"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Sabotage is one effect on one write of a run. The zero value does nothing.
type Sabotage struct {
	Effect Effect
	// At chooses the write. It is shown each one before it is sent, with no outcome yet, until it says true.
	// It runs under the Recorder's lock.
	At func(Write) bool
}

// holdLimit frees a reconciler that waits, within a reconcile, for its cache to show its own write.
const holdLimit = 5 * time.Second

type sabotageState struct {
	Sabotage
	struck bool
	hold   *hold // nil unless watches are being held back
}

// hold keeps the events of one kind from the operator.
type hold struct {
	kind     schema.GroupKind
	by       Reconcile // in which the write was sent, or nil
	claimed  bool
	timer    *time.Timer
	released chan struct{}
}

// Arm sets the Recorder's one sabotage.
func (r *Recorder) Arm(s Sabotage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sabotage.Sabotage = s
}

// Struck reports whether the sabotage has found its write.
func (r *Recorder) Struck() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sabotage.struck
}

// strike reports whether c is the write to sabotage. The caller holds the lock.
func (r *Recorder) strike(c call, by Reconcile) bool {
	s := &r.sabotage
	if s.At == nil || s.struck || !s.At(Write{Ref: c.ref(), Number: r.journal.sent, Verb: c.Verb, Subresource: c.Subresource, Sent: c.sent()}) {
		return false
	}
	s.struck = true
	if s.Effect == StaleCache {
		s.hold = &hold{kind: c.kind.GroupKind(), by: by, timer: time.AfterFunc(holdLimit, r.ReleaseWatches), released: make(chan struct{})}
	}
	return true
}

// Holds reports whether the events of a kind are being held back.
func (r *Recorder) Holds(kind schema.GroupKind) bool {
	select {
	case <-r.released(kind):
		return false
	default:
		return true
	}
}

// ClaimHold is for a reconcile that has just ended. It says true, once, to the reconcile whose write
// began a hold, or to the first that asks if that write was no part of one. The caller then releases the watches.
func (r *Recorder) ClaimHold(by Reconcile) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.sabotage.hold
	if h == nil || h.claimed || h.by != nil && h.by != by {
		return false
	}
	h.claimed = true
	return true
}

// ReleaseWatches lets the events that were held back flow again.
func (r *Recorder) ReleaseWatches() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.sabotage.hold; h != nil && h.timer != nil {
		h.timer.Stop()
		h.timer = nil
		close(h.released)
	}
}

var notHeld = func() chan struct{} { c := make(chan struct{}); close(c); return c }()

// released returns a channel that is closed once the events of a kind may flow.
func (r *Recorder) released(kind schema.GroupKind) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.sabotage.hold; h != nil && h.kind == kind {
		return h.released
	}
	return notHeld
}

// watchBody is the stream of a watch. What arrives on it during a hold is passed on when that ends.
type watchBody struct {
	io.ReadCloser
	recorder *Recorder
	kind     schema.GroupKind
	open     context.Context
	close    context.CancelFunc
}

func (b watchBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	select {
	case <-b.recorder.released(b.kind):
		return n, err
	case <-b.open.Done():
		return 0, b.open.Err()
	}
}

func (b watchBody) Close() error {
	b.close()
	return b.ReadCloser.Close()
}
