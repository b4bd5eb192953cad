package framework_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// read takes no wait, so it shows whether a call has returned too early.
func read(t *testing.T, trial *framework.Trial, name string) *corev1.ConfigMap {
	t.Helper()
	var c corev1.ConfigMap
	if err := trial.Client().Get(t.Context(), client.ObjectKey{Name: name}, &c); err != nil {
		t.Fatal(err)
	}
	return &c
}

func TestUpdateReturnsOnlyOnceReconciled(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, reconciling(mirror)), source())
	for i := range 30 {
		s.Update(withData("n", strconv.Itoa(i)))
		NewWithT(t).Expect(read(t, s.Trial, "mirror")).To(match.HaveData("n", strconv.Itoa(i)))
	}
}

func TestSettleFollowsAChainOfReconciles(t *testing.T) {
	t.Parallel()
	count := func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		if n, _ := strconv.Atoi(src.Data["n"]); n < 25 {
			src.Data["n"] = strconv.Itoa(n + 1)
			return ctrl.Result{}, c.Update(ctx, src)
		}
		return ctrl.Result{}, nil
	}
	s := framework.Apply(env.Trial(t, reconciling(count)), source())
	s.Settle()
	NewWithT(t).Expect(read(t, s.Trial, "source")).To(match.HaveData("n", "25"))
}

func TestSettleWaitsForARunningReconcile(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	entered, proceed := make(chan struct{}, 10), make(chan struct{})
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		entered <- struct{}{}
		<-proceed
		return mirror(ctx, c, src)
	})), source())
	<-entered
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	g.Expect(s.TrySettle(ctx)).To(MatchError(ContainSubstring(`controller configmap is still reconciling "source"`)))
	close(proceed)
	s.Settle()
	g.Expect(read(t, s.Trial, "mirror")).To(match.HaveData("colour", "red"))
}

func TestOperatorsThatNeverStopStillSettle(t *testing.T) {
	t.Parallel()
	for name, outcome := range map[string]struct {
		result ctrl.Result
		err    error
	}{
		"requeue soon":  {result: ctrl.Result{RequeueAfter: time.Microsecond}},
		"requeue later": {result: ctrl.Result{RequeueAfter: time.Hour}},
		"fail":          {err: errors.New("not yet")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var runs atomic.Int32
			s := framework.Apply(env.Trial(t, reconciling(func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
				runs.Add(1)
				return outcome.result, outcome.err
			})), source())
			if outcome.err != nil {
				s.ExpectReconcileErrors("not yet")
			}
			s.ConfigMap("mirror").ShouldBeAbsent()
			before := runs.Load()
			s.Reconcile()
			NewWithT(t).Expect(before).To(BeNumerically(">", 0))
			NewWithT(t).Expect(runs.Load()).To(BeNumerically(">", before))
		})
	}
}

func TestAbsenceIsJudgedAfterSettling(t *testing.T) {
	t.Parallel()
	slow := framework.WithFaults(framework.Fault{Verb: "create", Delay: 300 * time.Millisecond})
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, source()).ConfigMap("mirror").ShouldBeAbsent()
	}, reconciling(mirror), slow)).To(HavePrefix(`ConfigMap "mirror" still exists`))
}

func TestNotReadyIsJudgedAfterTheRollout(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, statefulSet("db", 3)).StatefulSet("db").ShouldNot(match.BeReady())
	})).To(HavePrefix(`StatefulSet "db" matches, but should not`))
}

func TestSettleWaitsForADeployment(t *testing.T) {
	t.Parallel()
	set := statefulSet("web", 4)
	s := framework.Run(t, env, &appsv1.Deployment{ObjectMeta: set.ObjectMeta, Spec: appsv1.DeploymentSpec{
		Replicas: set.Spec.Replicas, Selector: set.Spec.Selector, Template: set.Spec.Template,
	}})
	s.Settle()
	var live appsv1.Deployment
	g := NewWithT(t)
	g.Expect(s.Client().Get(t.Context(), client.ObjectKey{Name: "web"}, &live)).To(Succeed())
	g.Expect(&live).To(match.BeReady())
}

func TestAHotLoopNamesItsField(t *testing.T) {
	t.Parallel()
	var n atomic.Int32
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		src.Data["stamp"] = strconv.Itoa(int(n.Add(1)))
		return ctrl.Result{}, c.Update(ctx, src)
	})), source())
	NewWithT(t).Expect(s.TrySettle(t.Context())).To(MatchError(ContainSubstring("it keeps changing data[stamp]")))
}

func TestReconcileNeedsSomethingToReconcile(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(failureOf(t, (*framework.Trial).Reconcile, reconciling(mirror))).To(HavePrefix("there is nothing to reconcile"))
}

func TestACustomRequestTypeIsSaidNotToSettle(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(func(mgr ctrl.Manager) error {
		return builder.TypedControllerManagedBy[string](mgr).Named("custom").
			Watches(&corev1.ConfigMap{}, handler.TypedEnqueueRequestsFromMapFunc(func(context.Context, client.Object) []string { return []string{"x"} })).
			Complete(reconcile.TypedFunc[string](func(context.Context, string) (ctrl.Result, error) { return ctrl.Result{}, nil }))
	})), source())
	s.Update(withData("colour", "blue"))
	NewWithT(t).Expect(s.TrySettle(t.Context())).To(MatchError(ContainSubstring("only if it takes reconcile.Request")))
}

func TestReadsOutsideTheNamespaceReachTheServer(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		var other corev1.ConfigMap
		err := c.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "settings"}, &other)
		if client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
		return mirror(ctx, c, src)
	})), source())
	s.ConfigMap("mirror").Should(match.HaveData("colour", "red"))
}
