package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// ForChecks returns the subject as a check may use it.
func (s *subject) ForChecks() checks.Subject { return checkedSubject{s} }

type checkedSubject struct{ *subject }

func (s checkedSubject) Operator() checks.Operator { return checkedOperator{s.trial} }
func (s checkedSubject) Cluster() checks.Cluster {
	return checkedCluster{s.trial.Objects, s.trial.Waits}
}
func (s checkedSubject) Test() checks.Test { return checkedTest{s.trial.Reporter} }

func (s checkedSubject) Inputs() checks.Inputs {
	in := checks.Inputs{Fixtures: slices.Clone(s.trial.Objects.fixtures)}
	_, in.Current = s.split()
	for _, other := range s.trial.subjects.all() {
		for _, r := range other.revisions() {
			if other == s.subject {
				in.Revisions, in.Fixtures = append(in.Revisions, r.adopted[r.Fixtures:]), append(in.Fixtures, r.adopted[:r.Fixtures]...)
			} else {
				in.Others = append(in.Others, r.adopted...)
			}
		}
	}
	return in
}

type checkedOperator struct{ trial *Trial }

func (o checkedOperator) Settle(ctx context.Context) error { return o.trial.Settle(ctx) }
func (o checkedOperator) Writes() []traffic.Write          { return o.trial.record.Writes() }
func (o checkedOperator) Doubt() error                     { return o.trial.Reporter.Explain(o.trial.doubts.general()) }

func (o checkedOperator) Infers() bool {
	inferrer, ok := o.trial.runner.(operator.Inferrer)
	return ok && inferrer.Infers()
}

func (o checkedOperator) Confirm(ctx context.Context) error {
	_, err := o.trial.settler.settle(ctx, sure)
	return err
}

func (o checkedOperator) Reconcile(ctx context.Context) error {
	o.trial.runner.Nudge()
	return o.trial.settler.settleOperator(ctx, strict)
}

func (o checkedOperator) Supports(effect traffic.Effect) error {
	if _, can := o.trial.runner.(operator.StaleReconciler); effect == traffic.StaleCache && !can {
		return &backend.UnsupportedError{Reason: "needs an operator that can be made to reconcile while its cache lags"}
	}
	return nil
}

type checkedCluster struct {
	*Objects
	waits *Waits
}

func (c checkedCluster) Stranger() client.Writer { return c.api.client }

func (c checkedCluster) Read(ctx context.Context, refs ...object.Ref) ([]*unstructured.Unstructured, error) {
	targets := make([]Target, len(refs))
	for i, ref := range refs {
		targets[i].Ref = ref
	}
	return c.Objects.Read(ctx, targets...)
}

func (c checkedCluster) AwaitGone(ctx context.Context, obj *unstructured.Unstructured) error {
	return c.waits.AwaitAbsence(ctx, object.RefOf(obj), obj.GetUID(), 0)
}

type checkedTest struct{ *Reporter }

func (t checkedTest) Need(features ...backend.Feature) error { return t.Env.Need(features...) }
func (t checkedTest) Scheme() *runtime.Scheme                { return t.Env.Scheme }
func (t checkedTest) Replay() string                         { return t.Env.Settings.Replay }
func (t checkedTest) Logf(format string, args ...any)        { t.Options.Logf(format, args...) }
