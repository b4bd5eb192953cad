package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Options is what a test asks of a trial.
type Options struct {
	Name      string // of the test; it names the directory of artefacts
	Objects   []client.Object
	Nodes     []backend.Node
	Steerings []Steering
	Hooks     []func(context.Context, *corev1.Pod) error
	StandIns  []standins.StandIn
	Exclusive bool
	// Whole means that the cluster is the trial's alone, with all its namespaces. Open sets it as the Env says.
	Whole bool
	// LoadBalancers gives every such Service an address.
	LoadBalancers bool
	Needs         []backend.Feature
	Waived        []string
	Expected      []string
	Faults        []traffic.Fault
	// ExpectedErrors are texts of which a reconcile error may contain one.
	ExpectedErrors []string
	// Controllers replace the Env's when they are not nil.
	Controllers []inprocess.Setup
	// Operator, when it is not nil, is run in place of a manager with the controllers.
	Operator operator.Starter
	// Program, when it is not nil, is another release of an operator that is a process.
	Program *subprocess.Spec
	// ProgramEnv holds NAME=value for an operator that is a process.
	ProgramEnv   []string
	NeedsSandbox bool
	// Err says that the test has given an option that cannot be.
	Err  error
	Logf func(format string, args ...any)
	// Rerun returns the shell command that runs the test again, with that value of SEATRIAL_REPLAY. It may be nil.
	Rerun func(replay string) string
	// FlowStep returns the title of the step that a matrix case is in, or "". It may be nil.
	FlowStep func() string
	// Replays is the namespace of the trial that this one plays again. Where objects name it, they get this one's.
	Replays string
	// converter marks the trial, of no test, whose process serves conversions.
	converter bool
	// older marks a side trial whose operator is to be upgraded.
	older bool
}

// Open checks the options against the backend. It makes no request yet.
func (e *Env) Open(opts Options) (*Trial, error) {
	needs := slices.Clone(opts.Needs)
	if len(opts.Steerings)+len(opts.Hooks) > 0 {
		needs = append(needs, backend.PodControl)
	}
	if len(opts.Nodes) > 0 {
		needs = append(needs, backend.NodeLayout)
	}
	if opts.LoadBalancers {
		needs = append(needs, backend.OwnCluster)
	}
	if opts.Whole = e.Setup.Whole; opts.Whole {
		opts.Exclusive, needs = true, append(needs, backend.WholeCluster)
	}
	// Where containers run, trials share their nodes.
	opts.Exclusive = opts.Exclusive || e.Has(backend.Containers) && slices.Contains(needs, backend.NodeFailures)
	for _, s := range opts.Steerings {
		if s.Err != nil {
			return nil, s.Err
		}
	}
	if e.webhooks != nil {
		needs = append(needs, backend.Webhooks)
	}
	if len(opts.ProgramEnv) > 0 && e.program == nil {
		return nil, errors.New("the trial has process.WithEnv, but the Env has no process.Operator")
	}
	if opts.Program != nil && e.program == nil {
		return nil, errors.New("the trial has process.Older, but the Env has no process.Operator")
	}
	if opts.NeedsSandbox && opts.Err == nil {
		opts.Err = e.NeedSandbox()
	}
	if err := cmp.Or(opts.Err, validate(opts.Faults), e.knowsRules(opts), e.Need(needs...)); err != nil {
		return nil, err
	}
	var err error
	if opts.StandIns, err = e.checkStandIns(opts.StandIns); err != nil {
		return nil, err
	}
	if opts.Logf == nil {
		opts.Logf = func(string, ...any) {}
	}
	t := assemble(&scope{Env: e, Options: opts, Namespace: e.nameFor(opts), program: e.program})
	t.life, t.end = context.WithCancelCause(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trials[t] = struct{}{}
	return t, nil
}

func validate(faults []traffic.Fault) error {
	var errs []error
	for _, f := range faults {
		errs = append(errs, f.Validate())
	}
	return errors.Join(errs...)
}
