package standin_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
	"github.com/seatrial/seatrial/framework/verify"
)

// keepStore runs a store for the ConfigMap greeting. It mends its StatefulSet, but for what spare takes over from the live one.
func keepStore(spare func(want, live *corev1.Container)) framework.Option {
	return framework.OnlyControllers(func(mgr ctrl.Manager) error {
		c := mgr.GetClient()
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			owner := &corev1.ConfigMap{}
			if err := c.Get(ctx, req.NamespacedName, owner); err != nil || owner.Name != greeting.Name {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			want := stores(1, "$(POD_IP):8080").Spec
			pod := &want.Template.Spec
			pod.Containers, want.VolumeClaimTemplates = pod.Containers[:1], nil
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "data"})
			set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: "db"}}
			_, err := ctrl.CreateOrUpdate(ctx, c, set, func() error {
				if set.UID != "" {
					spare(&pod.Containers[0], &set.Spec.Template.Spec.Containers[0])
				}
				if !equality.Semantic.DeepDerivative(want, set.Spec) {
					set.Spec = want
				}
				return ctrl.SetControllerReference(owner, set, mgr.GetScheme())
			})
			return ctrl.Result{}, err
		}))
	})
}

func TestSelfHealingIsNotStoppedByAProgramThatItsEditBreaks(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	trial := env.Trial(t, standin.Program("app=db", self(t)), keepStore(func(want, live *corev1.Container) {
		want.Command, want.Ports = live.Command, live.Ports
	}))
	result := verify.ResultOf(framework.Apply(trial, greeting.DeepCopy()).TryVerify(t.Context(), verify.SelfHealing()))
	g.Expect(result.Err).NotTo(HaveOccurred())
	g.Expect(result.Findings).To(ConsistOf(HaveField("Differences", ConsistOf(
		ContainSubstring("command[0]"), ContainSubstring("command[1]"), ContainSubstring("containerPort"),
	))))
}
