package engine

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// Up makes the namespace, the nodes, the fixtures and the controllers, unless they are there.
// The accessors below may be called once it has succeeded.
func (t *Trial) Up(ctx context.Context) error { return t.upOn(ctx, nil) }

// UpFor is Up with the nodes of a plan that is about to be applied.
func (t *Trial) UpFor(ctx context.Context, plan Plan) error { return t.upOn(ctx, plan.Nodes) }

func (t *Trial) upOn(ctx context.Context, nodes []backend.Node) error {
	t.up.Do(func() { t.upErr = t.provision(ctx, nodes) })
	return t.upErr
}

func (t *Trial) provision(ctx context.Context, nodes []backend.Node) error {
	t.outside.set = ownership.New(t.Namespace)
	place, err := t.Env.provider.Open(ctx, backend.Request{
		Namespace: t.Namespace, Nodes: union(t.Options.Nodes, nodes), Exclusive: t.Options.Exclusive, Owner: t.outside.set,
	})
	if err != nil {
		return fmt.Errorf("provision the trial: %w", err)
	}
	t.place = place
	t.unwatch = context.AfterFunc(place.Alive(), func() { t.end(context.Cause(place.Alive())) })
	plane, err := t.Env.plane(ctx, place)
	if err != nil {
		return err
	}
	t.plane = plane
	if err := t.trackStrays(ctx); err != nil {
		return err
	}
	for _, pods := range t.Options.Holds {
		place.Kubelet().Hold(pods...)
	}
	for _, hook := range t.Options.Hooks {
		place.Kubelet().OnStart(hook)
	}
	fixtures, err := t.Adopt(t.Options.Objects)
	if err != nil {
		return fmt.Errorf("fixtures: %w", err)
	}
	for _, fixture := range fixtures {
		if err := t.create(ctx, fixture); err != nil {
			return fmt.Errorf("fixtures: %w", err)
		}
	}
	config, err := t.grantRoles(ctx)
	if err != nil {
		return err
	}
	config.Wrap(t.outside.set.ForReconciler)
	setups := t.Env.Setup.Controllers
	if t.Options.Controllers != nil {
		setups = t.Options.Controllers
	}
	t.host, err = inprocess.Start(inprocess.Config{
		REST: config, Scheme: t.Env.Scheme, Mapper: plane.mapper, Namespace: t.Namespace,
		Setups: setups, Faults: t.Options.Faults, Fatal: t.end, Owned: t.outside.set, Admin: plane.client,
	})
	t.provisioned.Store(err == nil)
	return err
}
