package host

import (
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Refusal is a write or a dry run that the API server refused, in a reconcile that returned no error all the same.
type Refusal struct {
	Write
	// ReportedIn is the object whose status the reconciler wrote after it, and where it can have said so.
	ReportedIn types.UID
}

// Refusals returns those of the latest reconcile of each request.
func (h *Host) Refusals() (refusals []Refusal) {
	h.eachRequest(func(q *queue, req reconcile.Request) {
		for _, w := range q.refused[req] {
			refusals = append(refusals, Refusal{w, h.outcomes.reportedIn[w.String()]})
		}
	})
	return refusals
}

// note keeps the writes of a reconcile that were refused and not made good by a later one.
// An object that is gone or has changed is no refusal, since sound reconcilers pass over those.
func (a *attempt) note(w Write, reportedIn map[string]types.UID) {
	a.refused = slices.DeleteFunc(a.refused, func(r Write) bool { return r.Ref == w.Ref && r.Subresource == w.Subresource })
	switch {
	case w.Succeeded() && w.Subresource == "status" && w.Object != nil:
		for _, r := range a.refused {
			reportedIn[r.String()] = w.Object.GetUID()
		}
	case w.Code >= http.StatusBadRequest && w.Code != http.StatusNotFound && w.Code != http.StatusConflict:
		a.refused = append(a.refused, w)
	}
}
