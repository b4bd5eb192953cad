package workloads

import (
	"context"
	"time"
)

// Follower waits for the workloads of a trial.
type Follower interface {
	// Until returns the first snapshot with which done is content. That has every write that returned before the call.
	Until(ctx context.Context, trial Trial, done func(*Snapshot) bool) (*Snapshot, error)
}

// lagLimit is how long a Follower trusts a look that shows no change.
const lagLimit = time.Second

// until reads whenever a look, which is cheap and may lag, is promising.
func until(ctx context.Context, changed <-chan struct{}, promising func() bool, read func() (*Snapshot, error), done func(*Snapshot) bool) (*Snapshot, error) {
	for overdue := false; ; {
		if overdue || promising() {
			if live, err := read(); err != nil || done(live) {
				return live, err
			}
		}
		select {
		case <-changed:
			overdue = false
		case <-time.After(lagLimit):
			overdue = true
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
