package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Effect is something done to a request on purpose.
type Effect string

// The effects. The last two are for a Sabotage only.
const (
	Conflict    Effect = "conflict"     // refused with 409, unsent
	ServerError Effect = "server error" // refused with 500, unsent
	LostReply   Effect = "lost reply"   // carried out, and answered with a timeout
	Restart     Effect = "restart"      // carried out; the operator dies before the answer and starts afresh
	// StaleCache lets the write through but keeps its kind's events from the cache. When the reconcile ends,
	// the other kinds catch up, the same request is reconciled once more, and then the events flow again.
	StaleCache Effect = "stale cache"
)

// Fault is a declared fault. It has the fields of framework.Fault, which documents them.
type Fault struct {
	Verb, Kind, Subresource, Name string
	Times                         int
	Effect                        Effect
	Delay                         time.Duration
}

var verbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}

// Validate refuses a fault that could never act.
func (f Fault) Validate() error {
	switch {
	case f.Verb != "" && !slices.Contains(verbs, strings.ToLower(f.Verb)):
		return fmt.Errorf("fault: no verb %q; there are %s", f.Verb, strings.Join(verbs, ", "))
	case f.Times < 0:
		return fmt.Errorf("fault on %s: Times is negative", f.target())
	case f.Effect == "" && f.Delay <= 0:
		return fmt.Errorf("fault on %s: give it an Effect or a Delay", f.target())
	case !slices.Contains([]Effect{"", Conflict, ServerError, LostReply}, f.Effect):
		return fmt.Errorf("fault on %s: no effect %q", f.target(), f.Effect)
	}
	return nil
}

func (f Fault) target() string {
	text := cmp.Or(f.Verb, "any write") + " of " + cmp.Or(f.Kind, "any kind")
	if f.Name != "" {
		text += fmt.Sprintf(" %q", f.Name)
	}
	return strings.TrimSpace(text + " " + f.Subresource)
}

func (f Fault) matches(c call) bool {
	fits := func(want, got string) bool { return want == "" || strings.EqualFold(want, got) }
	return !c.aside && (f.Verb != "" || c.writes()) &&
		fits(f.Verb, c.Verb) && fits(f.Kind, c.kind.Kind) && fits(f.Subresource, c.Subresource) && fits(f.Name, c.Name)
}

type armedFault struct {
	Fault
	fired int
}

func (f *armedFault) spent() bool { return f.fired >= max(f.Times, 1) }

// Inject arms faults.
func (r *Recorder) Inject(faults ...Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range faults {
		r.faults = append(r.faults, &armedFault{Fault: f})
	}
}

// Unfired names the declared faults that fired less often than they were meant to.
func (r *Recorder) Unfired() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, f := range r.faults {
		if f.spent() {
			continue
		}
		err := fmt.Errorf("the fault on %s fired %d of %d times", f.target(), f.fired, max(f.Times, 1))
		if strings.EqualFold(f.Verb, "get") || strings.EqualFold(f.Verb, "list") {
			err = fmt.Errorf("%w; a read from the reconciler's cache is no request", err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// interference is what is done to one request.
type interference struct {
	effect Effect
	delay  time.Duration
}

func (i interference) String() string {
	if i.delay > 0 {
		return strings.TrimSuffix(fmt.Sprintf("delay of %s, %s", i.delay, i.effect), ", ")
	}
	return string(i.effect)
}

// admit numbers a write and decides what happens to the request.
func (r *Recorder) admit(c call, by Reconcile) (number int, plot interference) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.writes() {
		r.journal.sent++
		number = r.journal.sent
		if r.strike(c, by) {
			plot.effect = r.sabotage.Effect
		}
	}
	if i := slices.IndexFunc(r.faults, func(f *armedFault) bool { return !f.spent() && f.matches(c) }); i >= 0 && plot.effect == "" {
		f := r.faults[i]
		f.fired++
		plot = interference{effect: f.Effect, delay: f.Delay}
	}
	return number, plot
}
