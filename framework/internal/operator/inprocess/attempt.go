package inprocess

import (
	"bytes"
	"context"
	"net/http"
	"runtime"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/traffic"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// attempt is one reconcile.
type attempt struct {
	runner  *runner
	request reconcile.Request
	refused []refused // guarded by the runner's lock
}

func (a *attempt) Name() string { return a.request.Name }

func (a *attempt) Read(kind schema.GroupKind) {
	a.runner.mu.Lock()
	defer a.runner.mu.Unlock()
	a.runner.outcomes.tended.Insert(kind)
}

func (a *attempt) Wrote(w traffic.Write, dryRun bool) {
	a.runner.update(func() { a.note(w, dryRun, &a.runner.outcomes) })
}

// attempts finds the attempt that a request is part of: in the request's context or, since many
// operators pass context.TODO() to their client, by the goroutine that sends the request.
type attempts struct{ byGoroutine sync.Map }

type attemptKey struct{}

// begin makes an attempt known until end is called, which the same goroutine must do.
func (all *attempts) begin(ctx context.Context, this *attempt) (_ context.Context, end func()) {
	id := goroutine()
	all.byGoroutine.Store(id, this)
	return context.WithValue(ctx, attemptKey{}, this), func() { all.byGoroutine.Delete(id) }
}

// of returns nil for a request that is no part of a reconcile.
func (all *attempts) of(req *http.Request) traffic.Reconcile {
	found := req.Context().Value(attemptKey{})
	if found == nil {
		found, _ = all.byGoroutine.Load(goroutine())
	}
	this, _ := found.(traffic.Reconcile)
	return this
}

// goroutine returns the start of the caller's stack trace, "goroutine 17".
func goroutine() string {
	var trace [40]byte
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte(" ["))
	return string(name)
}
