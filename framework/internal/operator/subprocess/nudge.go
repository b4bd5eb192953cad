package subprocess

import (
	"net/http"
	"slices"
	"time"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/metrics"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/proxy"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// outcome is what the reconciles have come to. Counters do not say how the latest reconcile
// of an object has ended. What they have grown by since everything was last reconciled does.
type outcome struct {
	life *life
	// last is the latest moment of rest. base is the one before the latest nudge of that life, which came after so many writes.
	last, base moment
	baseWrites int
	// nudged is true until the rest after a nudge. By then each controller in owed must have reconciled.
	nudged bool
	owed   []string
	// answer is how many requests the last nudge led to, if it changed nothing, and answeredAt the progress then.
	answer, answeredAt int
	// restartedAt is the progress at which a restart last stood in for a nudge. Another would do no more.
	restartedAt int

	concludedAt int
	failing     []operator.ReconcileError
	reconciled  bool // in any life
}

// begin is for a new life, whose start reconciles everything.
func (o *outcome) begin(l *life) {
	o.life, o.base, o.baseWrites, o.nudged = l, moment{}, l.firstWrite, false
}

// cause picks the controllers that a nudge is for, by what they have counted since the last one and in all.
type cause func(grown, all metrics.Controller) bool

func failed(grown, _ metrics.Controller) bool   { return grown.Errors > 0 }
func requeued(grown, _ metrics.Controller) bool { return grown.Requeues > 0 }
func everRan(_, all metrics.Controller) bool    { return all.Reconciles > 0 }

// nudge sends the watches their latest events again.
func (r *runner) nudge(l *life, why cause) {
	state := l.proxy.State()
	r.update(func() {
		o := &r.outcome
		grown := o.last.Since(o.base.Reading)
		o.owed = o.last.Where(func(name string, all metrics.Controller) bool { return why(grown.Controllers[name], all) })
		o.base, o.baseWrites, o.nudged = o.last, r.cfg.Traffic.WriteCount(), true
		o.base.State = state
	})
	// Without metrics, the events of its own kinds alone make an answer that is the same each time.
	l.proxy.Resend(!r.Infers())
}

// noteRest takes in a moment of rest. It returns false if the operator has dropped the events of a nudge, as a predicate on the generation does.
func (r *runner) noteRest(l *life, m moment) (heeded bool) {
	hasSubjects := l.proxy.HasSubjects()
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outcome
	if o.life != l {
		return true // it has been restarted since
	}
	r.suspended = false
	o.last, o.reconciled = m, o.reconciled || !m.Certain() || m.Total().Reconciles > 0
	if !o.nudged {
		return true
	}
	o.nudged = false
	if m.Certain() {
		grown := m.Since(o.base.Reading)
		heeded = !slices.ContainsFunc(o.owed, func(name string) bool { return grown.Controllers[name].Reconciles == 0 })
	} else {
		o.answer, o.answeredAt = m.Requests-o.base.Requests, o.base.progress
		heeded = o.answer > 0
	}
	if heeded || !hasSubjects {
		return true
	}
	o.restartedAt = m.progress
	return false
}

// repeatsItself reports whether the operator has answered a nudge as it did the one before, with nothing changing. It is then done.
func (o *outcome) repeatsItself(s proxy.State, progress int) bool {
	return o.answeredAt == progress && o.answer > 0 && s.Requests-o.base.Requests == o.answer
}

// wouldRetry reports whether a reconcile has failed since the last nudge, so that the next is due. To run one that the operator
// would not is to hide a bug. Without metrics nothing says that it would, and after a fault a terminal error says that it would not.
func (o *outcome) wouldRetry(record *traffic.Recorder) bool {
	grown := o.last.Since(o.base.Reading).Total()
	return grown.Errors > grown.Terminal || grown.Errors > 0 && o.dropped(record) == nil
}

// writes returns those since the operator last reconciled a changed subject, was nudged or was started.
func (o *outcome) writes(record *traffic.Recorder) []traffic.Write {
	if o.life == nil {
		return nil
	}
	return record.WritesSince(max(o.baseWrites, o.life.proxy.State().StepWrites))
}

// dropped returns one of those that has failed by a fault, or for a passing reason, and that the operator has not tried again.
func (o *outcome) dropped(record *traffic.Recorder) *traffic.Write {
	writes := o.writes(record)
	for _, i := range unmended(writes) {
		if w := writes[i]; w.Code == 0 || w.Code >= http.StatusInternalServerError || w.Succeeded() {
			return &w
		}
	}
	return nil
}

// Nudge has the operator reconcile again all that it watches.
func (r *runner) Nudge() bool {
	l := r.current()
	r.mu.Lock()
	some := r.outcome.reconciled
	r.mu.Unlock()
	if some {
		r.nudge(l, everRan)
	}
	return some
}

// pending reports whether a reconcile has asked for another since the last nudge.
func (r *runner) pending() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outcome.last.Since(r.outcome.base.Reading).Total().Requeues > 0
}

// Hurry reconciles everything now, if anything has asked to be reconciled later.
func (r *runner) Hurry() bool {
	r.mu.Lock()
	spent := r.outcome.restartedAt == r.progress
	r.mu.Unlock()
	if spent || !r.pending() {
		return false
	}
	r.nudge(r.current(), requeued)
	return true
}

// PutOffRequeues does nothing: the timers of a process cannot be stopped.
func (*runner) PutOffRequeues() func() { return func() {} }

// Requeues cannot tell when one is due, so it may be at any time.
func (r *runner) Requeues() []operator.Requeue {
	if r.pending() {
		return []operator.Requeue{{Due: time.Now()}}
	}
	return nil
}

// RequeuesBefore takes any requeue to be due in time.
func (r *runner) RequeuesBefore(time.Time) bool { return r.pending() }

// StillAt reports whether the operator has seen and done nothing new since it settled.
func (r *runner) StillAt(progress int) bool { return r.currentProgress() == progress }
