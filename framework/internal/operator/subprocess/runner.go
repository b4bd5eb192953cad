package subprocess

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
)

// Trial is what a runner needs to know beside an [operator.Config].
type Trial struct {
	// Box is nil where there is no sandbox.
	Box *sandbox.Box
	// Env holds NAME=value, and comes after the Spec's.
	Env []string
	// Test is the name of the test. Parent is the namespace of the trial that this one plays again, if any.
	Test, Parent string
	// Converter marks a trial that is only there to serve conversions.
	Converter bool
	Logf      func(format string, args ...any)
}

// runner is the operator of one trial, over all its lives.
type runner struct {
	*Installation
	cfg   operator.Config
	trial Trial
	pod   *corev1.Pod
	host  *sandbox.Pod // nil without a sandbox
	group *proc.Group
	// Each of these says so in the log.
	inferred, restarted sync.Once
	// attended counts the calls of the test that need the process to run on.
	attended atomic.Int32

	// starting lets one caller at a time end a life or begin one, and settling lets one at a time wait for rest.
	starting, settling mutex

	mu      sync.Mutex
	changed chan struct{} // closed and replaced whenever the operator sees or does anything
	life    *life         // the latest, which may be over; nil before the first
	lives   int
	// suspended is true from when the process has given way until its successor has come to rest.
	suspended, stopped bool
	// progress counts the versions of objects that the operator is sent for the first time, its writes that change something, and the faults that fire.
	progress int
	sent     sets.Set[version]
	views    int // how many of the traffic's have counted as progress
	pastLog  string
	outcome  outcome
}

type version struct {
	uid     types.UID
	version string
}

var _ interface {
	operator.Requeuer
	operator.Inspector
	operator.Inferrer
	operator.Resumer
	operator.Retirer
	operator.StaleReconciler
} = (*runner)(nil)

// Starter returns the way to start a trial's runner. That starts its process on first need.
func (in *Installation) Starter(trial Trial) operator.Starter {
	return func(cfg operator.Config) (_ operator.Runner, err error) {
		r := &runner{
			Installation: in, cfg: cfg, trial: trial, pod: in.Pod(in.Home(cfg.Namespace, cfg.Whole)),
			starting: newMutex(), settling: newMutex(), changed: make(chan struct{}), sent: sets.New[version](), outcome: outcome{restartedAt: -1},
		}
		address := loopback
		if trial.Box != nil {
			address = sandbox.OperatorAddress
			if r.host, err = trial.Box.AddPod(sandbox.PodSpec{Address: address, Hostname: r.pod.Name, Namespace: r.pod.Namespace}); err != nil {
				return nil, fmt.Errorf("make the operator's network: %w", err)
			}
		}
		r.pod.UID = uuid.NewUUID()
		r.pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: address.String(), PodIPs: []corev1.PodIP{{IP: address.String()}}, HostIP: address.String()}
		if r.group, err = proc.NewTemp("seatrial-operator-"); err != nil {
			return nil, err
		}
		in.front.add(r)
		return r, nil
	}
}

var errStopped = errors.New("the operator has been stopped")

// Resume starts the process unless it runs. One that has given way settles first, or its start would mend what comes next.
func (r *runner) Resume(ctx context.Context) error {
	r.mu.Lock()
	suspended := r.suspended && !r.stopped
	r.mu.Unlock()
	if suspended {
		_, err := r.Settle(ctx)
		return err
	}
	return r.start(ctx)
}

// Attend keeps the trial from counting as unused.
func (r *runner) Attend() (done func()) {
	r.attended.Add(1)
	return func() {
		turns.touch(r)
		r.attended.Add(-1)
	}
}

func (r *runner) start(ctx context.Context) error {
	_, release, err := r.alive(ctx)
	if err == nil {
		release()
	}
	return err
}

// alive returns a life that has not ended, and begins one if need be. Until release is called, no other trial takes its turn.
func (r *runner) alive(ctx context.Context) (_ *life, release func(), err error) {
	release = func() {}
	if r.host == nil {
		if release, err = turns.take(ctx, r); err != nil {
			return nil, nil, err
		}
	}
	l, err := r.ensureLife(ctx)
	if err != nil {
		release()
		return nil, nil, err
	}
	return l, release, nil
}

func (r *runner) ensureLife(ctx context.Context) (*life, error) {
	if err := r.starting.lock(ctx); err != nil {
		return nil, err
	}
	defer r.starting.unlock()
	r.mu.Lock()
	last, stopped := r.life, r.stopped
	r.mu.Unlock()
	switch {
	case stopped:
		return nil, errStopped
	case last == nil:
	case last.ctx.Err() == nil:
		return last, nil
	case !errors.Is(context.Cause(last.ctx), errEnded):
		return nil, context.Cause(last.ctx)
	default:
		if err := errors.Join(last.bury(ctx), last.unlock(ctx)); err != nil {
			return nil, fmt.Errorf("restart the operator: %w", err)
		}
	}
	l, err := r.begin(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the operator: %w", err)
	}
	r.update(func() { r.life = l; r.outcome.begin(l) })
	return l, nil
}

// Restart kills the process, with no further request getting out, and starts the next.
func (r *runner) Restart() {
	if l := r.current(); l != nil {
		l.end(errEnded)
		go r.start(context.Background()) //nolint:errcheck // the next call that needs the process has the same error
	}
}

// suspend ends the process until it is next needed.
func (r *runner) suspend(ctx context.Context) error {
	if err := r.starting.lock(ctx); err != nil {
		return err
	}
	defer r.starting.unlock()
	if l := r.current(); l != nil {
		r.update(func() { r.suspended = true })
		return l.bury(ctx)
	}
	return nil
}

// Stop kills the process, and removes its files.
func (r *runner) Stop(ctx context.Context) error {
	r.update(func() { r.stopped = true })
	r.front.remove(r)
	defer turns.leave(r)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute) // a kill is worth waiting for, however late the test is
	defer cancel()
	return errors.Join(r.suspend(ctx), r.group.Close())
}

// Changed returns a channel that is closed when the operator next sees or does anything.
func (r *runner) Changed() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changed
}

func (r *runner) current() *life {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.life
}

func (r *runner) currentProgress() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress
}

// update changes the guarded state and wakes all who wait on it.
func (r *runner) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// mutex is one for which a caller can give up waiting.
type mutex chan struct{}

func newMutex() mutex { return make(mutex, 1) }

func (m mutex) lock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (m mutex) unlock() { <-m }
