// Package deadline ends the blocking calls of a test before its runner gives up on the test, so that they can still report.
//
// Under go test it reads the test's deadline, and keeps some time back. Under Ginkgo, package suite
// tells it which node is running, since Ginkgo gives its context to nothing but the body of that node.
package deadline

import (
	"context"
	"sync"
	"time"
)

// ErrNear is why a call ends shortly before the deadline of go test.
var ErrNear error = nearError{}

type nearError struct{}

func (nearError) Error() string        { return "the test's deadline is near (go test -timeout)" }
func (nearError) Is(target error) bool { return target == context.DeadlineExceeded }

// timed is a *testing.T. A benchmark has no deadline.
type timed interface{ Deadline() (time.Time, bool) }

// ForCall returns the context for a blocking call of a test. It ends with the running node, or with the cause [ErrNear].
func ForCall(ctx context.Context, test any) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	var stops []func() bool
	if node := nodeOf(test); node != nil {
		stops = append(stops, follow(node.ctx, cancel))
	}
	// The context has no deadline of its own, because a wait would then take a requeue after it for one that never comes.
	if at, ok := of(test); ok {
		if left := time.Until(at) - reserveBefore(at); left > 0 {
			stops = append(stops, time.AfterFunc(left, func() { cancel(ErrNear) }).Stop)
		} else {
			cancel(ErrNear)
		}
	}
	return ctx, func(cause error) {
		for _, stop := range stops {
			stop()
		}
		cancel(cause)
	}
}

// ForTeardown returns the context for a test's teardown, which may use most of the time that was kept back.
// It must not use all, because go test prints nothing of a test that is still running at the deadline.
func ForTeardown(test any) (context.Context, context.CancelFunc) {
	at, ok := of(test)
	if !ok {
		return context.WithCancel(context.Background())
	}
	return context.WithDeadlineCause(context.Background(), at.Add(-reserveBefore(at)/5), ErrNear)
}

func of(test any) (time.Time, bool) {
	if t, ok := test.(timed); ok {
		return t.Deadline()
	}
	if node := nodeOf(test); node != nil {
		return node.Deadline, !node.Deadline.IsZero()
	}
	return time.Time{}, false
}

// reserves holds a time.Duration for each deadline, so that all the tests of a run stop at the same moment.
var reserves sync.Map

// reserveBefore returns how long before a deadline the calls end.
func reserveBefore(at time.Time) time.Duration {
	kept, _ := reserves.LoadOrStore(at, reserve(time.Until(at)))
	return kept.(time.Duration)
}

// The time for the reports and the teardown is a tenth of all there is, within these bounds, and never more than half.
const (
	leastReserve = 5 * time.Second
	mostReserve  = 30 * time.Second
)

func reserve(all time.Duration) time.Duration {
	return min(max(all/10, leastReserve), mostReserve, max(all/2, 0))
}

// follow calls cancel when ctx ends, and before it returns if ctx has ended already.
func follow(ctx context.Context, cancel context.CancelCauseFunc) (stop func() bool) {
	if ctx.Err() != nil {
		cancel(context.Cause(ctx))
	}
	return context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
}
