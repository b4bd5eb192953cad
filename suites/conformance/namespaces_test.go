package conformance

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// landlord gives the ConfigMap "settings" a namespace with a StatefulSet, and notes in the ConfigMap how many pods are running there.
func landlord(home string) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		c, tenant := mgr.GetClient(), home+"-tenant"
		err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, "phase", func(obj client.Object) []string {
			return []string{string(obj.(*corev1.Pod).Status.Phase)}
		})
		if err != nil {
			return err
		}
		toSettings := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: home, Name: "settings"}}}
		})
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Watches(&corev1.Pod{}, toSettings).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				var config corev1.ConfigMap
				if err := c.Get(ctx, req.NamespacedName, &config); err != nil || req.Name != "settings" {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				set := webSet(2)
				set.Namespace = tenant
				kept := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: "kept", Finalizers: held}}
				for _, obj := range []client.Object{&corev1.Namespace{ObjectMeta: named(tenant)}, set, kept} {
					if err := c.Create(ctx, obj); client.IgnoreAlreadyExists(err) != nil {
						return ctrl.Result{}, err
					}
				}
				var pods corev1.PodList
				if err := c.List(ctx, &pods, client.InNamespace(tenant), client.MatchingFields{"phase": string(corev1.PodRunning)}); err != nil {
					return ctrl.Result{}, err
				}
				patch := client.MergeFrom(config.DeepCopy())
				config.Data["running"] = fmt.Sprint(len(pods.Items))
				return ctrl.Result{}, c.Patch(ctx, &config, patch)
			}))
	}
}

var _ = Describe("A namespace that the operator creates", func() {
	It("is watched, indexed, scheduled and removed like the first", func(ctx SpecContext) {
		env.Trial(GinkgoTB()).Nodes() // on envtest, these are Nodes that its pods must keep off
		var trial *framework.Trial
		trial = env.Trial(GinkgoTB(), framework.OnlyControllers(func(mgr ctrl.Manager) error { return landlord(trial.Namespace())(mgr) }))
		tenant := trial.Namespace() + "-tenant"
		framework.Apply(trial, settings())

		Expect(trial.ConfigMap("settings").Should()).To(match.HaveData("running", "2"))
		trial.StatefulSet("web").In(tenant).Pods().Should(match.BeReady(), HaveEach(HaveField("Node.Hostname", Not(BeEmpty()))))
		trial.ConfigMap("kube-root-ca.crt").In(tenant).ShouldExist()
		trial.StatefulSet("web").ShouldBeAbsent()

		set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: "web"}}
		Expect(trial.Client().Patch(ctx, set, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":1}}`)))).To(Succeed())
		Expect(trial.ConfigMap("settings").Should()).To(match.HaveData("running", "1"))

		api := kubernetes.NewForConfigOrDie(trial.RESTConfig()).CoreV1()
		Expect(trial.Close(ctx)).To(Succeed())
		_, err := api.Namespaces().Get(ctx, tenant, metav1.GetOptions{})
		Expect(err).To(Satisfy(apierrors.IsNotFound))
		_, err = api.Secrets(tenant).Get(ctx, "kept", metav1.GetOptions{})
		Expect(err).To(Satisfy(apierrors.IsNotFound))
	})
})
