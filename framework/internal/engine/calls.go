package engine

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/go-logr/logr"
)

// calls runs what a test asks of a trial, each call under a time limit.
type calls struct {
	*scope
	up       func(context.Context) error
	reporter *Reporter
}

// do runs one call on a trial that is up, under the Env's timeout. The call ends early,
// with the reason, when the trial cannot go on. Its error comes back as a full report.
func (c *calls) do(ctx context.Context, call func(context.Context) error) error {
	return c.doWithin(ctx, c.Env.Timeout(), call)
}

func (c *calls) doWithin(ctx context.Context, limit time.Duration, call func(context.Context) error) error {
	if err := c.up(ctx); err != nil {
		return err
	}
	defer c.attend()()
	ctx, cancel := context.WithCancelCause(quiet(ctx))
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(context.Cause(c.life)) })()
	ctx, stop := context.WithTimeoutCause(ctx, limit, timeoutError(limit))
	defer stop()

	err := context.Cause(c.life)
	if err == nil {
		err = call(ctx)
	}
	if fatal := c.fatal(err); fatal != nil && !errors.Is(err, fatal) {
		err = fatal // the call's own error, or its success, only follows from that
	}
	return c.reporter.Explain(err)
}

// quiet keeps client-go from logging to stderr each request that the end of a wait cuts short.
func quiet(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }

// deathLag is how long after a connection breaks the news of the control plane's death may come.
const deathLag = 2 * time.Second

// fatal returns why the trial cannot go on, if it cannot, given the outcome of a call.
func (c *calls) fatal(err error) error {
	if brokenConnection(err) {
		select {
		case <-c.life.Done():
		case <-time.After(deathLag):
		}
	}
	return context.Cause(c.life)
}

type timeoutError time.Duration

func (e timeoutError) Error() string      { return fmt.Sprintf("%s have passed", time.Duration(e)) }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

func brokenConnection(err error) bool {
	_, failed := errors.AsType[*url.Error](err)
	return failed && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) || apierrors.IsServiceUnavailable(err)
}
