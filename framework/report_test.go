package framework_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var rewrite = flag.Bool("rewrite", false, "write testdata/reports anew")

func withEnvFrom(configMap string) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) {
		ref := corev1.LocalObjectReference{Name: configMap}
		s.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: ref}}}
	})
}

func TestReports(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		body func(*framework.Trial)
		opts []framework.Option
	}{
		"wrong-values": {func(trial *framework.Trial) {
			s := framework.Apply(trial, source(), withData("size", "large"))
			s.Settle()
			s.Update(withData("colour", "blue"))
			s.ConfigMap("mirror").Should(match.HaveData("colour", "green"), match.HaveData("sise", "large"))
		}, []framework.Option{framework.OnlyControllers(controller(settledMirror))}},
		"near-miss": {func(trial *framework.Trial) {
			framework.Apply(trial, source()).ConfigMap("miror").Should()
		}, []framework.Option{framework.OnlyControllers(controller(settledMirror))}},
		"reconcile-error": {func(trial *framework.Trial) {
			framework.Apply(trial, source()).ConfigMap("mirror").Should()
		}, []framework.Option{reconciling(func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
			return ctrl.Result{}, errors.New("the paint is dry")
		})}},
		"unschedulable": {func(trial *framework.Trial) {
			s := framework.Apply(trial, statefulSet("db", 2), withOnePerNode())
			s.Settle()
			s.Update(withReplicas(3))
			s.StatefulSet("db").Should(match.BeReady())
		}, []framework.Option{framework.WithNodes(
			framework.Node{Hostname: "a"}, framework.Node{Hostname: "b"},
			framework.Node{Hostname: "c", Taints: []corev1.Taint{{Key: "gpu", Value: "yes", Effect: corev1.TaintEffectNoSchedule}}},
		)}},
		"missing-configmap": {func(trial *framework.Trial) {
			framework.Apply(trial, statefulSet("db", 1), withEnvFrom("settings")).Pod("db-0").Should(match.BeReady())
		}, nil},
		"stuck-deletion": {func(trial *framework.Trial) {
			framework.Apply(trial, source(), fill.Set(func(c *corev1.ConfigMap) { c.Finalizers = []string{"example.com/backup"} })).Delete()
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			env.Trial(t).Nodes() // another trial's nodes must not show in the report
			got := failureOf(t, c.body, c.opts...) + "\n"
			path := filepath.Join("testdata", "reports", name+".txt")
			if *rewrite {
				g.Expect(os.WriteFile(path, []byte(got), 0o600)).To(Succeed())
			}
			g.Expect(os.ReadFile(path)).To(WithTransform(func(text []byte) string { return string(text) }, Equal(got)))
		})
	}
}

// settledMirror reads past the cache, so that no write is ever repeated and a report's list of them is exact.
func settledMirror(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
	return mirror(ctx, uncached{c}, src)
}

type uncached struct{ client.Client }

func (u uncached) Get(ctx context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	if err := u.Client.Get(ctx, key, live); err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, obj)
}
