package verify_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

func TestNoCheckPassesWhileTheReconcilerFails(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]error{"retried": errors.New("no luck"), "terminal": reconcile.TerminalError(errors.New("no luck"))} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var broken atomic.Bool
			s := copier{before: func(ctrl.Request) error {
				if broken.Load() {
					return failure
				}
				return nil
			}}.apply(t, env)
			s.Settle()
			broken.Store(true)
			s.Update(withData(map[string]string{"a": "2"}))
			for _, check := range []func(...verify.Option) framework.Check{
				verify.Idempotent, verify.SelfHealing, verify.PathIndependent, verify.CrashSafe, verify.StaleSafe, verify.LeavesNothing,
			} {
				NewWithT(t).Expect(s.TryVerify(t.Context(), check())).To(MatchError(MatchRegexp("keeps failing.*no luck")))
			}
		})
	}
}

func TestWhatWasWrittenForAFixtureProvesNothing(t *testing.T) {
	t.Parallel()
	onlyFixture := func(mgr ctrl.Manager) error {
		isFixture := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() == "fixture" })
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).WithEventFilter(isFixture).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				var src corev1.ConfigMap
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, &src); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				return ctrl.Result{}, copier{}.reconcile(ctx, mgr.GetClient(), &src)
			}))
	}
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(onlyFixture), framework.WithObjects(named("fixture"))), named("source"))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.Idempotent())).To(MatchError(ContainSubstring("only for fixtures")))
}
