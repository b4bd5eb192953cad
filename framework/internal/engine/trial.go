package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Trial is a namespace with nodes and an operator of its own. They are made on first need, by Up, because on some
// backends the nodes must be known beforehand, and the first config names them. Objects and Nodes need a trial that is up.
type Trial struct {
	*scope
	Objects  *Objects
	Nodes    *Nodes
	Waits    *Waits
	Rules    *Rules
	Reporter *Reporter

	subjects *subjects
	secrets  *secrets
	calls    *calls
	services *services
	settler  *settler
	steps    *steps
	doubts   *doubts
	strays   *strays

	up      sync.Once
	upErr   error
	granted func() error // waits for the operator's rights; nil if it has all
	unwatch func() bool
	closed  sync.Once

	parent          *Trial // of a fork
	forksShareNames atomic.Bool
	upgraded        bool // an older operator has been installed before its own
}

// assemble makes the parts of a trial, and gives each those that it uses.
func assemble(s *scope) *Trial {
	t := &Trial{scope: s, subjects: &subjects{}, Rules: &Rules{scope: s, warned: sets.New[string]()}, Objects: &Objects{scope: s}, strays: &strays{s}}
	t.secrets = &secrets{scope: s, subjects: t.subjects, objects: t.Objects}
	t.Reporter = &Reporter{scope: s, subjects: t.subjects, objects: t.Objects, secrets: t.secrets}
	t.calls = &calls{scope: s, up: t.Up, reporter: t.Reporter}
	t.services = &services{scope: s, objects: t.Objects}
	t.settler = &settler{scope: s, calls: t.calls, services: t.services, turn: make(chan struct{}, 1)}
	t.steps = &steps{scope: s, subjects: t.subjects}
	t.doubts = &doubts{scope: s, subjects: t.subjects, objects: t.Objects, steps: t.steps, expected: s.Options.ExpectedErrors}
	t.Waits = &Waits{
		scope: s, objects: t.Objects, reporter: t.Reporter, calls: t.calls, settler: t.settler, doubts: t.doubts,
		outlook: &outlook{scope: s, objects: t.Objects},
	}
	t.Nodes = &Nodes{scope: s, calls: t.calls, settler: t.settler, waits: t.Waits}
	return t
}

// Context ends when the trial does, or cannot go on.
func (t *Trial) Context() context.Context { return t.life }

// Kubeconfig returns the path of a file through which another program reaches a whole cluster.
func (t *Trial) Kubeconfig(ctx context.Context) (string, error) {
	if !t.Options.Whole {
		return "", errors.New("only a trial that has a whole cluster has a kubeconfig; give the Env framework.WithWholeClusters()")
	}
	if err := t.Up(ctx); err != nil {
		return "", t.Reporter.Explain(err)
	}
	return t.place.(backend.WholePlace).Kubeconfig()
}

// Inject arms more faults.
func (t *Trial) Inject(ctx context.Context, faults []traffic.Fault) error {
	if err := cmp.Or(validate(faults), t.Up(ctx)); err != nil {
		return err
	}
	t.record.Inject(faults...)
	return nil
}

// ExpectErrors adds to the texts that reconcile errors may have.
func (t *Trial) ExpectErrors(texts []string) { t.doubts.expect(texts) }

// Settle waits until, at one moment, the operator has settled, its pending
// requeues change nothing, and every workload has rolled out or is held up.
func (t *Trial) Settle(ctx context.Context) error {
	_, err := t.settler.settle(ctx, strict)
	return err
}

// SettleFully is Settle for a test, which may go on to conclude that something does not happen.
func (t *Trial) SettleFully(ctx context.Context) error {
	still, err := t.settler.settle(ctx, patient)
	if err == nil {
		t.steps.finish(still)
	}
	return err
}

// Reconcile has the operator reconcile once more all that it ever has, and settles before and after.
func (t *Trial) Reconcile(ctx context.Context) error {
	if err := t.Settle(ctx); err != nil {
		return err
	}
	if !t.runner.Nudge() {
		return t.Reporter.Explain(errors.New("there is nothing to reconcile: no controller of the trial has had a request"))
	}
	return t.Settle(ctx)
}

// beginStep lets the operator settle, or it might never see the state that the step starts from.
func (t *Trial) beginStep(ctx context.Context) error {
	if err := t.settler.settleOperator(ctx, lenient); err != nil {
		return err
	}
	t.steps.mark(t.record.WriteCount())
	return nil
}
