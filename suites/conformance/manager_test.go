package conformance

import (
	"context"
	"fmt"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// managerOptions are about kinds that no other spec's controllers read.
func managerOptions(namespace string) ctrl.Options {
	ours := labels.SelectorFromSet(labels.Set{"managed": "yes"})
	return ctrl.Options{
		LeaderElection: true, // which is about the process, and is left out
		Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{
			&corev1.ServiceAccount{}: {Label: ours},
			&corev1.PodTemplate{}:    {Label: ours},
			&corev1.LimitRange{}:     {Namespaces: map[string]cache.Config{namespace: {}}},
		}},
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.PodTemplate{}}}},
	}
}

var _ = Describe("The manager", func() {
	It("reads as the operator's options say", func(ctx SpecContext) {
		var c client.Client
		labelled := &corev1.ServiceAccount{ObjectMeta: named("labelled")}
		labelled.Labels = map[string]string{"managed": "yes"}
		trial := env.Trial(GinkgoTB(), framework.OnlyControllers(func(mgr ctrl.Manager) error { c = mgr.GetClient(); return nil }), framework.WithObjects(
			labelled, &corev1.ServiceAccount{ObjectMeta: named("plain")}, &corev1.PodTemplate{ObjectMeta: named("uncached"), Template: webPods()},
			&corev1.LimitRange{ObjectMeta: named("own")},
		))
		trial.Settle()
		get := func(namespace, name string, into client.Object) error {
			return c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into)
		}
		Eventually(get).WithArguments(trial.Namespace(), "labelled", &corev1.ServiceAccount{}).Should(Succeed()) // once the cache has started
		Expect(get(trial.Namespace(), "plain", &corev1.ServiceAccount{})).To(Satisfy(apierrors.IsNotFound))
		Expect(get("kube-system", "default", &corev1.ServiceAccount{})).To(Satisfy(apierrors.IsNotFound))
		Expect(get(trial.Namespace(), "uncached", &corev1.PodTemplate{})).To(Succeed())
		Expect(get(trial.Namespace(), "own", &corev1.LimitRange{})).To(Succeed())
		Expect(get("kube-system", "other", &corev1.LimitRange{})).To(MatchError(ContainSubstring("unknown namespace")))
	})

	DescribeTable("takes requests in the order of the controller's own queue", func(prioritises bool, want ...string) {
		var mu sync.Mutex
		var order []string
		trial := env.Trial(GinkgoTB(), framework.OnlyControllers(func(mgr ctrl.Manager) error {
			enqueue := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
				for _, item := range []struct {
					name     string
					priority int
				}{{"low", -100}, {"raised", 0}, {"usual", 0}, {"high", 7}, {"raised", 7}, {"high", 0}} {
					queue.(priorityqueue.PriorityQueue[ctrl.Request]).AddWithOpts(priorityqueue.AddOpts{Priority: &item.priority}, ctrl.Request{NamespacedName: client.ObjectKey{Name: item.name}})
				}
				return nil
			})
			return ctrl.NewControllerManagedBy(mgr).Named("ordered").WithOptions(controller.Options{UsePriorityQueue: &prioritises}).WatchesRawSource(enqueue).
				Complete(reconcile.Func(func(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
					mu.Lock()
					defer mu.Unlock()
					order = append(order, req.Name)
					return ctrl.Result{}, nil
				}))
		}))
		trial.Settle()
		mu.Lock()
		defer mu.Unlock()
		Expect(order).To(Equal(want))
	},
		Entry("with priorities", true, "high", "raised", "usual", "low"),
		Entry("without", false, "low", "raised", "usual", "high"),
	)

	It("has seen the latest endpoints when the trial has settled", func() {
		toSettings := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: "settings"}}}
		})
		trial := env.Trial(GinkgoTB(), framework.WithObjects(settings(), service("web", corev1.ServiceTypeClusterIP)), framework.OnlyControllers(func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).Named("counter").Watches(&discoveryv1.EndpointSlice{}, toSettings).
				Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
					var list discoveryv1.EndpointSliceList
					if err := mgr.GetClient().List(ctx, &list); err != nil || len(list.Items) == 0 {
						return ctrl.Result{}, err
					}
					config := settings()
					config.Namespace, config.Data["peers"] = req.Namespace, fmt.Sprint(len(list.Items[0].Endpoints))
					return ctrl.Result{}, mgr.GetClient().Update(ctx, config)
				}))
		}))
		web := framework.Apply(trial, webSet(2))
		Expect(trial.ConfigMap("settings").Should()).To(match.HaveData("peers", "2"))
		web.Update(withReplicas(1))
		Expect(trial.ConfigMap("settings").Should()).To(match.HaveData("peers", "1"))
	})
})
