package inprocess

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// startLimit is how long a Runnable that neither returns nor waits for its context may keep a run from settling.
const startLimit = 250 * time.Millisecond

// spyOn wraps a Runnable that may start a controller from a closure, where search cannot reach. The run does
// not settle until the Runnable has shown what it is. Those that the manager treats by their type stay as they are.
func (r *run) spyOn(runnable manager.Runnable) manager.Runnable {
	op := r.runner
	switch runnable.(type) {
	case *manager.Server, webhook.Server, interface{ GetCache() cache.Cache }, interface{ Warmup(context.Context) error }:
		return runnable
	}
	op.update(func() { r.starting++ })
	return &spiedRunnable{inner: runnable, run: r, started: sync.OnceFunc(func() { op.update(func() { r.starting-- }) })}
}

type spiedRunnable struct {
	inner   manager.Runnable
	run     *run
	started func()
}

func (s *spiedRunnable) NeedLeaderElection() bool {
	elected, ok := s.inner.(manager.LeaderElectionRunnable)
	return !ok || elected.NeedLeaderElection()
}

func (s *spiedRunnable) Start(ctx context.Context) error {
	defer s.started()
	defer time.AfterFunc(startLimit, s.started).Stop()
	return s.inner.Start(spiedContext{ctx, s})
}

type spiedContext struct {
	context.Context
	runnable *spiedRunnable
}

// Done looks at who is asking. A controller asks as it starts; a context that is derived from this one says nothing yet.
func (c spiedContext) Done() <-chan struct{} {
	s := c.runnable
	pcs := make([]uintptr, 1)
	caller, _ := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)]).Next()
	if strings.HasPrefix(caller.Function, controllerPackage+".") {
		s.run.flag(hidden(fmt.Sprintf("a %T starts a controller of its own", s.inner)))
	}
	if !strings.HasPrefix(caller.Function, "context.") {
		s.started()
	}
	return c.Context.Done()
}
