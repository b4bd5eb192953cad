// Command sweep prints the seconds that verify.CrashSafe takes on an operator that rewrites all its objects on every pass.
// The benchmark also builds it against seatrial's first release, so it uses only the API that both have.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/bench/store"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/verify"
)

func main() {
	ctrl.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	env := framework.NewEnv(envtest.Backend(),
		framework.WithScheme(store.AddToScheme), framework.WithCRDs(store.CRD()), framework.WithControllers(store.SetupRewriter))
	took, err := sweep(ctx, env)
	stop()
	if err := errors.Join(err, env.Stop(context.Background())); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
	fmt.Println(took.Seconds())
}

// sweep applies a Store, updates it once, and times the check.
func sweep(ctx context.Context, env *framework.Env) (time.Duration, error) {
	trial, err := env.Open(ctx)
	if err != nil {
		return 0, err
	}
	subject, err := framework.TryApply(ctx, trial, &store.Store{ObjectMeta: metav1.ObjectMeta{Name: "store"}}, withVersion("1"))
	if err != nil {
		return 0, err
	}
	if err := errors.Join(subject.TryUpdate(ctx, withVersion("2")), trial.TrySettle(ctx)); err != nil {
		return 0, err
	}
	start := time.Now()
	err = subject.TryVerify(ctx, verify.CrashSafe())
	return time.Since(start), err
}

func withVersion(version string) fill.Filler[store.Store] {
	return fill.Set(func(s *store.Store) { metav1.SetMetaDataAnnotation(&s.ObjectMeta, store.Version, version) })
}
