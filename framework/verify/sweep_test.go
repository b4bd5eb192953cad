package verify_test

import (
	"context"
	"net/http/httptrace"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// rewriting writes some Secrets on every pass, whether or not they differ. It notes its trials, and those that come to the deletion.
type rewriting struct {
	names        []string
	begun, ended sync.Map
}

func (r *rewriting) setup(mgr ctrl.Manager) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var src corev1.ConfigMap
		if err := c.Get(ctx, req.NamespacedName, &src); err != nil {
			r.ended.Store(req.Namespace, true)
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		r.begun.Store(req.Namespace, true)
		for _, name := range r.names {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: name}, Data: bytesOf(src.Data)}
			err := ctrl.SetControllerReference(&src, secret, c.Scheme())
			if err == nil {
				err = c.Create(ctx, secret.DeepCopy())
			}
			if apierrors.IsAlreadyExists(err) {
				err = c.Update(ctx, secret)
			}
			if err != nil {
				return ctrl.Result{}, err
			}
		}
		return ctrl.Result{}, nil
	}))
}

func count(m *sync.Map) (n int) {
	for range m.Range {
		n++
	}
	return n
}

func TestSweepsSpendNoRunInVain(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	r := &rewriting{names: []string{"first", "second"}}
	framework.Apply(env.Trial(t, framework.OnlyControllers(r.setup)), named("source")).Verify(verify.CrashSafe(), verify.StaleSafe())
	const own, clean, effects = 1, 2, 4
	g.Expect(count(&r.begun)).To(Equal(own+clean+2*effects), "only the two creates change something, and both sweeps share the clean runs")
	g.Expect(count(&r.ended)).To(BeNumerically(">=", clean+effects), "one run for each effect goes on to the end")
}

func TestASweepDisturbsTheFirstAndTheLastOfNumberedObjects(t *testing.T) {
	t.Parallel()
	r := &rewriting{names: []string{"member", "member-0", "member-1", "member-2", "member-3", "admin"}}
	framework.Apply(env.Trial(t, framework.OnlyControllers(r.setup)), named("source")).Verify(verify.StaleSafe())
	const own, clean, disturbed = 1, 2, 4
	NewWithT(t).Expect(count(&r.begun)).To(Equal(own + clean + disturbed))
}

func TestAWriteThatTheReconcilerCancelsIsOnRecord(t *testing.T) {
	t.Parallel()
	impatient := func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { cancel() }})
			_ = mgr.GetClient().Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: "leak"}})
			return ctrl.Result{}, nil
		}))
	}
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(impatient)), named("source"))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.LeavesNothing())).To(MatchError(ContainSubstring(`Secret "leak": it has no owner`)))
}
