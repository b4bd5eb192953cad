package inprocess

import (
	"time"
)

// PutOffRequeues keeps delayed requests from running when their time comes, until resume is called.
// Without it, a reconciler that polls quickly would never be idle for long enough.
func (h *Host) PutOffRequeues() (resume func()) {
	h.update(func() { h.settling++ })
	return func() {
		h.update(func() {
			if h.settling--; h.settling == 0 {
				h.fruitful = 0
				h.promote((*delay).elapsed)
			}
		})
	}
}

func (h *Host) promote(chosen func(*delay) bool) (some bool) {
	for _, q := range h.queues() {
		some = q.promote(chosen) || some
	}
	return some
}

// Kick queues every request that the controllers have ever had, and returns how many there are.
// Call it on a settled Host.
func (h *Host) Kick() (requests int) {
	h.update(func() {
		for _, q := range h.queues() {
			for _, req := range q.known {
				q.add(req)
				requests++
			}
		}
	})
	return requests
}

// Hurry makes every requeue that a reconciler has asked for due now, and reports whether there was one.
func (h *Host) Hurry() (some bool) {
	h.update(func() { some = h.promote(func(d *delay) bool { return d.asked }) })
	return some
}

// StillAt reports whether the controllers are idle, and have seen and done nothing since Settle returned that progress.
func (h *Host) StillAt(progress int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.run == nil || h.idle() && h.progress == progress
}

// Requeue is one that a reconciler has asked for, and that has not run yet.
type Requeue struct {
	Due time.Time
	// Fixed means that the reconciler has asked for this same moment twice running.
	// It waits for the clock, so to run it early is of no use.
	Fixed bool
}

// Requeues returns those that are pending.
func (h *Host) Requeues() (pending []Requeue) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, q := range h.queues() {
		for _, d := range q.delayed {
			if d.asked {
				pending = append(pending, Requeue{Due: d.due, Fixed: d.fixed})
			}
		}
	}
	return pending
}

// RequeuesBefore reports whether a reconciler is busy, or has asked to be run again before the given time.
func (h *Host) RequeuesBefore(t time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, q := range h.queues() {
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
