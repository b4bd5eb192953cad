package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/standins"
)

// checkStandIns returns them ready for use. A mistake in one counts before a lack of the backend.
func (e *Env) checkStandIns(given []standins.StandIn) (checked []standins.StandIn, err error) {
	for _, s := range given {
		s, problem := s.Checked()
		if checked = append(checked, s); problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Origin, problem))
		}
	}
	if reason := e.started.Lacks(backend.PodControl); err == nil && len(given) > 0 && reason != "" {
		if e.Has(backend.Containers) {
			reason = "the pods of the " + e.Backend + " backend are real"
		}
		return nil, &backend.UnsupportedError{Reason: "needs simulated pods for its stand-ins: " + reason}
	}
	return checked, err
}

func (s *scope) hasExec() bool {
	return slices.ContainsFunc(s.Options.StandIns, func(standIn standins.StandIn) bool { return standIn.Exec != nil })
}

// openNetwork comes before the first pod.
func (t *Trial) openNetwork() (err error) {
	config := standins.Config{
		StandIns: t.Options.StandIns, Namespace: t.Namespace, Home: t.home(), Namespaces: t.Namespaces, API: t.api.typed,
		Client: t.Objects.forSubjects, REST: t.Objects.RESTConfig(), Kubelet: t.place.Kubelet(),
		Writes: t.record.WriteCount, Limit: t.Env.Timeout() / 2, Fatal: t.end,
	}
	if config.Kubelet == nil {
		if config.Unreachable = t.Env.started.Lacks(backend.Pods); config.Unreachable == "" {
			config.Unreachable = outside
		}
	} else if t.Options.Exclusive {
		config.Namespaces = func() []string { return []string{metav1.NamespaceAll} }
	}
	needsBox := slices.ContainsFunc(config.StandIns, func(s standins.StandIn) bool { return s.Program != nil || t.runsProgram() && s.Networked() })
	if needsBox || t.runsProgram() {
		config.Box, err = t.sandbox()
		if unsupported, ok := errors.AsType[*backend.UnsupportedError](err); ok && needsBox {
			return &backend.UnsupportedError{Reason: "its stand-ins need the sandbox: " + unsupported.Reason}
		} else if err != nil && !ok {
			return err
		}
	}
	t.network, err = standins.New(config)
	return err
}

const outside = "the operator runs outside the cluster, and cannot reach its pods and Services"

func (s *scope) closeNetwork() error {
	if s.network == nil {
		return nil
	}
	return s.network.Close()
}

// Calls returns those to the trial's pods and Services. The trial must be up.
func (t *Trial) Calls() []standins.Call { return t.network.Calls() }

// Dial connects the test to a stand-in.
func (t *Trial) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if err := t.Up(ctx); err != nil {
		return nil, err
	}
	return t.network.DialForTest(ctx, network, address)
}

// restWithStandIns is restWorkloads, until the sidecars have had their say on the pods too.
func (s *settler) restWithStandIns(ctx context.Context, r rigour) (still stillness, err error) {
	for worked := true; worked && err == nil; {
		if still, err = s.restWorkloads(ctx, r); err == nil {
			worked, err = s.network.Rest(ctx)
		}
	}
	return still, err
}

// unmatchedStandIns refuses a selector that has selected no pod.
func (t *Trial) unmatchedStandIns(ctx context.Context) error {
	if len(t.Options.StandIns) > 0 && t.runner == nil {
		return fmt.Errorf("the trial has %s, but nothing was applied", t.Options.StandIns[0].Origin)
	}
	if t.runner == nil || len(t.network.Unmatched(nil)) == 0 {
		return nil
	}
	err := t.calls.do(ctx, func(ctx context.Context) error {
		_, err := t.settler.rest(ctx, lenient)
		return err
	})
	if lines := t.Reporter.unmatched(ctx); err == nil && len(lines) > 0 {
		return t.Reporter.Redact(errors.New(strings.Join(lines, "\n")))
	}
	return err
}

func (r *Reporter) unmatched(ctx context.Context) []string {
	if len(r.Options.StandIns) == 0 {
		return nil
	}
	pods, _ := r.objects.Read(ctx, r.everywhere(kinds.Pod)...) // they only add those that are on no Node
	return r.network.Unmatched(allAs[corev1.Pod](pods))
}

func (r *Reporter) networkSections(ctx context.Context) []report.Section {
	if r.network == nil || !r.reachable() {
		return nil
	}
	unanswered := report.First(8, r.network.Unanswered())
	if target := r.failedCall(ctx); target != "" && len(unanswered) == 0 {
		unanswered = []string{target + " was dialled on this machine's own network: " + r.howToDial()}
	}
	return []report.Section{
		{Title: "Calls that nothing answered", Lines: unanswered},
		{Title: "Stand-ins without a pod", Lines: report.First(6, r.unmatched(ctx))},
	}
}

func (r *Reporter) howToDial() string {
	switch {
	case r.place.Kubelet() == nil:
		return outside
	case r.runsProgram():
		return "a program reaches pods and Services only in the sandbox"
	}
	return "give the reconciler standin.Dialer(mgr) or standin.HTTPClient(mgr)"
}

// failedCall returns the pod or the Service that the reconciler keeps failing to dial, or "".
func (r *Reporter) failedCall(ctx context.Context) string {
	if r.runner == nil {
		return ""
	}
	if last, ok := r.runner.LastError(); ok && last.Current {
		return r.network.FailedCall(ctx, last.Err.Error())
	}
	return ""
}

// cutOff turns the failure of a trial into a skip if its operator is stuck at a call into a real cluster.
// In the cluster that call might well succeed, so the failure says nothing about the operator.
func (r *Reporter) cutOff(ctx context.Context) error {
	goesOn := r.life.Err() == nil // a panic or an exit is a failure wherever the operator runs
	if r.network == nil || !r.Env.Has(backend.Containers) || !goesOn || !r.runsProgram() || r.failedCall(ctx) == "" {
		return nil
	}
	return &backend.UnsupportedError{Reason: "the operator keeps failing to dial a pod or a Service: on the " + r.Env.Backend + " backend " + outside}
}

// networkFiles returns the artefacts of the stand-ins by their names, for the caller to redact.
func (r *Reporter) networkFiles() map[string]string {
	if r.network == nil {
		return nil
	}
	files := map[string]string{}
	for name, log := range r.network.Logs() {
		files["logs/"+name+".log"] = log
	}
	var b strings.Builder
	for _, call := range r.network.Calls() {
		fmt.Fprintf(&b, "after write %d: %s", call.Writes, call)
		if call.Unanswered != "" {
			fmt.Fprintf(&b, "; not answered: %s", call.Unanswered)
		} else if call.Kind == standins.Exec {
			fmt.Fprintf(&b, "; exit code %d", call.ExitCode)
		}
		b.WriteString("\n")
	}
	if b.Len() > 0 {
		files["calls.txt"] = b.String()
	}
	return files
}
