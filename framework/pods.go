package framework

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
)

// Behavior is what the containers of a pod do in place of running well. Give it to [Trial.SteerPods] or [SteerPods].
type Behavior struct {
	order backend.Order
	err   error
}

// Exit makes containers end with a code whenever they start. What follows depends on the restart policy, as with a kubelet:
// the pod fails or succeeds, or the container restarts and waits in CrashLoopBackOff.
func Exit(code int32) Behavior {
	b := Behavior{order: backend.Order{Action: backend.Exit, ExitCode: code}}
	if code < 0 || code > 255 {
		b.err = fmt.Errorf("framework.Exit(%d): an exit code is from 0 to 255", code)
	}
	return b
}

// OOMKilled is [Exit] with the code 137 and the reason OOMKilled.
func OOMKilled() Behavior {
	return Behavior{order: backend.Order{Action: backend.Exit, ExitCode: 137, OutOfMemory: true}}
}

// StayUnready makes containers run without being ready, as when their readiness probe fails.
func StayUnready() Behavior { return Behavior{order: backend.Order{Action: backend.StayUnready}} }

// StayRunning keeps a Job's pod from completing, which it would otherwise do at once.
func StayRunning() Behavior { return Behavior{order: backend.Order{Action: backend.StayRunning}} }

// StayTerminating is [StayRunning] for a pod that also goes on running once it is deleted, whatever its grace period.
func StayTerminating() Behavior {
	return Behavior{order: backend.Order{Action: backend.StayTerminating}}
}

// In limits [Exit], [OOMKilled] or [StayUnready] to one container, which may be an init container.
// Without it they apply to all but the init containers. A name that no steered pod has fails the test.
func (b Behavior) In(container string) Behavior {
	if b.order.Container = container; container == "" || b.order.Action != backend.Exit && b.order.Action != backend.StayUnready {
		b.err = fmt.Errorf("In(%q): it takes a container's name, and is for Exit, OOMKilled and StayUnready", container)
	}
	return b
}

// Times limits [Exit] or [OOMKilled] to that many exits of each pod, with no back-off between them.
// After those the pod runs well. The pods of a Job count together.
func (b Behavior) Times(n int) Behavior {
	if b.order.Times = n; n < 1 || n > mostExits || b.order.Action != backend.Exit {
		b.err = fmt.Errorf("Times(%d): it takes a number from 1 to %d, and is for Exit and OOMKilled", n, mostExits)
	}
	return b
}

// mostExits keeps a slip from holding a test up, as each exit is a write to the API server.
const mostExits = 1000

// SteerPods is [Trial.SteerPods] from the trial's start.
func SteerPods(behavior Behavior, names ...string) Option {
	steering := engine.Steering{Order: behavior.order, Names: names, Err: behavior.err}
	return func(o *engine.Options) { o.Steerings = append(o.Steerings, steering) }
}

// HoldPods keeps the named pods, or with no names all, from starting until [Trial.ReleasePods].
func HoldPods(names ...string) Option { return SteerPods(held, names...) }

var held = Behavior{order: backend.Order{Action: backend.Hold}}

// SteerPods gives the named pods, or with no names all, a behavior until they are released or get another.
// It holds for later pods of those names too, in any of the trial's namespaces. A name may also be that of
// a workload, as in "job/migrate" or "deployment/web". A name that no pod comes to have fails the test.
//
//	trial.SteerPods(framework.OOMKilled().In("db").Times(2), "db-0")
func (t *Trial) SteerPods(behavior Behavior, names ...string) {
	t.helper()()
	steering := engine.Steering{Order: behavior.order, Names: names, Err: behavior.err}
	t.must(t.act(context.Background(), func(ctx context.Context, t *Trial) error { return t.engine.Steer(ctx, steering) }))
}

// HoldPods keeps the named pods, or with no names all, from starting. Running pods go on running.
func (t *Trial) HoldPods(names ...string) {
	t.helper()()
	t.SteerPods(held, names...)
}

// FailPods is [Trial.SteerPods] with Exit(1).
func (t *Trial) FailPods(names ...string) {
	t.helper()()
	t.SteerPods(Exit(1), names...)
}

// ReleasePods lets the named pods, or with no names all, run well: it undoes HoldPods, FailPods and SteerPods.
func (t *Trial) ReleasePods(names ...string) {
	t.helper()()
	t.SteerPods(Behavior{}, names...)
}
