package verify_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// annotating makes a Secret with the annotations that it is given at that time, and never changes them.
func annotating(t *testing.T, annotations func(src *corev1.ConfigMap) map[string]string, data map[string]string) *framework.Subject[corev1.ConfigMap] {
	setup := func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				src, secret := &corev1.ConfigMap{}, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, src); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				_, err := ctrl.CreateOrUpdate(ctx, mgr.GetClient(), secret, func() error {
					if secret.Annotations == nil {
						secret.Annotations = annotations(src)
					}
					return ctrl.SetControllerReference(src, secret, mgr.GetScheme())
				})
				return ctrl.Result{}, err
			}))
	}
	return framework.Apply(env.Trial(t, framework.OnlyControllers(setup)), named("source"), withData(data))
}

func TestAStaleUUIDOrTimeIsADifference(t *testing.T) {
	t.Parallel()
	for key, values := range map[string][2]string{
		"tenant": {"3f2b8c1e-7d4a-4e9b-a1c6-5e8f0d2b7a94", "9c1d4e7f-2a5b-4c8d-9e0f-1a2b3c4d5e6f"},
		"expiry": {"2040-01-01T00:00:00Z", "2041-01-01T00:00:00Z"},
	} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			s := annotating(t, func(src *corev1.ConfigMap) map[string]string { return src.Data }, map[string]string{key: values[0]})
			s.Update(withData(map[string]string{key: values[1]}))
			for _, check := range []framework.Check{verify.PathIndependent(), verify.SelfHealing()} {
				NewWithT(t).Expect(s.TryVerify(t.Context(), check)).To(MatchError(ContainSubstring("metadata.annotations[%s]: wanted", key)))
			}
		})
	}
}

func TestWhatIsNewInEachRunIsNoDifference(t *testing.T) {
	t.Parallel()
	s := annotating(t, func(src *corev1.ConfigMap) map[string]string {
		return map[string]string{
			"owner": string(src.UID), "instance": string(uuid.NewUUID()), "tenant": "3f2b8c1e-7d4a-4e9b-a1c6-5e8f0d2b7a94",
			"made": time.Now().Format(time.RFC3339Nano), "expiry": time.Now().Add(time.Hour).Format(time.RFC3339Nano),
		}
	}, map[string]string{"a": "1"})
	s.Update(withData(map[string]string{"a": "2"}))
	s.Verify(verify.SelfHealing(), verify.PathIndependent(), verify.StaleSafe())
}
