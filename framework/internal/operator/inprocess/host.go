// Package inprocess runs a trial's controllers in a manager of their own, and sits in their
// queues, informers and transport, so that it knows when they have settled and can interfere.
package inprocess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// Host is the running controllers of one trial.
type Host struct {
	cfg      Config
	log      Log
	turn     chan struct{} // see TakeTurn
	attempts sync.Map      // the *attempt that each goroutine is in

	mu      sync.Mutex
	changed chan struct{} // closed and replaced whenever anything below changes
	run     *run          // nil with no setups, and during a restart
	stopped bool
	// progress counts what can make a reconcile turn out differently from the one before:
	// events delivered, writes that changed something and faults that fired.
	progress int
	settling int // calls of PutOffRequeues that have not resumed
	// fruitful counts the early retries that have changed something, since settling was last zero.
	fruitful int
	outcomes outcomes
	journal  journal
	faults   []*armedFault
	sabotage sabotageState
	restarts sync.WaitGroup
}

// run is one life of the manager. The fields below done are guarded by the Host's lock.
type run struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}

	queues    []*queue
	informers []*informer
	starting  int // Runnables that may yet turn out to hold a controller
	untracked *UntrackedError
}

// Start calls the setups and starts the manager. The caches need not have synced when it returns.
func Start(cfg Config) (*Host, error) {
	h := &Host{cfg: cfg, turn: make(chan struct{}, 1), changed: make(chan struct{})}
	h.outcomes = outcomes{errors: map[string]bool{}, tended: map[schema.GroupKind]bool{}, reportedIn: map[string]object.Ref{}, doneWithout: map[string]bool{}}
	h.Inject(cfg.Faults...)
	if len(cfg.Setups) == 0 {
		return h, nil
	}
	if err := h.launch(); err != nil {
		return nil, err
	}
	h.awaitWatches()
	return h, nil
}

// etcdCatchUp is the period at which etcd serves the watches that start behind its revision.
const etcdCatchUp = 100 * time.Millisecond

// awaitWatches holds back the test's first write, which would otherwise fall between an informer's list
// and its watch, and so reach the controller only at etcd's next catch-up. Waiting longer would gain nothing.
func (h *Host) awaitWatches() {
	ctx, cancel := context.WithTimeout(context.Background(), etcdCatchUp)
	defer cancel()
	_ = h.await(ctx, func() bool {
		return h.run == nil || !slices.ContainsFunc(h.run.queues, func(q *queue) bool { return !q.started }) &&
			!slices.ContainsFunc(h.run.informers, func(i *informer) bool { return !i.watching })
	})
}

func (h *Host) launch() error {
	r := &run{done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	mgr, err := h.newManager(r)
	if err != nil {
		r.cancel()
		return err
	}
	h.update(func() { h.run = r })
	go func() {
		defer close(r.done)
		if err := mgr.Start(r.ctx); err != nil && r.ctx.Err() == nil {
			h.cfg.Fatal(fmt.Errorf("the manager stopped: %w", err))
		}
	}()
	return nil
}

// restart ends a run as a crash would, with no further request getting out, and launches the next.
func (h *Host) restart(r *run) {
	r.cancel()
	h.update(func() {
		if h.stopped || h.run != r {
			return
		}
		h.run = nil
		if h.outcomes.last != nil {
			h.outcomes.last.Current = false // the next run knows nothing of it, and so would never clear it
		}
		h.restarts.Go(func() {
			<-r.done
			if err := h.launch(); err != nil {
				h.cfg.Fatal(fmt.Errorf("restart: %w", err))
			}
		})
	})
}

// Stop ends the manager and waits for the reconciles that are running.
func (h *Host) Stop(ctx context.Context) error {
	h.update(func() { h.stopped = true })
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.restarts.Wait()
		h.mu.Lock()
		r := h.run
		h.mu.Unlock()
		if r != nil {
			r.cancel()
			<-r.done
		}
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return h.unsettled(errors.New("a reconcile or runnable goes on although its context was cancelled"))
	}
}

// Log returns what the controllers have logged.
func (h *Host) Log() string { return h.log.String() }

// WriteCount is how many writes have finished.
func (h *Host) WriteCount() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.journal.writes)
}

// Changed returns a channel that is closed when the controllers next see or do anything.
func (h *Host) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

// queues returns those of the current run. The caller holds the lock.
func (h *Host) queues() []*queue {
	if h.run == nil {
		return nil
	}
	return h.run.queues
}

// update changes the guarded state and wakes all who wait on it.
func (h *Host) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	h.wake()
}

func (h *Host) wake() {
	close(h.changed)
	h.changed = make(chan struct{})
}

// await returns once ready, which runs under the lock, says true.
func (h *Host) await(ctx context.Context, ready func() bool) error {
	for {
		h.mu.Lock()
		ok, changed := ready(), h.changed
		h.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
