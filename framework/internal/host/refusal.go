package host

import (
	"net/http"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Refusal is a write or a dry run that the API server refused, in a reconcile that returned no error all the same.
type Refusal struct {
	Write
	// ReportedIn is the object whose status the reconciler wrote after it, and where it can have said so.
	ReportedIn Ref
	// Retrying means that the reconcile asked to be run again, so it has not done without the write.
	Retrying bool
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
// Sound reconcilers pass over an object that is gone or is there already, and an eviction that must wait.
func (a *attempt) note(w Write, reportedIn map[string]Ref) {
	a.refused = slices.DeleteFunc(a.refused, func(r Write) bool { return r.Ref == w.Ref && r.Subresource == w.Subresource })
	switch {
	case w.Succeeded() && w.Subresource == "status":
		for _, r := range a.refused {
			reportedIn[r.String()] = w.Ref
		}
	case w.Code >= http.StatusBadRequest && w.Code != http.StatusNotFound && w.Code != http.StatusTooManyRequests && (w.Code != http.StatusConflict || w.Verb != "create"):
		a.refused = append(a.refused, w)
	}
}

// refusals counts a conflict only if the reconciler means to try again. Otherwise it leaves that to the next event.
func (a *attempt) refusals(requeued bool) (refusals []Refusal) {
	for _, w := range a.refused {
		if requeued || w.Code != http.StatusConflict {
			refusals = append(refusals, Refusal{Write: w, Retrying: requeued})
		}
	}
	return refusals
}
