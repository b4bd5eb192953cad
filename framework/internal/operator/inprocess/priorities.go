package inprocess

import (
	"slices"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

var _ priorityqueue.PriorityQueue[reconcile.Request] = (*queue)(nil)

// AddWithOpts is how controller-runtime queues a request. One that is waiting already keeps the higher of its priorities.
func (q *queue) AddWithOpts(opts priorityqueue.AddOpts, requests ...reconcile.Request) {
	priority := 0
	if q.prioritises {
		priority = ptr.Deref(opts.Priority, 0)
	}
	for _, req := range requests {
		after, retry := opts.After, false
		if opts.RateLimited {
			if backoff := min(q.limiter.When(req), maxBackoff); after <= 0 || backoff < after {
				after, retry = backoff, true
			}
		}
		q.runner.update(func() {
			if after > 0 || retry {
				q.addLater(req, after, retry)
			} else {
				q.add(req)
			}
			q.raise(req, priority)
		})
	}
}

// raise gives a waiting request a priority, unless it has a higher one. It then comes after the others of that priority.
func (q *queue) raise(req reconcile.Request, priority int) {
	i := slices.Index(q.ready, req)
	old, had := q.priorities[req]
	if i < 0 && q.delayed[req] == nil || had && old >= priority {
		return
	}
	if q.priorities[req] = priority; had && i >= 0 {
		q.ready = append(slices.Delete(q.ready, i, i+1), req)
	}
}

// next returns the index of the first ready request of the highest priority that is not being reconciled, or -1.
func (q *queue) next() int {
	best := -1
	for i, req := range q.ready {
		if q.running[req].IsZero() && (best < 0 || q.priorities[req] > q.priorities[q.ready[best]]) {
			best = i
		}
	}
	return best
}
