package framework_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
)

func TestWhatAnotherTrialsReconcilerMadeIsHidden(t *testing.T) {
	t.Parallel()
	grant := reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: src.Namespace + "-reader", Labels: map[string]string{"made-by": "grant"}}}
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, role))
	})
	first, second := framework.Apply(env.Trial(t, grant), source()), framework.Apply(env.Trial(t, grant), source())
	first.Settle()
	second.Settle()
	framework.List[*rbacv1.ClusterRole](first.Trial, "made-by=grant").Should(ConsistOf(HaveField("Name", first.Namespace()+"-reader")))
}

func TestSettlingDoesNotPutOffTheNextRetry(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		if !mended.Load() {
			return ctrl.Result{}, errors.New("not yet")
		}
		return mirror(ctx, c, src)
	})), source())
	for range 10 { // enough retries to take the usual back-off to its limit of 1,000 s
		s.Settle()
	}
	mended.Store(true)
	s.ConfigMap("mirror").Within(time.Minute).Should()
}

func TestACheckThatCannotRunHidesNoFailure(t *testing.T) {
	t.Parallel()
	failing := func(context.Context, checks.Subject) ([]checks.Finding, error) { return nil, errors.New("it flips") }
	lacking := func(context.Context, checks.Subject) ([]checks.Finding, error) {
		return nil, &backend.UnsupportedError{Reason: "no pods here"}
	}
	r := record(func(tb framework.TB) { framework.Run(tb, env, source()).Verify(failing, lacking) })
	NewWithT(t).Expect(r.failures).To(ConsistOf("it flips"))
	r = record(func(tb framework.TB) { framework.Run(tb, env, source()).Verify(lacking) })
	NewWithT(t).Expect(r.skip).To(Equal("no pods here"))
}

func TestThePodsOfAnAbsentOwnerAreNotEmpty(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, statefulSet("db", 1)).StatefulSet("bd").Pods().ShouldBeEmpty()
	})).To(ContainSubstring("does not exist"))
}

func TestTheReconcilerSeesEachStateBeforeTheNext(t *testing.T) {
	t.Parallel()
	var colours []string
	s := framework.Apply(env.Trial(t, reconciling(func(_ context.Context, _ client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		colours = append(colours, src.Data["colour"])
		return ctrl.Result{}, nil
	})), source())
	s.Update(withData("colour", "blue"))
	NewWithT(t).Expect(colours).To(Equal([]string{"red", "blue"}))
}

// The trial's own end judges this, and TestMain's search for leaked goroutines.
func TestATrialCanEndBeforeItsCacheHasSynced(t *testing.T) {
	t.Parallel()
	watchSecrets := func(mgr ctrl.Manager) error {
		informer, err := mgr.GetCache().GetInformer(t.Context(), &corev1.Secret{})
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{})
		return err
	}
	env.Trial(t, framework.OnlyControllers(watchSecrets), framework.WithFaults(framework.Fault{Verb: "list", Kind: "Secret", Delay: time.Hour})).Nodes()
}
