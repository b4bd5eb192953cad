package inprocess

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/operator"
)

// queue is a controller's work queue. It behaves like controller-runtime's, but lives under the runner's lock,
// so that "nothing queued and nothing running" can be read for all controllers at one instant.
type queue struct {
	runner      *runner
	run         *run
	name        string
	limiter     workqueue.TypedRateLimiter[reconcile.Request]
	prioritises bool // as the queue does that the controller would have had

	started    bool // a worker has asked for work, so every watch is in place
	closed     bool
	ready      []reconcile.Request
	priorities map[reconcile.Request]int       // of those that are ready or delayed
	running    map[reconcile.Request]time.Time // since when
	delayed    map[reconcile.Request]*delay
	asked      map[reconcile.Request]*delay // the latest RequeueAfter, run or not
	known      []reconcile.Request
	failing    map[reconcile.Request]*operator.ReconcileError
	refused    map[reconcile.Request][]operator.Refusal // in the latest reconcile, if that returned no error
}

type delay struct {
	timer *time.Timer
	due   time.Time
	after time.Duration
	retry bool // a back-off, not a RequeueAfter
	asked bool // by the reconciler: a RequeueAfter, or the back-off of a Requeue with no error
	fixed bool // see operator.Requeue
}

func (r *run) newQueue(name string) *queue {
	op := r.runner
	q := &queue{
		runner: op, run: r, name: name,
		priorities: map[reconcile.Request]int{},
		running:    map[reconcile.Request]time.Time{},
		asked:      map[reconcile.Request]*delay{},
		refused:    map[reconcile.Request][]operator.Refusal{},
		delayed:    map[reconcile.Request]*delay{},
		failing:    map[reconcile.Request]*operator.ReconcileError{},
	}
	op.update(func() { r.queues = append(r.queues, q) })
	return q
}

func (q *queue) Add(req reconcile.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, req) }

func (q *queue) add(req reconcile.Request) {
	// A cluster-scoped object can map to a request in another trial, which has a reconciler of its own.
	// The ConfigMap in every namespace is no test's subject, and what a reconciler made of it would pass for the subject's.
	if q.closed || req.Name == kinds.RootCA || trialname.OnlyOthers(req.Namespace+"/"+req.Name, q.runner.cfg.Namespace) {
		return
	}
	if d := q.delayed[req]; d != nil {
		d.timer.Stop()
		delete(q.delayed, req)
	}
	if !slices.Contains(q.ready, req) {
		q.ready = append(q.ready, req)
	}
	if !slices.Contains(q.known, req) {
		q.known = append(q.known, req)
	}
}

// maxBackoff caps the delay of a retry. Settle makes retries early, and each would double the next delay.
const maxBackoff = time.Second

func (q *queue) AddRateLimited(req reconcile.Request) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, req)
}

func (q *queue) AddAfter(req reconcile.Request, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, req)
}

func (q *queue) Forget(req reconcile.Request)          { q.limiter.Forget(req) }
func (q *queue) NumRequeues(req reconcile.Request) int { return q.limiter.NumRequeues(req) }

// sameMoment allows for the time between a reconciler's look at the clock and its return.
const sameMoment = 100 * time.Millisecond

func (q *queue) addLater(req reconcile.Request, after time.Duration, retry bool) {
	d := &delay{due: time.Now().Add(after), after: after, retry: retry, asked: !retry || q.failing[req] == nil}
	if last := q.asked[req]; !retry {
		d.fixed = last != nil && after < last.after && d.due.Sub(last.due).Abs() < sameMoment
		q.asked[req] = d
	}
	earlier := q.delayed[req]
	if q.closed || slices.Contains(q.ready, req) || earlier != nil && earlier.due.Before(d.due) {
		return
	}
	if earlier != nil {
		earlier.timer.Stop()
	}
	q.delayed[req] = d
	d.timer = time.AfterFunc(after, func() {
		q.runner.update(func() {
			if q.runner.settling == 0 {
				q.promote((*delay).elapsed)
			}
		})
	})
}

func (d *delay) elapsed() bool { return !time.Now().Before(d.due) }

// promote makes the chosen delayed requests ready, and reports whether there were any.
func (q *queue) promote(chosen func(*delay) bool) (some bool) {
	for req, d := range q.delayed {
		if chosen(d) {
			q.add(req)
			some = true
		}
	}
	return some
}

func (q *queue) Get() (reconcile.Request, bool) {
	req, _, shutdown := q.GetWithPriority()
	return req, shutdown
}

func (q *queue) GetWithPriority() (req reconcile.Request, priority int, shutdown bool) {
	// The queue is shut down when the manager stops, so this needs no context of its own.
	_ = q.runner.await(context.Background(), func() bool {
		if !q.started {
			q.started = true
			q.runner.wake()
		}
		if shutdown = q.closed; shutdown {
			return true
		}
		i := q.next()
		if i < 0 {
			return false
		}
		req, priority = q.ready[i], q.priorities[q.ready[i]]
		delete(q.priorities, req)
		q.ready = slices.Delete(q.ready, i, i+1)
		q.running[req] = time.Now()
		return true
	})
	return req, priority, shutdown
}

func (q *queue) Done(req reconcile.Request) { q.runner.update(func() { delete(q.running, req) }) }

func (q *queue) idle() bool { return q.started && len(q.ready) == 0 && len(q.running) == 0 }

func (q *queue) Len() int {
	q.runner.mu.Lock()
	defer q.runner.mu.Unlock()
	return len(q.ready)
}

func (q *queue) ShutDown() {
	q.runner.update(func() {
		q.closed = true
		for _, d := range q.delayed {
			d.timer.Stop()
		}
		clear(q.delayed)
	})
}

func (q *queue) ShutDownWithDrain() {
	q.ShutDown()
	_ = q.runner.await(context.Background(), func() bool { return len(q.running) == 0 })
}

func (q *queue) ShuttingDown() bool {
	q.runner.mu.Lock()
	defer q.runner.mu.Unlock()
	return q.closed
}
