package verify_test

import (
	"context"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// In every other trial, this reconciler acts once more on a source that has gone, as one whose cache lags behind would.
func TestWhatIsMadeAgainForAnOwnerThatHasGoneIsNoDifference(t *testing.T) {
	t.Parallel()
	var trials atomic.Int32
	setup := func(mgr ctrl.Manager) error {
		c, lags := mgr.GetClient(), trials.Add(1)%2 == 0
		var source corev1.ConfigMap
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			name := req.Name
			if err := c.Get(ctx, req.NamespacedName, &source); err != nil {
				if !lags || source.UID == "" {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				lags, name = false, "late"
			}
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: name}}
			if err := ctrl.SetControllerReference(&source, secret, c.Scheme()); err != nil {
				return ctrl.Result{}, err
			}
			_, err := ctrl.CreateOrUpdate(ctx, c, secret, func() error { return nil })
			return ctrl.Result{}, client.IgnoreAlreadyExists(err)
		}))
	}
	trial := env.Trial(t, framework.OnlyControllers(setup))
	framework.Apply(trial, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}}).Verify(verify.StaleSafe())
}
