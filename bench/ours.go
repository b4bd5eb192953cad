package main

import (
	"context"
	"errors"
	"runtime"

	"github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/bench/store"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
)

// storeName names the Store that every side creates, and whose StatefulSet it then waits for.
const storeName = "store"

// withEnv runs work between the start and the stop of an Env with default settings.
func withEnv(ctx context.Context, work func(*framework.Env) error) error {
	return withOperator(ctx, framework.WithControllers(store.SetupWithManager), work)
}

// withOperator is withEnv with a given way to run the operator.
func withOperator(ctx context.Context, operator framework.EnvOption, work func(*framework.Env) error) (err error) {
	env := framework.NewEnv(envtest.Backend(), framework.WithScheme(store.AddToScheme), framework.WithCRDs(store.CRD()), operator)
	defer func() { err = errors.Join(err, env.Stop(context.WithoutCancel(ctx))) }()
	if err := env.Start(ctx); err != nil {
		return err
	}
	return work(env)
}

// ourSpec is one whole trial: its namespace, nodes and manager, the work, and the teardown.
func ourSpec(env *framework.Env) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		trial, err := env.Open(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, trial.Close(context.WithoutCancel(ctx))) }()
		subject, err := framework.TryApply(ctx, trial, &store.Store{ObjectMeta: metav1.ObjectMeta{Name: storeName}})
		if err != nil {
			return err
		}
		_, err = subject.StatefulSet(storeName).TryShould(ctx, gomega.HaveField("Status.ReadyReplicas", int32(store.Replicas)))
		return err
	}
}

// ourSuite runs trials as parallel tests would, as many at once as there are cores, and returns the seconds of each.
func ourSuite(ctx context.Context, trials int) ([]float64, error) {
	seconds := make([]float64, trials)
	return seconds, withEnv(ctx, func(env *framework.Env) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i := 0; i < trials && ctx.Err() == nil; i++ {
			group.Go(func() (err error) {
				seconds[i], err = timed(ourSpec(env))(ctx)
				return err
			})
		}
		return group.Wait()
	})
}
