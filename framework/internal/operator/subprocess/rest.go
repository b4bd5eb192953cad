package subprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/metrics"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/proxy"
	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/report"
)

const (
	// startUp covers the time from a watch to the workers that act on it, which no metric shows.
	// controller-runtime looks whether its caches have synced every 100 ms, twice over.
	startUp = 250 * time.Millisecond
	// digestion is what a process gets to read an event, on a system that does not tell whether it has.
	digestion = 50 * time.Millisecond
	// insomnia is how long the threads of a process may be busy with nothing to show for it, before that counts as their habit.
	insomnia = 5 * time.Second
	// glance is the time between two looks at what gives no event.
	glance = 2 * time.Millisecond
	// metricsSearch is the time between two looks for metrics that may yet come.
	metricsSearch = 50 * time.Millisecond
)

// calm is the latest stretch of time in which the operator has done nothing new.
type calm struct {
	activity int
	// since is when the stretch was first noticed, and asleep when the process was first seen to do nothing in it.
	since, asleep time.Time
}

// moment is one at which the operator was at rest.
type moment struct {
	metrics.Reading
	proxy.State
	progress int
}

// patience says how long a quiet period is, and from which write on a hot loop counts.
type patience struct {
	quiet      func(proxy.State) time.Duration
	firstWrite int
}

// rest waits for a moment at which the process has been sent everything, and is doing nothing.
func (l *life) rest(ctx context.Context, p patience) (moment, error) {
	r := l.runner
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.ctx, func() { cancel(context.Cause(l.ctx)) })()

	var steady *moment // the first since the last progress at which a reconcile was under way
	for why, reconciling := "it has not started", false; ; {
		if err := r.cfg.Traffic.HotLoop(p.firstWrite); err != nil {
			return moment{}, err
		}
		changed := r.Changed()
		m := moment{progress: r.currentProgress(), State: l.proxy.State()}
		wait, doing := l.idle(ctx, &m, p)
		if len(m.Busy()) > 0 && m.Certain() {
			if steady == nil || steady.progress != m.progress {
				steady = &m
			} else if onlyPolls(m.Since(steady.Reading), m.Busy()) {
				doing = ""
			}
		}
		if doing == "" {
			missing, err := l.catchUp(ctx, m)
			switch {
			case l.ctx.Err() != nil:
				return moment{}, context.Cause(l.ctx)
			case err != nil && ctx.Err() == nil:
				return moment{}, err
			case err == nil && l.proxy.State().Activity == m.Activity && r.currentProgress() == m.progress:
				return m, nil
			}
			wait, why = 0, cmp.Or(missing, why)
		} else if ctx.Err() == nil {
			why, reconciling = doing, m.Certain() && len(m.Busy()) > 0
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
		if cause := context.Cause(ctx); cause != nil && l.ctx.Err() != nil {
			return moment{}, cause
		} else if errors.Is(cause, context.DeadlineExceeded) && reconciling {
			return moment{}, report.Blame("never rests", fmt.Errorf("%w (%s)", cause, why))
		} else if cause != nil {
			return moment{}, fmt.Errorf("%w (%s)", cause, why)
		}
	}
}

// idle returns what the process is still doing, and when to look again if nothing happens. It adds the metrics to the moment.
func (l *life) idle(ctx context.Context, m *moment, p patience) (wait time.Duration, doing string) {
	if l.calm.activity != m.Activity || l.calm.since.IsZero() {
		l.calm = calm{activity: m.Activity, since: time.Now()}
	}
	switch {
	case !m.Looking:
		return time.Minute, "it has not listed or watched anything"
	case m.Waiting > 0:
		return time.Minute, "a request of it has no answer yet"
	}
	switch state, age := l.tree.Wakefulness(), time.Since(l.calm.since); {
	case state == proc.Awake && age < insomnia:
		return min(max(glance, age/4), 10*glance), "its threads are running" // on a busy machine, each look holds it up further
	case state == proc.Unknown && age < digestion:
		return digestion - age, "it has just been sent an event"
	case l.calm.asleep.IsZero():
		l.calm.asleep = time.Now()
	}

	var err error
	if m.Reading, err = l.scraper.Read(ctx); err != nil {
		return metricsSearch, "its metrics do not answer: " + err.Error()
	}
	if busy := m.Busy(); len(busy) > 0 {
		return 5 * glance, "controller " + strings.Join(busy, ", ") + " is still reconciling, or has yet to start"
	}
	if !m.Certain() {
		quiet := p.quiet(m.State)
		if left := quiet - time.Since(l.calm.asleep); left > 0 {
			return min(left, metricsSearch), fmt.Sprintf("it has not been quiet for %s", quiet)
		}
		return 0, ""
	}
	unproven := m.Where(func(_ string, c metrics.Controller) bool { return c.Reconciles == 0 })
	if left := startUp - time.Since(m.Opened); left > 0 && len(unproven) > 0 {
		return left, "controller " + strings.Join(unproven, ", ") + " may have yet to start"
	}
	return 0, ""
}

// fruitlessPolls is how many reconciles, with nothing changing, show that a controller polls so quickly that it is never idle.
const fruitlessPolls = 10

func onlyPolls(grown metrics.Reading, busy []string) bool {
	return !slices.ContainsFunc(busy, func(name string) bool {
		c := grown.Controllers[name]
		return c.Requeues < fruitlessPolls || c.Requeues < c.Reconciles
	})
}

// catchUp returns once the process has been sent what the API server holds now, or has done something since a moment.
// If it gives up, it says what is missing.
func (l *life) catchUp(ctx context.Context, m moment) (missing string, err error) {
	behind, err := l.proxy.Lag(ctx)
	for err == nil {
		changed := l.runner.Changed()
		kind := behind()
		if kind == "" || l.proxy.State().Activity != m.Activity {
			return "", nil
		}
		select {
		case <-changed:
		case <-time.After(time.Second): // the wait for a watch to be resumed has an end
		case <-ctx.Done():
			return "it has not been sent the latest " + kind + " objects", context.Cause(ctx)
		}
	}
	return "", err
}

// awaitPoll returns once an operator that polls has begun another round, and reports whether it is one that does.
func (l *life) awaitPoll(ctx context.Context) bool {
	before := l.proxy.Polls()
	for before > 0 {
		changed := l.runner.Changed()
		if l.proxy.Polls() != before {
			l.proxy.Stir()
			return true
		}
		select {
		case <-changed:
		case <-l.ctx.Done():
			return true
		case <-ctx.Done():
			return false
		}
	}
	return false
}
