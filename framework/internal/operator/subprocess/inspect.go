package subprocess

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/metrics"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// reconcileErrors returns the errors that the counters have grown by, with the texts that the log has for them.
func reconcileErrors(log string, grown metrics.Reading) (found []operator.ReconcileError) {
	logged := logs.Errors(log)
	for _, name := range grown.Where(func(_ string, c metrics.Controller) bool { return c.Errors > 0 }) {
		counts := grown.Controllers[name]
		own := slices.DeleteFunc(slices.Clone(logged), func(e logs.Error) bool { return e.Controller != name && e.Controller != "" })
		if own = own[max(0, len(own)-counts.Errors):]; len(own) == 0 {
			own = []logs.Error{{Text: "its metrics count an error, which its output does not show"}}
		}
		for i, e := range own {
			if slices.ContainsFunc(own[i+1:], func(later logs.Error) bool { return later.Name == e.Name }) {
				continue
			}
			err := errors.New(e.Text)
			if text, ok := strings.CutPrefix(e.Text, "terminal error: "); ok && counts.Terminal > 0 {
				err = reconcile.TerminalError(errors.New(text))
			}
			found = append(found, operator.ReconcileError{Controller: name, Name: e.Name, Err: err, Current: true})
		}
	}
	return found
}

// Failing returns the errors at which the operator last settled, unless it has since gone on to work that has not failed.
func (r *runner) Failing() []operator.ReconcileError {
	r.mu.Lock()
	o, moved := r.outcome, r.progress != r.outcome.concludedAt
	r.mu.Unlock()
	if o.failing != nil && moved {
		if now, ok := o.life.readMetrics(); ok {
			if grown := now.Since(o.last.Reading).Total(); grown.Reconciles > 0 && grown.Errors == 0 {
				return nil
			}
		}
	}
	return o.failing
}

func (l *life) readMetrics() (_ metrics.Reading, ok bool) {
	if l == nil || l.ctx.Err() != nil {
		return metrics.Reading{}, false
	}
	ctx, cancel := context.WithTimeout(l.ctx, time.Second)
	defer cancel()
	now, err := l.scraper.Read(ctx)
	return now, err == nil
}

// LastError returns the latest that the output shows.
func (r *runner) LastError() (last operator.ReconcileError, ok bool) {
	if failing := r.Failing(); len(failing) > 0 {
		return failing[len(failing)-1], true
	}
	logged := logs.Errors(r.Log())
	if len(logged) == 0 {
		return last, false
	}
	e := logged[len(logged)-1]
	// It is known to be over only if the operator has settled since.
	r.mu.Lock()
	defer r.mu.Unlock()
	return operator.ReconcileError{Controller: e.Controller, Name: e.Name, Err: errors.New(e.Text), Current: r.progress != r.outcome.concludedAt}, true
}

// HasFailedWith looks at the errors in the output, and at the API server's refusals.
func (r *runner) HasFailedWith(text string) bool {
	log := r.Log()
	quoted := strconv.Quote(text)
	return slices.ContainsFunc(logs.Errors(log), func(e logs.Error) bool { return strings.Contains(e.Text, text) }) ||
		slices.ContainsFunc(r.cfg.Traffic.Writes(), func(w traffic.Write) bool { return strings.Contains(w.Message, text) }) ||
		r.Infers() && (strings.Contains(log, text) || strings.Contains(log, quoted[1:len(quoted)-1])) // its errors may have any form
}

// Running describes the controllers that are in a reconcile.
func (r *runner) Running(atLeast time.Duration) (running []string) {
	now, _ := r.current().readMetrics()
	for _, name := range now.Where(func(_ string, c metrics.Controller) bool { return c.Active > 0 && c.Longest >= atLeast }) {
		running = append(running, fmt.Sprintf("controller %s is still reconciling", name))
	}
	return running
}

// Tended returns the kinds that the operator reads, once it has reconciled anything.
func (r *runner) Tended() sets.Set[schema.GroupKind] {
	r.mu.Lock()
	o := r.outcome
	r.mu.Unlock()
	if !o.reconciled {
		return nil
	}
	return o.life.proxy.Followed()
}

// Refusals returns the writes that the API server has refused lately, and that no later one has made good.
func (r *runner) Refusals() (refusals []operator.Refusal) {
	r.mu.Lock()
	o := r.outcome
	r.mu.Unlock()
	if o.failing != nil {
		return nil // the error tells of them
	}
	writes := o.writes(r.cfg.Traffic)
	for _, i := range unmended(writes) {
		again := func(earlier traffic.Write) bool { return earlier.String() == writes[i].String() }
		retrying := r.pending() || !o.last.Certain() && slices.ContainsFunc(writes[:i], again)
		refusal := operator.Refusal{Write: writes[i], Retrying: retrying}
		if later := slices.IndexFunc(writes[i:], func(w traffic.Write) bool {
			return w.Succeeded() && w.Subresource == "status" && kinds.IsCustom(w.Kind)
		}); later >= 0 {
			refusal.ReportedIn = writes[i+later].Ref
		}
		// After a conflict or a missing object, an operator may leave the next try to the next event.
		if code := refusal.Code; code >= http.StatusBadRequest && (retrying || code != http.StatusConflict && code != http.StatusNotFound) {
			refusals = append(refusals, refusal)
		}
	}
	return refusals
}

// unmended returns the indexes of the writes that have failed, and that were the last to their object.
func unmended(writes []traffic.Write) (indexes []int) {
	for i, w := range writes {
		if w.Succeeded() && !strings.Contains(w.Fault, string(traffic.LostReply)) || operator.Routine(w) {
			continue
		}
		if !slices.ContainsFunc(writes[i+1:], func(later traffic.Write) bool { return later.Ref == w.Ref && later.Subresource == w.Subresource }) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
