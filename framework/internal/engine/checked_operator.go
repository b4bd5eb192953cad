package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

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

func (o checkedOperator) Rest(ctx context.Context) error {
	return o.trial.settler.settleOperator(ctx, strict)
}

func (o checkedOperator) Restart(ctx context.Context) error {
	o.trial.runner.Restart()
	return o.Rest(ctx)
}

func (o checkedOperator) IsProcess() bool {
	_, is := o.trial.runner.(operator.Inferrer)
	return is
}

func (o checkedOperator) SelectsBy(label string) bool { return o.trial.record.SelectsBy(label) }

func (o checkedOperator) Refusals() (refused []traffic.Write) {
	doubts, writes := o.trial.doubts, o.Writes()
	for _, r := range o.trial.inspector().Refusals() {
		told := slices.ContainsFunc(writes, func(w traffic.Write) bool {
			return w.Ref == r.ReportedIn && w.Object != nil && strings.Contains(fmt.Sprint(w.Object.Object["status"]), r.Message[:min(len(r.Message), 40)])
		})
		if !told && !doubts.knowsOf(r) && !doubts.expects(r.Message) && (r.Retrying || r.Code != http.StatusNotFound) {
			refused = append(refused, r.Write)
		}
	}
	return refused
}

func (o checkedOperator) Calls() (texts []string) {
	for _, call := range o.trial.Calls() {
		text := ""
		switch {
		case call.Kind == standins.DNS: // the record of those may yet shrink
			continue
		case call.Unanswered != "":
		case call.Kind == standins.Exec:
			text = call.String()
		case call.Kind == standins.HTTP && !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, call.Method):
			// Which pod answers for a Service is a matter of chance.
			text = fmt.Sprintf("%s %s to %s", call.Method, call.Path, cmp.Or(call.Service, call.Pod))
		}
		texts = append(texts, text)
	}
	return texts
}
