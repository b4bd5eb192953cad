// Package inprocess runs an operator's controllers in the test process, in a manager of their own for each
// trial. It knows for certain when they are idle: it does not infer that from a pause.
//
// It wraps each controller's work queue and reconciler, and each informer's event handlers, and keeps the
// state of them all under one lock. The controllers have settled when no queue holds anything and every
// handler has been given the version of each object that a fresh list from the API server shows.
package inprocess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/operator"
)

// Setup adds controllers to a manager.
type Setup = func(manager.Manager) error

// runner is the running controllers of one trial.
type runner struct {
	cfg      operator.Config
	options  Options // may be nil
	setups   []Setup
	log      Log
	attempts attempts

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
	restarts sync.WaitGroup
}

var _ interface {
	operator.Requeuer
	operator.Inspector
	operator.CacheReader
	operator.StaleReconciler
} = (*runner)(nil)

// run is one life of the manager. The fields below done are guarded by the runner's lock.
type run struct {
	runner *runner
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}

	queues    []*queue
	informers []*informer
	starting  int // Runnables that may yet turn out to hold a controller
	untracked *operator.UntrackedError
}

// Manager returns the way to start a manager with the controllers that the setups add. The options may be nil.
func Manager(options Options, setups ...Setup) operator.Starter {
	return func(cfg operator.Config) (operator.Runner, error) {
		op := &runner{cfg: cfg, options: options, setups: setups, changed: make(chan struct{}), outcomes: newOutcomes()}
		if len(setups) == 0 {
			return op, nil
		}
		if err := op.launch(); err != nil {
			return nil, err
		}
		op.awaitWatches()
		return op, nil
	}
}

// etcdCatchUp is the period at which etcd serves the watches that start behind its revision.
const etcdCatchUp = 100 * time.Millisecond

// awaitWatches holds back the test's first write, which would otherwise fall between an informer's list
// and its watch, and so reach the controller only at etcd's next catch-up. Waiting longer would gain nothing.
func (op *runner) awaitWatches() {
	ctx, cancel := context.WithTimeout(context.Background(), etcdCatchUp)
	defer cancel()
	_ = op.await(ctx, func() bool {
		return op.run == nil || !slices.ContainsFunc(op.run.queues, func(q *queue) bool { return !q.started }) &&
			!slices.ContainsFunc(op.run.informers, func(i *informer) bool { return !i.watching })
	})
}

func (op *runner) launch() error {
	r := &run{runner: op, done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	mgr, err := r.newManager()
	if err != nil {
		r.cancel()
		return err
	}
	op.update(func() { op.run = r })
	go func() {
		defer close(r.done)
		if err := mgr.Start(r.ctx); err != nil && r.ctx.Err() == nil {
			op.cfg.Fatal(fmt.Errorf("the manager stopped: %w", err))
		}
	}()
	return nil
}

// Restart ends the run, with no further request getting out, and launches the next.
func (op *runner) Restart() {
	op.update(func() {
		r := op.run
		if r == nil {
			return
		}
		if r.cancel(); op.stopped {
			return
		}
		op.run = nil
		if op.outcomes.last != nil {
			op.outcomes.last.Current = false // the next run knows nothing of it, and so would never clear it
		}
		op.restarts.Go(func() {
			<-r.done
			if err := op.launch(); err != nil {
				op.cfg.Fatal(fmt.Errorf("restart: %w", err))
			}
		})
	})
}

// Stop ends the manager and waits for the reconciles that are running.
func (op *runner) Stop(ctx context.Context) error {
	op.update(func() { op.stopped = true })
	done := make(chan struct{})
	go func() {
		defer close(done)
		op.restarts.Wait()
		op.mu.Lock()
		r := op.run
		op.mu.Unlock()
		if r != nil {
			r.cancel()
			<-r.done
		}
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return op.unsettled(errors.New("a reconcile or runnable goes on although its context was cancelled"))
	}
}

// Log returns what the controllers have logged.
func (op *runner) Log() string { return op.log.String() }

// Changed returns a channel that is closed when the controllers next see or do anything.
func (op *runner) Changed() <-chan struct{} {
	op.mu.Lock()
	defer op.mu.Unlock()
	return op.changed
}

// queues returns those of the current run. The caller holds the lock.
func (op *runner) queues() []*queue {
	if op.run == nil {
		return nil
	}
	return op.run.queues
}

// update changes the guarded state and wakes all who wait on it.
func (op *runner) update(change func()) {
	op.mu.Lock()
	defer op.mu.Unlock()
	change()
	op.wake()
}

func (op *runner) noteProgress() { op.update(func() { op.progress++ }) }

func (op *runner) wake() {
	close(op.changed)
	op.changed = make(chan struct{})
}

// await returns once ready, which runs under the lock, says true.
func (op *runner) await(ctx context.Context, ready func() bool) error {
	for {
		op.mu.Lock()
		ok, changed := ready(), op.changed
		op.mu.Unlock()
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
