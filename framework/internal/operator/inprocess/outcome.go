package inprocess

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// ReconcileError is an error that a reconciler returned.
type ReconcileError struct {
	Controller string
	Request    reconcile.Request
	Err        error
	// Current is false once a later reconcile of the same request has succeeded.
	Current bool
}

func (e ReconcileError) Error() string {
	return fmt.Sprintf("controller %s, reconciling %q: %v", e.Controller, e.Request.Name, e.Err)
}

func (e ReconcileError) Unwrap() error { return e.Err }

// Terminal reports whether the controller will not try again by itself.
func (e ReconcileError) Terminal() bool { return errors.Is(e.Err, reconcile.TerminalError(nil)) }

// errorLimit bounds how many different errors are remembered.
const errorLimit = 1000

// outcomes is what the reconciles have come to, over all runs of the manager.
type outcomes struct {
	last   *ReconcileError
	errors map[string]bool
	tended map[schema.GroupKind]bool
	// These are by the text of a Refusal.
	reportedIn  map[string]object.Ref
	doneWithout map[string]bool
}

// conclude notes how a reconcile has ended. The caller holds the lock.
func (q *queue) conclude(this *attempt, requeued bool, err error) {
	h, req := q.host, this.request
	if earlier := q.failing[req]; earlier != nil {
		earlier.Current = false
		delete(q.failing, req)
	}
	if err != nil {
		h.outcomes.last = &ReconcileError{Controller: q.name, Request: req, Err: err, Current: true}
		h.outcomes.remember(err.Error())
		q.failing[req] = h.outcomes.last
		delete(q.refused, req)
	} else {
		q.refused[req] = this.refusals(requeued, &h.outcomes)
		for _, refusal := range q.refused[req] {
			h.outcomes.remember(refusal.Message)
		}
	}
	for _, i := range q.run.informers {
		feeds := func(h *handler) bool { return h.queue == q }
		watched := func(h *handler) bool { return h.queue != nil }
		if slices.ContainsFunc(i.handlers, feeds) || !slices.ContainsFunc(i.handlers, watched) {
			h.outcomes.tended[i.kind] = true
		}
	}
}

func (o *outcomes) remember(text string) {
	if len(o.errors) < errorLimit {
		o.errors[text] = true
	}
}

// Failing returns the error of each request whose latest reconcile has failed.
func (h *Host) Failing() (failing []ReconcileError) {
	h.eachRequest(func(q *queue, req reconcile.Request) {
		if failure := q.failing[req]; failure != nil {
			failing = append(failing, *failure)
		}
	})
	return failing
}

// Running describes each reconcile that has been under way for at least that long.
func (h *Host) Running(atLeast time.Duration) (running []string) {
	h.eachRequest(func(q *queue, req reconcile.Request) {
		if since, ok := q.running[req]; ok && time.Since(since) >= atLeast {
			running = append(running, fmt.Sprintf("controller %s is still reconciling %q", q.name, req.Name))
		}
	})
	return running
}

func (h *Host) eachRequest(do func(*queue, reconcile.Request)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, q := range h.queues() {
		for _, req := range q.known {
			do(q, req)
		}
	}
}

// LastError returns the latest error of a request that is still failing, or else the latest of any.
func (h *Host) LastError() (last ReconcileError, ok bool) {
	h.mu.Lock()
	if ok = h.outcomes.last != nil; ok {
		last = *h.outcomes.last
	}
	h.mu.Unlock()
	if failing := h.Failing(); !last.Current && len(failing) > 0 {
		return failing[0], true
	}
	return last, ok
}

// HasFailedWith reports whether any reconcile error or refusal so far contains the text.
func (h *Host) HasFailedWith(text string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for err := range h.outcomes.errors {
		if strings.Contains(err, text) {
			return true
		}
	}
	return false
}

// HasReconciled reports whether any controller has reconciled anything.
func (h *Host) HasReconciled() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.outcomes.tended) > 0
}

// Tends reports whether a controller that watches a kind, or reads it, has reconciled anything.
func (h *Host) Tends(kind schema.GroupKind) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.outcomes.tended[kind]
}

// ChangesSince returns the writes after the first count that gave an object a new version.
func (h *Host) ChangesSince(count int) (changes []Write) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, indexes := range h.journal.changes {
		first, _ := slices.BinarySearch(indexes, count)
		for _, i := range indexes[first:] {
			changes = append(changes, h.journal.writes[i])
		}
	}
	return changes
}
