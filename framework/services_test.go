package framework_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/watch/endpoints"
)

func dbService(name string, edit func(*corev1.ServiceSpec)) *corev1.Service {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": "db"}, Ports: []corev1.ServicePort{{Name: "sql", Port: 5432}},
	}}
	edit(&service.Spec)
	return service
}

// seatrial works out what the controllers will write. If it were wrong, the trial would not settle.
func TestATrialSettlesOnTheEndpointsOfEveryKindOfService(t *testing.T) {
	t.Parallel()
	byHand := func(name string) *endpoints.Endpoints {
		return &endpoints.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: name}, Subsets: []corev1.EndpointSubset{{ //nolint:staticcheck // people still write them
			Addresses: []corev1.EndpointAddress{{IP: "198.51.100.7"}}, Ports: []corev1.EndpointPort{{Name: "sql", Port: 5432}},
		}}}
	}
	set := statefulSet("db", 3)
	set.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "sql", ContainerPort: 6432}}
	g, trial := NewWithT(t), env.Trial(t, framework.SteerPods(framework.StayUnready(), "db-1"), framework.SteerPods(framework.StayTerminating(), "db-2"), framework.WithObjects(
		dbService("plain", func(*corev1.ServiceSpec) {}),
		dbService("overwritten", func(*corev1.ServiceSpec) {}),
		dbService("named", func(s *corev1.ServiceSpec) { s.Ports[0].TargetPort = intstr.FromString("sql") }),
		dbService("misnamed", func(s *corev1.ServiceSpec) { s.Ports[0].TargetPort = intstr.FromString("slq") }),
		dbService("peers", func(s *corev1.ServiceSpec) {
			s.ClusterIP, s.Ports, s.PublishNotReadyAddresses = corev1.ClusterIPNone, nil, true
		}),
		dbService("alias", func(s *corev1.ServiceSpec) { s.Type, s.ExternalName = corev1.ServiceTypeExternalName, "db.example.com" }),
		dbService("manual", func(s *corev1.ServiceSpec) { s.Selector = nil }), byHand("manual"),
	))
	db := framework.Apply(trial, set)
	db.Settle() // only a pod that runs can stay terminating
	db.Update(withReplicas(2))
	framework.Get[*endpoints.Endpoints](trial, "overwritten").ShouldExist()
	g.Expect(trial.Client().Update(t.Context(), byHand("overwritten"))).To(Succeed())

	ready := map[string]int{}
	for _, slice := range framework.List[*discoveryv1.EndpointSlice](trial, "").Should() {
		for _, endpoint := range slice.Endpoints {
			if *endpoint.Conditions.Ready {
				ready[slice.Labels[discoveryv1.LabelServiceName]]++
			}
		}
	}
	g.Expect(ready).To(Equal(map[string]int{"plain": 1, "overwritten": 1, "named": 1, "misnamed": 1, "peers": 3, "manual": 1}))
}

func TestATrialSettlesOnEndpointsThatTheReconcilerFirstReadsInARequeue(t *testing.T) {
	t.Parallel()
	setup := func(mgr ctrl.Manager) error {
		return controller(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
			key, later := client.ObjectKey{Namespace: src.Namespace, Name: "db"}, ctrl.Result{RequeueAfter: time.Hour}
			var set appsv1.StatefulSet
			if err := mgr.GetAPIReader().Get(ctx, key, &set); err != nil || set.Status.ReadyReplicas == 0 {
				return later, client.IgnoreNotFound(err)
			}
			var listed endpoints.Endpoints
			if err := mgr.GetAPIReader().Get(ctx, key, &listed); err != nil || len(listed.Subsets) == 0 {
				return later, client.IgnoreNotFound(err)
			}
			return mirror(ctx, c, src)
		})(mgr)
	}
	trial := env.Trial(t, framework.OnlyControllers(setup), framework.WithObjects(source(), dbService("db", func(*corev1.ServiceSpec) {})))
	framework.Apply(trial, statefulSet("db", 1)).Settle()
	NewWithT(t).Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: "mirror"}, &corev1.ConfigMap{})).To(Succeed())
}
