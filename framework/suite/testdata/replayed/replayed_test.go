// Package replayed has tests and specs with a finding each, whose names are easily taken for one another.
package replayed

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	_ "github.com/seatrial/seatrial/framework/suite"
	"github.com/seatrial/seatrial/framework/verify"
)

// marker notes that it has made a Secret before it makes it.
func marker(mgr ctrl.Manager) error {
	kube := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var source corev1.ConfigMap
		if err := kube.Get(ctx, req.NamespacedName, &source); err != nil || source.Labels != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		source.Labels = map[string]string{"made": "yes"}
		if err := kube.Update(ctx, &source); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, kube.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}})
	}))
}

var env = framework.NewEnv(envtest.Backend())

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

func sweep(t framework.TB) {
	fmt.Printf("BEGAN %q\n", t.Name())
	source := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}}
	framework.Apply(env.Trial(t, framework.OnlyControllers(marker)), source).Verify(verify.CrashSafe(verify.Progress(os.Stdout)))
}

const awkward = "it's {{red}} $HOME (1+1)\n100%"

func bystander(t framework.TB) { fmt.Printf("BEGAN %q\n", t.Name()) }

func TestPlain(t *testing.T) {
	t.Run(awkward, func(t *testing.T) { sweep(t) })
	t.Run(awkward, func(t *testing.T) { bystander(t) })
}

func TestPlainToo(t *testing.T) { bystander(t) }

var _ = ginkgo.Describe("a marker", func() {
	ginkgo.It(awkward, func() { sweep(ginkgo.GinkgoTB()) })
})

var _ = ginkgo.Describe("not a marker", func() {
	ginkgo.It(awkward, func() { bystander(ginkgo.GinkgoTB()) })
})

func TestSpecs(t *testing.T) { ginkgo.RunSpecs(t, "replays") }
