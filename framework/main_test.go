package framework_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
)

var env = framework.NewEnv(envtest.Backend(), framework.WithPlanner(planSafe), framework.WithPlanner(planSite), framework.WithPlanner(planRoute), framework.WithCRDs(shopCRD()))

func TestMain(m *testing.M) {
	if os.Getenv(overrunning) != "" {
		_ = env.Start(context.Background()) // before the timeout begins to count; a trial reports the error
	}
	status := env.Main(m)
	if err := goleak.Find(); status == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func statefulSet(name string, replicas int32) *appsv1.StatefulSet {
	labels := map[string]string{"app": name}
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: labels}, PodManagementPolicy: appsv1.ParallelPodManagement,
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "db:1"}}},
			},
		},
	}
}

func withReplicas(n int32) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Replicas = &n })
}

func withImage(image string) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.Containers[0].Image = image })
}

func withOnePerNode() fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) {
		s.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: s.Spec.Selector, TopologyKey: corev1.LabelHostname}},
		}}
	})
}

// source is the resource that the tests' controllers reconcile: a ConfigMap of this name.
func source() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}, Data: map[string]string{"colour": "red"}}
}

func withData(key, value string) fill.Filler[corev1.ConfigMap] {
	return fill.Set(func(c *corev1.ConfigMap) { c.Data[key] = value })
}

type reconcileFunc func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error)

// controller reconciles the source with a function, through a plain builder as users have it.
func controller(do reconcileFunc) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		isSource := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() == "source" })
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}, builder.WithPredicates(isSource)).Owns(&corev1.ConfigMap{}).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				var src corev1.ConfigMap
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, &src); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				return do(ctx, mgr.GetClient(), &src)
			}))
	}
}

func reconciling(do reconcileFunc) framework.Option { return framework.OnlyControllers(controller(do)) }

// mirror keeps the source's data in the ConfigMap "mirror".
func mirror(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
	target := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "mirror"}}
	_, err := ctrl.CreateOrUpdate(ctx, c, target, func() error {
		target.Data = src.Data
		return ctrl.SetControllerReference(src, target, c.Scheme())
	})
	return ctrl.Result{}, err
}

// recorder stands in for a test that is meant to fail.
type recorder struct {
	mu       sync.Mutex
	failures []string
	logs     []string
	skip     string
	cleanups []func()
}

// record runs body as a test runner would, cleanups included.
func record(body func(tb framework.TB)) *recorder {
	r := &recorder{}
	run := func(f func()) {
		var done sync.WaitGroup
		done.Go(f)
		done.Wait()
	}
	run(func() { body(r) })
	for i := len(r.cleanups) - 1; i >= 0; i-- {
		run(r.cleanups[i])
	}
	return r
}

func (r *recorder) add(list *[]string, format string, args []any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, fmt.Sprintf(format, args...))
}

func (r *recorder) Helper()                           {}
func (r *recorder) Name() string                      { return "Test/a b" }
func (r *recorder) Cleanup(f func())                  { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Failed() bool                      { return len(r.failures) > 0 }
func (r *recorder) Logf(format string, args ...any)   { r.add(&r.logs, format, args) }
func (r *recorder) Errorf(format string, args ...any) { r.add(&r.failures, format, args) }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...); runtime.Goexit() }
func (r *recorder) Skipf(format string, args ...any) {
	r.skip = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (r *recorder) failure() string { return strings.Join(r.failures, "\n") }

// failureOf returns the text with which a trial fails its test.
func failureOf(t *testing.T, body func(*framework.Trial), opts ...framework.Option) string {
	t.Helper()
	r := record(func(tb framework.TB) { body(env.Trial(tb, opts...)) })
	if !r.Failed() {
		t.Fatal("the trial passed")
	}
	return r.failure()
}
