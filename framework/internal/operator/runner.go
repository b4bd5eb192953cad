// Package operator is the contract between the engine and whatever runs a trial's operator. When
// [Runner.Settle] returns, the operator has seen all that happened before the call, and is doing nothing.
//
// The engine starts one [Runner] for each trial, and the runner sends the operator's requests through
// the trial's [traffic.Recorder]. What only some runners can do is an optional interface: [Requeuer],
// [Inspector], [CacheReader], [StaleReconciler], [Inferrer], [Resumer] and [Retirer].
package operator

import (
	"context"
	"errors"
	"fmt"
	"net"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// Starter starts an operator for one trial. Its caches need not have synced when it returns.
type Starter func(Config) (Runner, error)

// Config says where an operator is to run.
type Config struct {
	// REST has the rights that the operator is to have.
	REST      *rest.Config
	Scheme    *runtime.Scheme
	Mapper    meta.RESTMapper
	Namespace string
	// Traffic must carry every request of the operator.
	Traffic *traffic.Recorder
	// Owned has the trial's namespaces. When it is guarded, it says which objects of a cluster with other users are the trial's. Admin then reads the others.
	Owned *ownership.Set
	Admin client.Client
	// Stored is the copy of a simulated control plane's etcd, which spares lists. It is nil on a real cluster.
	Stored *replica.Replica
	// Whole says that the cluster is the trial's alone, so that the operator is to see all of it.
	Whole bool
	// Dial connects an operator in the test process to the trial's pods and Services.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Fatal is told when the trial cannot go on, as after a panic.
	Fatal func(error)
}

// Runner is a running operator. Its methods may be called from many goroutines.
type Runner interface {
	// Settle returns once the operator has been given the latest version of all that it watches, and has nothing
	// running or due. The number grows whenever the operator sees or does something new. It is valid with an
	// [*UntrackedError] too, which means that the rest of the operator has settled.
	Settle(ctx context.Context) (progress int, err error)
	// Changed returns a channel that is closed when the operator next sees or does anything.
	Changed() <-chan struct{}
	// Nudge has a settled operator reconcile again all that it ever has, and reports whether there was anything.
	Nudge() bool
	// Restart ends the operator as a crash would, and starts it afresh. It does not wait for either.
	Restart()
	// Stop ends the operator and waits until it has gone.
	Stop(ctx context.Context) error
	// Log returns what the operator has logged.
	Log() string
	// LastError returns the latest error of a request that is still failing, or else the latest of any.
	LastError() (last ReconcileError, ok bool)
}

// ReconcileError is an error that a reconciler returned.
type ReconcileError struct {
	Controller string
	Name       string // of the object being reconciled
	Err        error
	// Current is false once a later reconcile of the same request has succeeded.
	Current bool
}

func (e ReconcileError) Error() string {
	return fmt.Sprintf("controller %s, reconciling %q: %v", e.Controller, e.Name, e.Err)
}

func (e ReconcileError) Unwrap() error { return e.Err }

// Terminal reports whether the controller will not try again by itself.
func (e ReconcileError) Terminal() bool { return errors.Is(e.Err, reconcile.TerminalError(nil)) }

// UntrackedError says that there is a controller of which the runner cannot tell whether it has settled.
type UntrackedError struct{ Reason string }

func (e *UntrackedError) Error() string { return e.Reason }
