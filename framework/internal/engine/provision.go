package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// Up makes the namespace, the nodes and the fixtures, and starts the operator, unless that has been done.
func (t *Trial) Up(ctx context.Context) error { return t.upOn(ctx, nil) }

// upOn is Up with the nodes of a plan that is about to be applied.
func (t *Trial) upOn(ctx context.Context, nodes []backend.Node) error {
	t.up.Do(func() {
		if t.upErr = t.provision(ctx, nodes); t.granted != nil {
			t.upErr = cmp.Or(t.granted(), t.upErr)
		}
		t.provisioned.Store(t.upErr == nil)
	})
	return t.upErr
}

func (t *Trial) provision(ctx context.Context, nodes []backend.Node) error {
	t.owned = ownership.New(t.Namespace)
	if t.Options.Program != nil {
		older, err := t.Env.program.Older(ctx, t.Options.Program, t.Env.Settings)
		if err != nil {
			return fmt.Errorf("the older operator: %w", err)
		}
		t.program = older
	}
	if t.runsProgram() {
		go t.sandbox() //nolint:errcheck // it starts beside the nodes, and the call that needs it has the same error
	}
	place, err := t.Env.started.Open(ctx, backend.Request{
		Namespace: t.Namespace, Nodes: union(t.Options.Nodes, nodes), Exclusive: t.Options.Exclusive, Exec: t.hasExec(), Owner: t.owned, Fatal: t.end,
	})
	if err != nil {
		return fmt.Errorf("provision the trial: %w", err)
	}
	t.place = place
	t.unwatch = context.AfterFunc(place.Alive(), func() { t.end(context.Cause(place.Alive())) })
	api, err := t.Env.connectionTo(ctx, place)
	if err != nil {
		return err
	}
	t.api, t.record = api, &traffic.Recorder{Mapper: api.mapper, Namespace: t.Namespace}
	if err := t.Objects.connect(ctx, t.steps.transport); err != nil {
		return err
	}
	if err := t.openNetwork(); err != nil {
		return err
	}
	for _, s := range t.Options.Steerings {
		place.Kubelet().Steer(s.Order, s.Names...)
	}
	for _, hook := range t.Options.Hooks {
		place.Kubelet().OnStart(hook)
	}
	if t.Options.LoadBalancers {
		go t.services.serve()
	}
	if t.Objects.fixtures, err = t.Objects.adopt(t.Options.Objects, false); err != nil {
		return fmt.Errorf("fixtures: %w", err)
	}
	// A runner starts its process on first need, which may be to admit a fixture.
	steps := []func(context.Context) error{t.Objects.createFixtures, t.startOperator}
	if t.runsProgram() {
		steps = []func(context.Context) error{t.startOperator, t.Objects.createFixtures, t.resume}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trial) startOperator(ctx context.Context) (err error) {
	if err := t.makeNamespaces(ctx); err != nil {
		return err
	}
	config := t.grantRoles(ctx)
	config.Wrap(t.network.Transport)
	config.Wrap(t.owned.ForReconciler)
	if config.Impersonate.UserName != "" {
		t.record.MissingRight = t.end
	}
	t.record.Inject(t.Options.Faults...)
	start := t.Options.Operator
	switch {
	case start != nil:
	case t.runsProgram():
		if start, err = t.installProgram(ctx); err != nil {
			return err
		}
	case t.Options.Controllers != nil:
		start = inprocess.Manager(t.Env.Setup.ManagerOptions, t.Options.Controllers...)
	default:
		start = inprocess.Manager(t.Env.Setup.ManagerOptions, t.Env.Setup.Controllers...)
	}
	runner, err := start(operator.Config{
		REST: config, Scheme: t.Env.Scheme, Mapper: t.api.mapper, Namespace: t.Namespace,
		Traffic: t.record, Owned: t.owned, Admin: t.api.client, Stored: t.api.stored,
		Whole: t.Options.Whole, Dial: t.network.Dial, Fatal: t.end,
	})
	if err == nil {
		t.runner = runner
	}
	return err
}
