package inprocess

import (
	"net/http"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// Refusal is a write or a dry run that the API server refused, in a reconcile that returned no error all the same.
type Refusal struct {
	Write
	// ReportedIn is the object whose status the reconciler wrote after it, and where it can have said so.
	ReportedIn object.Ref
	// Retrying means that the reconcile asked to be run again, so it has not done without the write.
	Retrying bool
	// probe means that the request may only have been a question: a dry run, or a write to what may not be there.
	// A reconciler that has once gone on to another write after it has its answer, and requeues for another reason.
	probe bool
}

// Refusals returns those of the latest reconcile of each request.
func (h *Host) Refusals() (refusals []Refusal) {
	h.eachRequest(func(q *queue, req reconcile.Request) {
		for _, r := range q.refused[req] {
			r.ReportedIn = h.outcomes.reportedIn[r.String()]
			refusals = append(refusals, r)
		}
	})
	return refusals
}

// note keeps the writes of a reconcile that were refused and not made good by a later one.
func (a *attempt) note(w Write, dryRun bool, o *outcomes) {
	a.refused = slices.DeleteFunc(a.refused, func(r Refusal) bool { return r.Ref == w.Ref && r.Subresource == w.Subresource })
	switch {
	case w.Succeeded() && w.Subresource == "status":
		for _, r := range a.refused {
			o.reportedIn[r.String()] = w.Ref
		}
	case w.Succeeded() && !dryRun:
		for _, r := range a.refused {
			o.doneWithout[r.String()] = r.probe
		}
	case w.Code >= http.StatusBadRequest && !routine(w):
		a.refused = append(a.refused, Refusal{Write: w, probe: dryRun || w.Code == http.StatusNotFound})
	}
}

// routine reports whether sound reconcilers pass over a refusal: of an object
// that is gone or is there already, or of an eviction that must wait.
func routine(w Write) bool {
	return w.Code == http.StatusTooManyRequests || w.Code == http.StatusConflict && w.Verb == "create" ||
		w.Code == http.StatusNotFound && (strings.HasPrefix(w.Verb, "delete") || w.Subresource == "eviction")
}

// refusals counts a conflict or a missing object only if the reconciler means to try again. Otherwise it leaves that to the next event.
func (a *attempt) refusals(requeued bool, o *outcomes) (refusals []Refusal) {
	for _, r := range a.refused {
		r.Retrying = requeued && !o.doneWithout[r.String()]
		if r.Retrying || r.Code != http.StatusConflict && r.Code != http.StatusNotFound {
			refusals = append(refusals, r)
		}
	}
	return refusals
}
