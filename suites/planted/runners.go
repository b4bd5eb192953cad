package main

import (
	"context"
	"errors"
	"path/filepath"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/standin"
	"github.com/seatrial/seatrial/suites/operator"
	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
	"github.com/seatrial/seatrial/suites/planted/operators"
)

// runner has the set's two projects, to run in this process or as programs. Each Env starts when it is first used.
type runner struct {
	memcached, apps *framework.Env
	ships           bool
}

// newRunner takes the directory that holds the suites.
func newRunner(suites string, ships bool) runner {
	sample, config := filepath.Join(suites, "operator"), filepath.Join(suites, "planted", "config")
	first := operator.Install(filepath.Join(sample, "config"))
	second := framework.Combine(
		framework.WithCRDPaths(filepath.Join(config, "planted.example.com_apps.yaml")),
		framework.WithRole(filepath.Join(config, "role.yaml")),
	)
	if ships {
		first = operator.Program(sample)
		second = process.Operator(process.Build(filepath.Join(suites, "planted", "cmd")), process.Install(config))
	}
	return runner{
		memcached: framework.NewEnv(envtest.Backend(), first),
		apps:      framework.NewEnv(envtest.Backend(), framework.WithScheme(appv1.AddToScheme), second),
		ships:     ships,
	}
}

// examine takes a case through its history, and then runs a check.
func (r runner) examine(ctx context.Context, c testCase, check framework.Check) (err error) {
	h := histories[c.operator]
	trial, err := r.env(c).Open(ctx, append(r.plant(c), h.pods...)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trial.Close(context.WithoutCancel(ctx))) }()
	s, err := h.play(ctx, trial)
	if err != nil {
		return err
	}
	return s.TryVerify(ctx, check)
}

func (r runner) env(c testCase) *framework.Env {
	if c.operator == memcached {
		return r.memcached
	}
	return r.apps
}

func (r runner) plant(c testCase) []framework.Option {
	setUp := func(mgr ctrl.Manager) error { return operators.SetUp(mgr, c.operator, c.bug, standin.HTTPClient(mgr)) }
	switch {
	case r.ships:
		return []framework.Option{process.WithEnv("OPERATOR", c.operator), process.WithEnv("PLANTED_BUG", c.bug)}
	case c.operator == memcached:
		setUp = operator.Controllers(c.bug)
	}
	return []framework.Option{framework.OnlyControllers(setUp)}
}

func (r runner) stop(ctx context.Context) error {
	return errors.Join(r.memcached.Stop(ctx), r.apps.Stop(ctx))
}
