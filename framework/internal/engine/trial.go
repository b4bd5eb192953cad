package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// Options is what a test asks of a trial.
type Options struct {
	Name      string // of the test; it names the directory of artefacts
	Objects   []client.Object
	Nodes     []backend.Node
	Holds     [][]string // one call of Kubelet.Hold each
	Hooks     []func(context.Context, *corev1.Pod) error
	Exclusive bool
	Needs     []backend.Feature
	Waived    []string
	Expected  []string
	Faults    []inprocess.Fault
	// ExpectedErrors are texts of which a reconcile error may contain one.
	ExpectedErrors []string
	// Controllers replace the Env's when they are not nil.
	Controllers []inprocess.Setup
	Logf        func(format string, args ...any)
	// Replays is the namespace of the trial that this one plays again. Where objects name it, they get this one's.
	Replays string
}

// Trial is a namespace with nodes and controllers of its own. They are made on first need,
// by Up, because on some backends the nodes must be known beforehand, and the first config names them.
type Trial struct {
	Env       *Env
	Options   Options
	Namespace string

	life context.Context // ends with Close, or with the reason why the trial cannot go on
	end  context.CancelCauseFunc

	up    sync.Once
	upErr error
	place backend.Place
	plane *plane
	host  *inprocess.Host

	provisioned atomic.Bool // set once Up has succeeded, for the goroutines of other tests
	sent        sent

	parent          *Trial // of a fork
	forksShareNames atomic.Bool

	rested lastRest // guarded by the host's turn

	closed        sync.Once
	unwatch       func() bool
	mu            sync.Mutex
	subjects      []*Subject
	outside       strays
	fired         []string // the expected rules that have been broken
	stepStart     *int     // how many writes the controllers had made before the latest step; nil during the first
	knownRefusals []string // of the reconciler's writes, that the test has seen in a status
	ownMirror     *workloads.Mirror
	warned        map[string]bool
	failures      []error // those already returned to the test
}

var errClosed = errors.New("the trial is closed")

// Context ends when the trial does, or cannot go on.
func (t *Trial) Context() context.Context { return t.life }

// Host is the trial's controllers.
func (t *Trial) Host() *inprocess.Host { return t.host }

// Place is the trial's part of the backend.
func (t *Trial) Place() backend.Place { return t.place }

// Admin reaches every namespace, and keeps no record of what it creates.
func (t *Trial) Admin() client.Client { return t.plane.client }

// RESTConfig has full rights. In somebody else's cluster its writes are checked as those of Client are.
func (t *Trial) RESTConfig() *rest.Config {
	config := rest.CopyConfig(t.plane.config)
	config.Wrap(t.sent.record)
	if t.outside.set.Guarded() {
		config.Wrap(t.outside.set.ForTest)
	}
	return config
}

// Inject arms more faults.
func (t *Trial) Inject(ctx context.Context, faults []inprocess.Fault) error {
	if err := cmp.Or(validate(faults), t.Up(ctx)); err != nil {
		return err
	}
	t.host.Inject(faults...)
	return nil
}

// Do runs one step on a trial that is up, under the Env's timeout. The step ends early,
// with the reason, when the trial cannot go on. Its error comes back as a full report.
func (t *Trial) Do(ctx context.Context, step func(context.Context) error) error {
	return t.doWithin(ctx, t.Env.Timeout(), step)
}

func (t *Trial) doWithin(ctx context.Context, limit time.Duration, step func(context.Context) error) error {
	if err := t.Up(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(quiet(ctx))
	defer cancel(nil)
	defer context.AfterFunc(t.life, func() { cancel(context.Cause(t.life)) })()
	ctx, stop := context.WithTimeoutCause(ctx, limit, timeoutError(limit))
	defer stop()

	err := context.Cause(t.life)
	if err == nil {
		err = step(ctx)
	}
	if fatal := t.fatal(err); fatal != nil && !errors.Is(err, fatal) {
		err = fatal // the step's own error, or its success, only follows from that
	}
	return t.Explain(err)
}

// quiet keeps client-go from logging to stderr each request that the end of a wait cuts short.
func quiet(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }

// deathLag is how long after a connection breaks the news of the control plane's death may come.
const deathLag = 2 * time.Second

// fatal returns why the trial cannot go on, if it cannot, given the outcome of a step.
func (t *Trial) fatal(err error) error {
	if brokenConnection(err) {
		select {
		case <-t.life.Done():
		case <-time.After(deathLag):
		}
	}
	return context.Cause(t.life)
}

type timeoutError time.Duration

func (e timeoutError) Error() string      { return fmt.Sprintf("%s have passed", time.Duration(e)) }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }
