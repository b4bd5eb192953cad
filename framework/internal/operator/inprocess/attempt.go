package inprocess

import (
	"bytes"
	"context"
	"runtime"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// attempt identifies one reconcile. The transport finds it in a request's context or, since
// many operators pass context.TODO() to their client, by the goroutine that sends the request.
type attempt struct {
	request reconcile.Request
	refused []Refusal // guarded by the Host's lock
}

type attemptKey struct{}

// begin makes an attempt known until end is called, which the same goroutine must do.
func (h *Host) begin(ctx context.Context, req reconcile.Request) (_ context.Context, this *attempt, end func()) {
	this, id := &attempt{request: req}, goroutine()
	h.attempts.Store(id, this)
	return context.WithValue(ctx, attemptKey{}, this), this, func() { h.attempts.Delete(id) }
}

// attemptOf returns nil for a request that is no part of a reconcile.
func (h *Host) attemptOf(ctx context.Context) *attempt {
	found := ctx.Value(attemptKey{})
	if found == nil {
		found, _ = h.attempts.Load(goroutine())
	}
	this, _ := found.(*attempt)
	return this
}

// goroutine returns the start of the caller's stack trace, "goroutine 17".
func goroutine() string {
	var trace [40]byte
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte(" ["))
	return string(name)
}
