package inprocess

import (
	"net/http"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// refused is a write or a dry run that the API server has refused in a reconcile that is under way.
type refused struct {
	traffic.Write
	// probe means that the request may only have been a question: a dry run, or a write to what may not be there.
	// A reconciler that has once gone on to another write after it has its answer, and requeues for another reason.
	probe bool
}

func (op *runner) Refusals() (refusals []operator.Refusal) {
	op.eachRequest(func(q *queue, req reconcile.Request) {
		for _, r := range q.refused[req] {
			r.ReportedIn = op.outcomes.reportedIn[r.String()]
			refusals = append(refusals, r)
		}
	})
	return refusals
}

// note keeps the writes of a reconcile that were refused and not made good by a later one.
func (a *attempt) note(w traffic.Write, dryRun bool, o *outcomes) {
	a.refused = slices.DeleteFunc(a.refused, func(r refused) bool { return r.Ref == w.Ref && r.Subresource == w.Subresource })
	switch {
	case w.Succeeded() && w.Subresource == "status":
		for _, r := range a.refused {
			o.reportedIn[r.String()] = w.Ref
		}
	case w.Succeeded() && !dryRun:
		for _, r := range a.refused {
			o.doneWithout[r.String()] = r.probe
		}
	case w.Code >= http.StatusBadRequest && !operator.Routine(w):
		a.refused = append(a.refused, refused{Write: w, probe: dryRun || w.Code == http.StatusNotFound})
	}
}

// refusals counts a conflict or a missing object only if the reconciler means to try again. Otherwise it leaves that to the next event.
func (a *attempt) refusals(requeued bool, o *outcomes) (refusals []operator.Refusal) {
	for _, w := range a.refused {
		r := operator.Refusal{Write: w.Write, Retrying: requeued && !o.doneWithout[w.String()]}
		if r.Retrying || r.Code != http.StatusConflict && r.Code != http.StatusNotFound {
			refusals = append(refusals, r)
		}
	}
	return refusals
}
