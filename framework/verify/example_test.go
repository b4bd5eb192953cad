package verify_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/verify"
)

// setUpCopier stands for your operator. It keeps a Secret with the same data beside each ConfigMap.
func setUpCopier(mgr ctrl.Manager) error {
	copyToSecret := func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var source corev1.ConfigMap
		if err := mgr.GetClient().Get(ctx, req.NamespacedName, &source); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: req.Name, Namespace: req.Namespace}}
		_, err := ctrl.CreateOrUpdate(ctx, mgr.GetClient(), secret, func() error {
			secret.Data = map[string][]byte{}
			for key, value := range source.Data {
				secret.Data[key] = []byte(value)
			}
			return ctrl.SetControllerReference(&source, secret, mgr.GetScheme())
		})
		return ctrl.Result{}, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(copyToSecret))
}

// The checks need no expected values. They judge the reconciler on what the test has applied and updated.
func Example() {
	env := framework.NewEnv(envtest.Backend(), framework.WithControllers(setUpCopier))
	withMode := func(mode string) fill.Filler[corev1.ConfigMap] {
		return fill.Set(func(c *corev1.ConfigMap) { c.Data = map[string]string{"mode": mode} })
	}

	_ = func(t *testing.T) { // the body of a Test function
		settings := framework.Run(t, env, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}, withMode("fast"))
		settings.Update(withMode("safe"))
		settings.Verify(verify.Idempotent(), verify.SelfHealing(), verify.PathIndependent(), verify.CrashSafe(), verify.LeavesNothing())
	}
}
