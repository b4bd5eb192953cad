package framework

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/framework/internal/cases/deadline"
	"github.com/seatrial/seatrial/framework/internal/engine"
)

// calls are the blocking calls that a test has made on a trial.
type calls struct {
	tb TB // nil if there is no test, and the caller's context is then the only bound

	mu      sync.Mutex
	running map[*call]struct{}
	// cutShort are the errors of those that have outlasted their spec. Ginkgo may no longer have been listening.
	cutShort []error
}

type call struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

var errTestEnded = errors.New("the test has ended")

// block makes a call that may take long. It ends the call before the test's runner gives up, and then says so in the error.
func (cs *calls) block(ctx context.Context, do func(context.Context) error) (err error) {
	if cs.tb == nil {
		return do(ctx)
	}
	ctx, cancel := deadline.ForCall(ctx, cs.tb)
	defer cancel(nil)
	var unheard error
	c := cs.begin(cancel)
	defer func() { cs.end(c, unheard) }()

	err = do(ctx)
	cause := context.Cause(ctx)
	outlasted := errors.Is(cause, deadline.ErrSpecEnded) || errors.Is(cause, errTestEnded)
	if err == nil || !outlasted && !errors.Is(cause, deadline.ErrNear) {
		return err
	}
	if !strings.Contains(err.Error(), cause.Error()) {
		err = fmt.Errorf("%w, so this call was cut short: %w", cause, err)
	}
	if outlasted {
		unheard = err
	}
	return err
}

func (cs *calls) begin(cancel context.CancelCauseFunc) *call {
	c := &call{cancel: cancel, done: make(chan struct{})}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.running == nil {
		cs.running = map[*call]struct{}{}
	}
	cs.running[c] = struct{}{}
	return c
}

func (cs *calls) end(c *call, cutShort error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.running, c)
	if cutShort != nil {
		cs.cutShort = append(cs.cutShort, cutShort)
	}
	close(c.done)
}

func (cs *calls) haveOutlasted() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.cutShort) > 0
}

// reportLimit is how long a teardown waits for the calls that it has ended. One may be stuck in the test's own code.
const reportLimit = 10 * time.Second

// stop ends the calls that are still running, and returns the errors of all that have outlasted their spec.
func (cs *calls) stop(ctx context.Context) []error {
	ctx, cancel := context.WithTimeout(ctx, reportLimit)
	defer cancel()
	var ending []*call
	cs.mu.Lock()
	for c := range cs.running {
		c.cancel(errTestEnded)
		ending = append(ending, c)
	}
	cs.mu.Unlock()
	for _, c := range ending {
		select {
		case <-c.done:
		case <-ctx.Done():
		}
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.cutShort
}

// unheard ends the calls of a failed test, and returns the reports that the test's runner has not taken.
// Ginkgo abandons a node that takes no context as soon as it times out, and drops what that node reports afterwards.
func (cs *calls) unheard(ctx context.Context, reporter *engine.Reporter) error {
	var errs []error
	for _, err := range cs.stop(ctx) {
		err = reporter.Redact(err)
		reporter.Reported(err)
		if headline, _, _ := strings.Cut(err.Error(), "\n"); !deadline.Shown(cs.tb, headline) {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 && deadline.InSpec(cs.tb) {
		cs.tb.Logf("%v", errors.Join(errs...)) // Ginkgo prints a second failure of a spec only with -vv
	}
	return errors.Join(errs...)
}
