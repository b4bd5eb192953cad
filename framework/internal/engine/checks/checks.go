// Package checks is the contract between the engine and the checks of package verify. A check can
// do to a trial only what these interfaces offer, so it works with every backend and every runner, or says why not.
//
// The engine gives a check a [Subject]. The check returns a [Finding] for each flaw of the operator,
// and an error when it could not be carried out.
package checks

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/internal/settings"
)

// Subject is a config that has been applied, in its surroundings.
type Subject interface {
	Inputs() Inputs
	// Delete deletes the subject's objects, and waits until they are gone.
	Delete(context.Context) error
	Deleted() bool
	// Fork calls do with a side trial, which has the same fixtures and operator, and the other subjects as they
	// are now. The sabotage is armed in it. If do fails, the side trial's artefacts are saved. The trial must have settled.
	Fork(ctx context.Context, sabotage traffic.Sabotage, do func(Fork) error) error
	// Older returns the subject with side trials that run the operator which an option chooses, until [Timeline.Upgrade].
	Older(TrialOption) (Subject, error)

	Operator() Operator
	Cluster() Cluster
	Test() Test
	// Notes is kept for as long as one Verify lasts. See [Shared].
	Notes() *sync.Map
}

// Shared returns the one T of all the checks of a Verify, which is zero at first.
func Shared[T any](s Subject) *T {
	kept, _ := s.Notes().LoadOrStore(reflect.TypeFor[T](), new(T))
	return kept.(*T)
}

// Inputs are the objects that the test has given, as they were sent to the API server. Do not change them.
type Inputs struct {
	// Current are those that the subject has now.
	Current []*unstructured.Unstructured
	// Revisions has the subject's objects at its Apply, and then at each Update.
	Revisions [][]*unstructured.Unstructured
	// Others holds every version of the objects of the trial's other subjects.
	Others   []*unstructured.Unstructured
	Fixtures []*unstructured.Unstructured
}

// Fork is a side trial in which a subject's history can be played again.
type Fork interface {
	// Play applies the revision with that index or, on a later call, updates to it.
	Play(ctx context.Context, revision int) error
	// Subject is what Play has applied. It is nil before that.
	Subject() Subject
	// Writes leaves out those that the operator made for the other subjects, before the first Play.
	Writes() []traffic.Write
	// Struck reports whether the sabotage has found its write.
	Struck() bool
	Timeline
}

// Operator is the operator of the subject's trial.
type Operator interface {
	// Settle waits until the operator and the workloads are at rest, and the pending requeues change nothing.
	Settle(context.Context) error
	// Infers reports whether Settle goes by a pause, and so may return early. Confirm is Settle with a much longer pause.
	Infers() bool
	Confirm(context.Context) error
	// Reconcile has the operator reconcile everything once more, and waits for the operator alone.
	Reconcile(context.Context) error
	// Rest waits for the operator alone, and runs no requeue early.
	Rest(context.Context) error
	// Restart ends the operator as a crash would, starts it afresh, and waits for the operator alone.
	Restart(context.Context) error
	// IsProcess reports whether the operator is a program of its own.
	IsProcess() bool
	// Writes returns all that the operator has written in the trial.
	Writes() []traffic.Write
	// Refusals returns the latest writes that the API server has refused, of which neither an error nor a status tells.
	Refusals() []traffic.Write
	// Calls has a text for each call to a stand-in so far, which is empty for one that changes nothing.
	Calls() []string
	// SelectsBy reports whether the operator has asked the API server for the objects that have a label.
	SelectsBy(label string) bool
	// Doubt returns why it proves nothing that something has not happened: the operator fails, or has not acted at all.
	Doubt() error
	// Supports returns a [*backend.UnsupportedError] if the way in which the operator is run cannot carry out an effect.
	Supports(traffic.Effect) error
}

// Cluster is the objects of the subject's trial.
type Cluster interface {
	// Read returns the objects as they are now. A Ref without a name stands for all of its kind.
	Read(ctx context.Context, refs ...object.Ref) ([]*unstructured.Unstructured, error)
	// Inventory returns every object of the trial.
	Inventory(context.Context) ([]*unstructured.Unstructured, error)
	// FirstVersion is a resource version from before all of the trial's objects, or empty if that cannot be read.
	FirstVersion(context.Context) string
	// Answers reports whether the API server still does.
	Answers(context.Context) bool
	// CanCollect is false for an object that Kubernetes does not remove with its owners.
	CanCollect(*unstructured.Unstructured) bool
	// AwaitGone waits for the end of an object, whether or not another takes its name.
	AwaitGone(context.Context, *unstructured.Unstructured) error
	// Stranger writes as somebody else in the cluster would.
	Stranger() client.Writer
	// Tamper announces edits of workloads, until done is called. A stand-in's program may fail meanwhile.
	Tamper() (done func())
}

// Test is the test that runs the check.
type Test interface {
	// Need returns a [*backend.UnsupportedError] for the first feature that the backend lacks.
	Need(...backend.Feature) error
	Scheme() *runtime.Scheme
	// Replay is the id of the one run that is asked for, or empty.
	Replay() string
	// ReplayCommand returns the shell command that runs the test again with that value of SEATRIAL_REPLAY. It is free of
	// secrets, so do not redact it. It is empty for a trial that has no test and has not been told its command.
	ReplayCommand(replay string) string
	// Shard is the part of the runs that is asked for. It is zero where a matrix has shared out the tests themselves.
	Shard() settings.Shard
	// Parallel is how many side trials it pays to run at once.
	Parallel() int
	Logf(format string, args ...any)
	// Explain adds the state of the trial to an error, and takes the secrets out.
	Explain(error) error
	// Redact takes the trial's secrets out of an error, and those of other trials' objects.
	Redact(err error, others []*unstructured.Unstructured) error
}
