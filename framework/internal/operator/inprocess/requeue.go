package inprocess

import (
	"time"

	"github.com/seatrial/seatrial/framework/internal/operator"
)

func (op *runner) PutOffRequeues() (resume func()) {
	op.update(func() { op.settling++ })
	return func() {
		op.update(func() {
			if op.settling--; op.settling == 0 {
				op.fruitful = 0
				op.promote((*delay).elapsed)
			}
		})
	}
}

func (op *runner) promote(chosen func(*delay) bool) (some bool) {
	for _, q := range op.queues() {
		some = q.promote(chosen) || some
	}
	return some
}

// Nudge queues every request that the controllers have ever had.
func (op *runner) Nudge() (some bool) {
	op.update(func() {
		for _, q := range op.queues() {
			for _, req := range q.known {
				q.add(req)
				some = true
			}
		}
	})
	return some
}

func (op *runner) Hurry() (some bool) {
	op.update(func() { some = op.promote(func(d *delay) bool { return d.asked }) })
	return some
}

func (op *runner) StillAt(progress int) bool {
	op.mu.Lock()
	defer op.mu.Unlock()
	return op.run == nil || op.idle() && op.progress == progress
}

func (op *runner) Requeues() (pending []operator.Requeue) {
	op.mu.Lock()
	defer op.mu.Unlock()
	for _, q := range op.queues() {
		for _, d := range q.delayed {
			if d.asked {
				pending = append(pending, operator.Requeue{Due: d.due, Fixed: d.fixed})
			}
		}
	}
	return pending
}

func (op *runner) RequeuesBefore(t time.Time) bool {
	op.mu.Lock()
	defer op.mu.Unlock()
	for _, q := range op.queues() {
		if !q.idle() {
			return true
		}
		for _, d := range q.delayed {
			if d.asked && d.due.Before(t) {
				return true
			}
		}
	}
	return false
}
