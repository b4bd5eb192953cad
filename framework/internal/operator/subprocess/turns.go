package subprocess

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/wait"
)

// turns lets one process run at a time where there is no sandbox, among all the test processes of a user.
//
// To take the turn from a trial is to restart its operator, which can mend what the test is about to find. So a trial
// keeps it against other tests until it ends. It gives way only to its side trials and to the other trials of its own test.
var turns = &rota{claims: map[*runner]*claim{}}

// neglect is how long a trial may go unused before it gives way to any other. Its test may be waiting for that other, as after t.Parallel.
const neglect = 30 * time.Second

type rota struct {
	mu     sync.Mutex
	holder *runner // whose process may be running
	claims map[*runner]*claim
	lock   *flock.Flock // held while there are claims
}

// claim is that of a runner which has had the turn, and has not stopped.
type claim struct {
	users    int
	lastUsed time.Time
}

// take waits for the turn, which the runner keeps at least until release is called.
func (t *rota) take(ctx context.Context, r *runner) (release func(), err error) {
	err = wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (bool, error) { return t.try(ctx, r) })
	if err != nil {
		return nil, fmt.Errorf("without a sandbox, wait for another trial's operator to end: %w", cmp.Or(context.Cause(ctx), err))
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if c := t.claims[r]; c != nil {
			c.users, c.lastUsed = c.users-1, time.Now()
		}
	}, nil
}

func (t *rota) try(ctx context.Context, r *runner) (taken bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.isStopped() {
		return false, errStopped
	}
	if t.holder != r {
		for other, c := range t.claims {
			if other != r && !t.givesWay(other, c, r) {
				return false, nil
			}
		}
		if t.lock == nil {
			t.lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("seatrial-operator-%d.lock", os.Getuid())))
		}
		if locked, err := t.lock.TryLock(); !locked {
			return false, err
		}
		if t.holder != nil {
			if err := t.holder.suspend(ctx); err != nil {
				return false, err
			}
		}
	}
	if t.holder = r; t.claims[r] == nil {
		t.claims[r] = &claim{}
	}
	t.claims[r].users++
	return true, nil
}

func (t *rota) givesWay(other *runner, c *claim, to *runner) bool {
	theirs, ours := other.trial, to.trial
	switch {
	case other != t.holder && (ours.Converter || t.claims[to] != nil):
		return true // it has given way before
	case c.users > 0:
		return false
	case theirs.Converter || other.cfg.Namespace == ours.Parent || other.attended.Load() == 0 && time.Since(c.lastUsed) > neglect:
		return true
	case theirs.Parent != "" && other == t.holder || ours.Converter:
		return false
	}
	return strings.HasPrefix(ours.Test+"/", theirs.Test+"/")
}

func (t *rota) touch(r *runner) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.claims[r]; c != nil {
		c.lastUsed = time.Now()
	}
}

// leave is for a runner that has stopped.
func (t *rota) leave(r *runner) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.claims, r); t.holder == r {
		t.holder = nil
	}
	if len(t.claims) == 0 && t.lock != nil {
		_ = t.lock.Close() // it goes with the process at the latest
	}
}

func (t *rota) heldBy(r *runner) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.holder == r
}

func (r *runner) isStopped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopped
}
