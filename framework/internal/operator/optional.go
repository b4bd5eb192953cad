package operator

import (
	"context"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Requeuer is a Runner that can run a requeue early, or put it off.
type Requeuer interface {
	// PutOffRequeues keeps delayed requests from running when their time comes, until resume is called.
	// Without it, a reconciler that polls quickly would never be idle for long enough.
	PutOffRequeues() (resume func())
	// Hurry makes every requeue that a reconciler has asked for due now, and reports whether there was one.
	Hurry() bool
	// Requeues returns those that are pending.
	Requeues() []Requeue
	// RequeuesBefore reports whether a reconciler is busy, or has asked to be run again before the given time.
	RequeuesBefore(time.Time) bool
	// StillAt reports whether the operator is idle, and has seen and done nothing since Settle returned that progress.
	StillAt(progress int) bool
}

// Requeue is one that a reconciler has asked for, and that has not run yet.
type Requeue struct {
	Due time.Time
	// Fixed means that the reconciler has asked for this same moment twice running.
	// It waits for the clock, so to run it early is of no use.
	Fixed bool
}

// Inspector is a Runner that sees where each reconcile begins and how it ends.
type Inspector interface {
	// Failing returns the error of each request whose latest reconcile has failed.
	Failing() []ReconcileError
	// Refusals returns those of the latest reconcile of each request.
	Refusals() []Refusal
	// HasFailedWith reports whether any reconcile error or refusal so far contains the text.
	HasFailedWith(text string) bool
	// Running describes each reconcile that has been under way for at least that long.
	Running(atLeast time.Duration) []string
	// Tended returns the kinds that are watched or read by a controller that has reconciled anything.
	Tended() sets.Set[schema.GroupKind]
}

// Refusal is a write or a dry run that the API server refused, in a reconcile that returned no error all the same.
type Refusal struct {
	traffic.Write
	// ReportedIn is the object whose status the reconciler wrote after it, and where it can have said so.
	ReportedIn object.Ref
	// Retrying means that the reconcile asked to be run again, so it has not done without the write.
	Retrying bool
}

// Routine reports whether sound reconcilers pass over a refusal: of an object
// that is gone or is there already, or of an eviction that must wait.
func Routine(w traffic.Write) bool {
	return w.Code == http.StatusTooManyRequests || w.Code == http.StatusConflict && w.Verb == "create" ||
		w.Code == http.StatusNotFound && (strings.HasPrefix(w.Verb, "delete") || w.Subresource == "eviction")
}

// CacheReader is a Runner whose cache can be read, which saves a request.
type CacheReader interface {
	// Cached returns an object, or nil if the cache does not have it. Do not change it.
	Cached(schema.GroupKind, types.NamespacedName) metav1.Object
}

// StaleReconciler is a Runner that carries out [traffic.StaleCache]: it reconciles once more while the watches are held back.
type StaleReconciler interface {
	ReconcilesStale()
}

// Inferrer is a Runner that may know no better than to infer from a pause that the operator has settled.
type Inferrer interface {
	// Infers reports whether that is so.
	Infers() bool
	// Confirm is Settle with a much longer pause. It is for a conclusion that something has not happened.
	Confirm(ctx context.Context) (progress int, err error)
	// Remarks say how the operator was brought to rest, where that may explain a failure.
	Remarks() []string
}

// Resumer is a Runner whose operator runs only from when it is needed, and may be made to give way to another trial's.
type Resumer interface {
	// Resume starts the operator unless it runs. Settle does so too.
	Resume(ctx context.Context) error
	// Attend says that the test is waiting on the trial, until done is called. The operator then gives way to no other test.
	Attend() (done func())
}

// Retirer is a Runner that must do more than stop before another can take its place in the trial.
type Retirer interface {
	Retire(ctx context.Context) error
}
