package host

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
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

// Refusal is a write that the API server refused, in a reconcile that returned no error all the same.
type Refusal struct {
	Write
	// Reported means that the reconciler has written a status since, in which it can have said so.
	Reported bool
}

// errorLimit bounds how many different errors are remembered.
const errorLimit = 1000

// outcomes is what the reconciles have come to, over all runs of the manager.
type outcomes struct {
	last   *ReconcileError
	errors map[string]bool
	tended map[schema.GroupKind]bool
}

// conclude notes how a reconcile has ended, whose writes begin at index first of the journal. The caller holds the lock.
func (q *queue) conclude(req reconcile.Request, first int, err error) {
	h := q.host
	if earlier := q.failing[req]; earlier != nil {
		earlier.Current = false
		delete(q.failing, req)
	}
	if err != nil {
		h.outcomes.last = &ReconcileError{Controller: q.name, Request: req, Err: err, Current: true}
		h.outcomes.remember(h.outcomes.last.Error())
		q.failing[req] = h.outcomes.last
		delete(q.refused, req)
	} else {
		q.refused[req] = refusals(h.journal.writes[first:], req, q.refused[req])
		for _, refusal := range q.refused[req] {
			h.outcomes.remember(refusal.String())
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

// refusals returns the writes of one reconcile that were refused and not made good. An object
// that is gone or has changed is no refusal: sound reconcilers pass over those.
func refusals(writes []Write, req reconcile.Request, before []Refusal) (found []Refusal) {
	for _, w := range writes {
		if w.For != req.Name {
			continue
		}
		same := func(r Refusal) bool { return r.Ref == w.Ref && r.Subresource == w.Subresource }
		found = slices.DeleteFunc(found, same)
		switch {
		case w.Succeeded() && w.Subresource == "status":
			for i := range found {
				found[i].Reported = true
			}
		case w.Code >= http.StatusBadRequest && w.Code != http.StatusNotFound && w.Code != http.StatusConflict:
			found = append(found, Refusal{w, slices.ContainsFunc(before, func(r Refusal) bool { return same(r) && r.Reported })})
		}
	}
	return found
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

// Refusals returns those of the latest reconcile of each request.
func (h *Host) Refusals() (refused []Refusal) {
	h.eachRequest(func(q *queue, req reconcile.Request) { refused = append(refused, q.refused[req]...) })
	return refused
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

// Tends reports whether a controller that watches a kind, or reads it from its cache, has reconciled anything.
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
