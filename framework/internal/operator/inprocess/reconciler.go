package inprocess

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/report"
)

// observed wraps a user's reconciler.
type observed struct {
	runner *runner
	queue  *queue
	inner  reconcile.Reconciler
}

func (o *observed) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	this := &attempt{runner: o.runner, request: req}
	ctx, end := o.runner.attempts.begin(ctx, this)
	defer end()
	result, err := o.once(ctx, this)
	if recorder := o.runner.cfg.Traffic; recorder.ClaimHold(this) {
		defer recorder.ReleaseWatches()
		o.queue.run.catchUpFully(ctx)
		if again, errAgain := o.once(ctx, this); errAgain != nil || !again.IsZero() {
			return again, errAgain
		}
	}
	return result, err
}

// ReconcilesStale says that Reconcile runs once more, against the cache that lags, when its write has begun a hold.
func (*runner) ReconcilesStale() {}

func (o *observed) once(ctx context.Context, this *attempt) (result reconcile.Result, err error) {
	req := this.request
	defer o.queue.run.catch(fmt.Sprintf("controller %s, reconciling %q,", o.queue.name, req.Name))
	result, err = o.inner.Reconcile(ctx, req)
	if o.queue.run.ctx.Err() == nil {
		o.runner.update(func() { o.queue.conclude(this, !result.IsZero(), err) })
	}
	return result, err
}

// catch is deferred around users' code. A panic fails the trial: controller-runtime would log it and try again.
func (r *run) catch(who string) {
	if value := recover(); value != nil {
		r.runner.cfg.Fatal(report.Blame("panics", fmt.Errorf("%s panicked: %v\n%s", who, value, panicFrames())))
	}
}

// panicFrames lists the calls from the panic up to this package.
func panicFrames() string {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	var lines []string
	for {
		frame, more := frames.Next()
		if !more || strings.Contains(frame.Function, "/framework/internal/operator/inprocess.") {
			return strings.Join(lines, "\n")
		}
		if !strings.HasPrefix(frame.Function, "runtime.") {
			lines = append(lines, fmt.Sprintf("  %s\n    %s:%d", frame.Function, frame.File, frame.Line))
		}
	}
}
