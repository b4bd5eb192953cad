package verify_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// deploying keeps the Deployments db and db-exporter for a ServiceAccount, whose annotations have their images.
// With stamps, it restarts the pods of db whenever anything in the account has changed.
func deploying(t *testing.T, stamps bool) *framework.Subject[corev1.ServiceAccount] {
	t.Helper()
	setup := func(mgr ctrl.Manager) error {
		c := mgr.GetClient()
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ServiceAccount{}).Owns(&appsv1.Deployment{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			var src corev1.ServiceAccount
			if err := c.Get(ctx, req.NamespacedName, &src); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			for name, image := range src.Annotations {
				d, labels := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: name}}, map[string]string{"app": name}
				if _, err := ctrl.CreateOrUpdate(ctx, c, d, func() error {
					d.Spec.Selector, d.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
					if d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: image}}; stamps {
						d.Spec.Template.Annotations = map[string]string{"stamp": src.ResourceVersion}
					}
					return ctrl.SetControllerReference(&src, d, c.Scheme())
				}); err != nil {
					return ctrl.Result{}, err
				}
			}
			return ctrl.Result{}, nil
		}))
	}
	base := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "source", Annotations: map[string]string{"db": "db:1", "db-exporter": "exporter:1"}}}
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(setup)), base)
	s.Update(fill.Set(func(a *corev1.ServiceAccount) { a.Annotations["db-exporter"] = "exporter:2" }))
	return s
}

func TestAPodCountsOnlyForItsOwnWorkload(t *testing.T) {
	t.Parallel()
	long(t)
	deploying(t, false).Verify(verify.Undisruptive())
}

func TestIgnoringAStampDoesNotHideTheRestart(t *testing.T) {
	t.Parallel()
	long(t)
	s := deploying(t, true)
	g := NewWithT(t)
	g.Expect(s.TryVerify(t.Context(), verify.Undisruptive())).To(MatchError(MatchRegexp(`Deployment "db" spec.template.metadata.annotations\[stamp\].*so the pods restart`)))
	g.Expect(s.TryVerify(t.Context(), verify.Undisruptive(verify.Ignoring("Deployment", "spec.template.metadata.annotations[stamp]")))).
		To(MatchError(MatchRegexp(`Deployment "db" .*its pods have been replaced`)))
}
