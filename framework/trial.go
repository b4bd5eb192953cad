package framework

import (
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
)

// Trial is one test's namespace, nodes and controllers. They are made when first needed. On kind the
// nodes cannot change after that, so apply a config with hardware before you do anything else.
type Trial struct {
	env    *Env
	engine *engine.Trial
	tb     TB // nil after Env.Open

	calls   calls
	skipped atomic.Bool
	failed  atomic.Bool // a call has returned an error

	claiming sync.Mutex // held while a subject plans and takes machines from the pool

	mu     sync.Mutex
	script []step
	// subjects holds the *Subject[T] that a replay of a script has made, by the index of its step.
	subjects map[int]any
}

func (t *Trial) open(ctx context.Context, options engine.Options, opts []Option) error {
	running, err := t.env.start(ctx)
	if err != nil {
		return err
	}
	for _, opt := range opts {
		opt(&options)
	}
	t.engine, err = running.Open(options)
	return err
}

// must ends the test on an error.
func (t *Trial) must(err error) {
	if err == nil {
		return
	}
	if t.tb == nil {
		panic(t.try(err))
	}
	t.tb.Helper()
	t.tb.Fatalf("%v%s", t.try(err), shrunk(t, err))
}

// try is for an error that goes back to the caller. A lacking backend is no refusal, so it still skips the test.
func (t *Trial) try(err error) error {
	if err != nil {
		t.failed.Store(true)
		if t.engine != nil {
			err = t.engine.Reporter.Redact(err)
			t.engine.Reporter.Reported(err)
		}
		if t.tb != nil {
			t.tb.Helper()
			t.skipIfUnsupported(err)
		}
	}
	return err
}

// helper returns the test's Helper method, for the caller to call: it marks the function that calls it.
func (t *Trial) helper() func() {
	if t.tb == nil {
		return func() {}
	}
	return t.tb.Helper
}

// Close ends a trial from [Env.Open]. It returns what no call has reported yet: a reconciler's panic,
// a fault that never fired. The trial counts as failed, for SEATRIAL_ARTIFACTS and SEATRIAL_KEEP,
// if any call on it has returned an error.
func (t *Trial) Close(ctx context.Context) error {
	if t.failed.Load() {
		return t.engine.Finish(ctx, engine.Failed)
	}
	return t.engine.Finish(ctx, engine.Passed)
}

// Review is for a caller that judges a trial from [Env.Open] by other means. It does not let the trial settle.
// Given a failure, it returns that with the trial's report, and the trial counts as failed.
// Given nil, it returns a recovered panic of the operator's process and the stand-ins without a pod, or else nil.
func (t *Trial) Review(failure error) error {
	if failure == nil {
		return t.engine.Reporter.Overlooked()
	}
	return t.try(t.engine.Reporter.Review(failure))
}

// Namespace is the trial's first. Its name is unique, so it also serves to name cluster-scoped objects and further namespaces.
// A namespace that the test or its operator creates is the trial's too.
func (t *Trial) Namespace() string { return t.engine.Namespace }

// Context ends with the trial, or as soon as it cannot go on.
func (t *Trial) Context() context.Context { return t.engine.Context() }

// Client reads from the API server, never from a cache, and works in the trial's namespace, or in another of
// the trial's that a call names. Cluster-scoped objects that it creates are deleted with the trial. On an existing
// cluster, a write to an object that is not the trial's fails the test.
func (t *Trial) Client() client.Client {
	t.helper()()
	t.must(t.calls.block(context.Background(), t.engine.Up))
	return t.engine.Objects.Client()
}

// RESTConfig reaches the trial's control plane with full rights. A namespace that it creates is the trial's.
// On an existing cluster, its writes are checked and cleaned up as those of [Trial.Client] are.
func (t *Trial) RESTConfig() *rest.Config {
	t.helper()()
	t.must(t.calls.block(context.Background(), t.engine.Up))
	return t.engine.Objects.RESTConfig()
}

// Kubeconfig returns the path of a file that gives full rights on the trial's cluster, with the namespace "default".
// The file goes with the trial. The Env needs [WithWholeClusters], since nothing would tidy up after its users otherwise.
func (t *Trial) Kubeconfig() string {
	t.helper()()
	path, err := t.TryKubeconfig(context.Background())
	t.must(err)
	return path
}

// TryKubeconfig is [Trial.Kubeconfig] that returns its error.
func (t *Trial) TryKubeconfig(ctx context.Context) (path string, err error) {
	t.helper()()
	err = t.calls.block(ctx, func(ctx context.Context) (err error) {
		path, err = t.engine.Kubeconfig(ctx)
		return err
	})
	return path, t.try(err)
}

// Nodes returns the trial's machines, sorted by hostname.
func (t *Trial) Nodes() []Node {
	t.helper()()
	t.must(t.calls.block(context.Background(), t.engine.Up))
	return convert(t.engine.Nodes.All(), func(n backend.Node) Node { return Node(n) })
}

// SetLoadBalancer lets the trial settle, and gives the LoadBalancer Service of that name an IP address or a host name,
// as its provider would. See also [WithLoadBalancers].
func (t *Trial) SetLoadBalancer(service, address string) {
	t.helper()()
	t.must(t.act(context.Background(), func(ctx context.Context, t *Trial) error { return t.engine.SetLoadBalancer(ctx, service, address) }))
}

// Inject arms faults from now on. See also [WithFaults].
func (t *Trial) Inject(faults ...Fault) {
	t.helper()()
	t.must(t.act(context.Background(), func(ctx context.Context, t *Trial) error { return t.engine.Inject(ctx, trafficFaults(faults)) }))
}

// ExpectReconcileErrors is the option [ExpectReconcileErrors] for a trial that is open.
func (t *Trial) ExpectReconcileErrors(texts ...string) {
	t.engine.ExpectErrors(texts)
}

// Settle waits until the controllers have been given the latest version of everything and have nothing
// running or due, and every workload has rolled out or is visibly held up. Each RequeueAfter, and each
// retry after an error, is run early until that changes nothing any more.
func (t *Trial) Settle() {
	t.helper()()
	t.must(t.TrySettle(context.Background()))
}

// TrySettle is [Trial.Settle] that returns its error.
func (t *Trial) TrySettle(ctx context.Context) error {
	t.helper()()
	return t.try(t.act(ctx, func(ctx context.Context, t *Trial) error { return t.engine.SettleFully(ctx) }))
}

// Reconcile has the controllers reconcile everything once more, now, as after a resync.
// It settles before and after.
func (t *Trial) Reconcile() {
	t.helper()()
	t.must(t.act(context.Background(), func(ctx context.Context, t *Trial) error { return t.engine.Reconcile(ctx) }))
}
