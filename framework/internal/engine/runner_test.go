package engine_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// copier gives the ConfigMap "copy" the colour of "source", and fails for black.
func copier(mgr ctrl.Manager) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var source corev1.ConfigMap
		if err := c.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: "source"}, &source); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		if source.Data["colour"] == "black" {
			return ctrl.Result{}, reconcile.TerminalError(errors.New("there is no black paint"))
		}
		target := configMap("copy", "")
		target.Namespace = req.Namespace
		_, err := ctrl.CreateOrUpdate(ctx, c, target, func() error { target.Data = source.Data; return nil })
		return ctrl.Result{}, err
	}))
}

// plain has the methods of the contract, and none of an optional interface.
type plain struct{ operator.Runner }

func TestTheEngineNeedsNoOptionalInterfaceOfARunner(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	trial := open(t, engine.Options{Operator: func(cfg operator.Config) (operator.Runner, error) {
		runner, err := inprocess.Manager(nil, copier)(cfg)
		return plain{runner}, err
	}})
	s, err := engine.Apply(ctx, trial, paint("red", "source"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(trial.Waits.Assert(ctx, hasColour("copy", "red"))).To(Succeed())
	g.Expect(trial.Reconcile(ctx)).To(Succeed())

	checked := s.ForChecks().Operator()
	g.Expect(checked.Supports(traffic.Restart)).To(Succeed())
	g.Expect(checked.Supports(traffic.StaleCache)).To(MatchError(errors.ErrUnsupported))

	// The runner's last error is enough to keep an old state from passing.
	g.Expect(s.Update(ctx, paint("black", "source"))).To(Succeed())
	g.Expect(trial.Waits.Assert(ctx, hasColour("copy", "red"))).To(MatchError(And(ContainSubstring("proves nothing"), ContainSubstring("no black paint"))))
}

func TestARestartedRunnerStartsAfreshAndKeepsItsRecord(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	var runner operator.Runner
	var lives atomic.Int32
	trial := open(t, engine.Options{Operator: func(cfg operator.Config) (_ operator.Runner, err error) {
		runner, err = inprocess.Manager(nil, copier, func(ctrl.Manager) error { lives.Add(1); return nil })(cfg)
		return runner, err
	}})
	s, err := engine.Apply(ctx, trial, paint("red", "source"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(trial.Settle(ctx)).To(Succeed())

	runner.Restart()
	g.Expect(s.Update(ctx, paint("blue", "source"))).To(Succeed())
	g.Expect(lives.Load()).To(BeEquivalentTo(2))
	g.Expect(s.ForChecks().Operator().Writes()).To(ContainElements(HaveField("Verb", "create"), HaveField("Verb", "update")))
	g.Expect(trial.Waits.Assert(ctx, hasColour("copy", "blue"))).To(Succeed())
}
