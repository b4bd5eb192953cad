package inprocess

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator"
)

// errorLimit bounds how many different errors are remembered.
const errorLimit = 1000

// outcomes is what the reconciles have come to, over all runs of the manager.
type outcomes struct {
	last   *operator.ReconcileError
	errors map[string]bool
	tended sets.Set[schema.GroupKind]
	// These are by the text of a Refusal.
	reportedIn  map[string]object.Ref
	doneWithout map[string]bool
}

func newOutcomes() outcomes {
	return outcomes{errors: map[string]bool{}, tended: sets.New[schema.GroupKind](), reportedIn: map[string]object.Ref{}, doneWithout: map[string]bool{}}
}

// conclude notes how a reconcile has ended. The caller holds the lock.
func (q *queue) conclude(this *attempt, requeued bool, err error) {
	op, req := q.runner, this.request
	if earlier := q.failing[req]; earlier != nil {
		earlier.Current = false
		delete(q.failing, req)
	}
	if err != nil {
		op.outcomes.last = &operator.ReconcileError{Controller: q.name, Name: req.Name, Err: err, Current: true}
		op.outcomes.remember(err.Error())
		q.failing[req] = op.outcomes.last
		delete(q.refused, req)
	} else {
		q.refused[req] = this.refusals(requeued, &op.outcomes)
		for _, refusal := range q.refused[req] {
			op.outcomes.remember(refusal.Message)
		}
	}
	for _, i := range q.run.informers {
		feeds := func(h *handler) bool { return h.queue == q }
		watched := func(h *handler) bool { return h.queue != nil }
		if slices.ContainsFunc(i.handlers, feeds) || !slices.ContainsFunc(i.handlers, watched) {
			op.outcomes.tended.Insert(i.kind)
		}
	}
}

func (o *outcomes) remember(text string) {
	if len(o.errors) < errorLimit {
		o.errors[text] = true
	}
}

func (op *runner) Failing() (failing []operator.ReconcileError) {
	op.eachRequest(func(q *queue, req reconcile.Request) {
		if failure := q.failing[req]; failure != nil {
			failing = append(failing, *failure)
		}
	})
	return failing
}

func (op *runner) Running(atLeast time.Duration) (running []string) {
	op.eachRequest(func(q *queue, req reconcile.Request) {
		if since, ok := q.running[req]; ok && time.Since(since) >= atLeast {
			running = append(running, fmt.Sprintf("controller %s is still reconciling %q", q.name, req.Name))
		}
	})
	return running
}

func (op *runner) eachRequest(do func(*queue, reconcile.Request)) {
	op.mu.Lock()
	defer op.mu.Unlock()
	for _, q := range op.queues() {
		for _, req := range q.known {
			do(q, req)
		}
	}
}

func (op *runner) LastError() (last operator.ReconcileError, ok bool) {
	op.mu.Lock()
	if ok = op.outcomes.last != nil; ok {
		last = *op.outcomes.last
	}
	op.mu.Unlock()
	if failing := op.Failing(); !last.Current && len(failing) > 0 {
		return failing[0], true
	}
	return last, ok
}

func (op *runner) HasFailedWith(text string) bool {
	op.mu.Lock()
	defer op.mu.Unlock()
	for err := range op.outcomes.errors {
		if strings.Contains(err, text) {
			return true
		}
	}
	return false
}

func (op *runner) Tended() sets.Set[schema.GroupKind] {
	op.mu.Lock()
	defer op.mu.Unlock()
	return op.outcomes.tended.Clone()
}
