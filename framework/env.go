package framework

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/cases/deadline"
	"github.com/seatrial/seatrial/framework/internal/cases/tally"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
)

// Env is what the trials of a suite share: a backend, CRDs, controllers. Keep one in a package variable.
// It starts on first use. Its methods may be called from many goroutines.
type Env struct {
	opts []EnvOption

	mu      sync.Mutex
	running *engine.Env
	failed  error          // of the start, so that each test need not fail at it anew
	skips   map[string]int // by reason
}

// NewEnv describes a suite. It does nothing yet; a wrong option is reported by [Env.Start].
func NewEnv(opts ...EnvOption) *Env { return &Env{opts: opts} }

// Start starts the backend that SEATRIAL_BACKEND names, or else the first that the options list.
// On a started Env it does nothing. The context bounds the call, not the Env's life.
func (e *Env) Start(ctx context.Context) error {
	_, err := e.start(ctx)
	if _, unsupported := errors.AsType[*backend.UnsupportedError](err); unsupported {
		return nil // each trial is skipped with that reason
	}
	return err
}

func (e *Env) start(ctx context.Context) (*engine.Env, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running != nil || e.failed != nil {
		return e.running, e.failed
	}
	var suite setup.Env
	err := Combine(e.opts...)(&suite)
	if err == nil {
		e.running, err = engine.Start(ctx, suite)
	}
	if ctx.Err() == nil {
		e.failed = err
	}
	return e.running, err
}

// Stop closes open trials, stops the backend, and prints how many trials were skipped and why.
// An envtest control plane goes with the process even without it. The Env can be started again.
func (e *Env) Stop(ctx context.Context) error {
	e.mu.Lock()
	running, skips := e.running, e.skips
	e.running, e.failed, e.skips = nil, nil, nil
	e.mu.Unlock()
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		fmt.Fprintf(os.Stderr, "seatrial: %d skipped: %s\n", skips[reason], reason)
	}
	if running == nil {
		return nil
	}
	return running.Stop(ctx)
}

// Main runs a package's tests, stops the Env and returns the exit status:
//
//	func TestMain(m *testing.M) { os.Exit(env.Main(m)) }
func (e *Env) Main(m interface{ Run() int }) int {
	counts := tally.Watch()
	status := m.Run()
	err := e.Stop(context.Background())
	if run := counts(); err == nil && status == 0 && !tally.Partial() {
		err = run.Verdict()
	}
	if err = errors.Join(err, cases.Exiting(status, err)); err != nil {
		fmt.Fprintln(os.Stderr, "seatrial:", err)
		return max(status, 1)
	}
	return status
}

// TB is what a trial needs of a test. *testing.T, *testing.B and GinkgoTB() have it.
type TB interface {
	Helper()
	Name() string
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Trial opens a trial that ends with the test. It does not use the test's context, so one that is
// opened in Ginkgo's BeforeEach lives on into the It, and a cleanup function can still wait.
//
// Its blocking calls end shortly before the deadline of go test -timeout, in time to report and to tear down.
// Under Ginkgo they also end with the context of the running node, if the suite imports package suite.
//
// If the backend lacks a feature that the trial needs, the test is skipped. With CI set,
// a run in which that leaves no trial at all fails.
func (e *Env) Trial(tb TB, opts ...Option) *Trial {
	tb.Helper()
	t := &Trial{env: e, tb: tb, calls: calls{tb: tb}}
	tally.JudgeAtEnd(tb)
	tally.Record(tally.Counts{Begun: 1})
	t.must(t.calls.block(context.Background(), func(ctx context.Context) error {
		rerun := func(replay string) string { return cases.Replay(replay, cases.Alone(tb)) }
		return t.open(ctx, engine.Options{Name: tb.Name(), Logf: tb.Logf, Rerun: rerun}, opts)
	}))
	tb.Cleanup(func() {
		tb.Helper()
		ctx, cancel := deadline.ForTeardown(tb)
		defer cancel()
		var unheard error
		outcome := engine.Passed
		if tb.Failed() {
			outcome, unheard = engine.Failed, t.calls.unheard(ctx, t.engine.Reporter)
		} else if t.skipped.Load() || wasSkipped(tb) {
			outcome = engine.Abandoned
			t.markSkipped()
		}
		if err := errors.Join(unheard, t.engine.Finish(ctx, outcome)); err != nil {
			tb.Errorf("%v", err)
		}
	})
	return t
}

// Open opens a trial without a test; the caller ends it with [Trial.Close]. Use the calls that
// take a context on it: the others have no test to fail, and panic with the error.
// Where a test would be skipped for what the backend lacks, the error matches [errors.ErrUnsupported].
func (e *Env) Open(ctx context.Context, opts ...Option) (*Trial, error) {
	t := &Trial{env: e}
	logf := func(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
	if err := t.open(ctx, engine.Options{Logf: logf}, opts); err != nil {
		return nil, err
	}
	tally.Record(tally.Counts{Begun: 1})
	return t, nil
}
