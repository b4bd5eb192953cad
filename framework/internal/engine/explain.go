package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
	"github.com/seatrial/seatrial/internal/suggest"
)

// lookLimit bounds the reading for a report, which comes after the step's own time has run out.
const lookLimit = 20 * time.Second

// missed makes the failure of a wait, with the fillers behind each mismatch.
func (t *Trial) missed(w Wait, miss report.Miss, cause error) *report.Failure {
	target := w.Targets[0].Ref
	var writes fill.Writes
	filled := false
	for _, s := range t.Subjects() {
		if history := s.History(); len(history) > 0 {
			plan := history[len(history)-1]
			writes = append(writes, report.Redacted(plan.Writes)...)
			if obj, ok := plan.Config.(client.Object); ok {
				kind, _ := t.Env.KindOf(obj)
				filled = filled || kind.GroupKind() == target.Kind.GroupKind() && obj.GetName() == target.Name
			}
		}
	}
	failure := &report.Failure{What: w.What, Miss: miss, Cause: cause, Origins: map[string][]string{}}
	for _, m := range miss.Mismatches {
		failure.Origins[m.Path] = report.Origins(writes, target.Name, filled, m)
	}
	return failure
}

// NearMisses describes what the trial has in place of an object that is absent.
func (t *Trial) NearMisses(ref object.Ref) []string {
	if t.place.Alive().Err() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	inventory, _ := t.Inventory(ctx) // a report makes do with what can be read
	var names, lines []string
	for _, obj := range inventory {
		switch {
		case obj.GetKind() == ref.Kind.Kind:
			names = append(names, obj.GetName())
		case obj.GetName() == ref.Name:
			lines = append(lines, fmt.Sprintf("there is a %s of that name", obj.GetKind()))
		}
	}
	if near := suggest.Near(ref.Name, names); len(near) > 0 {
		return append([]string{"near misses: " + strings.Join(report.First(5, near), ", ")}, lines...)
	}
	if len(names) > 0 {
		return append([]string{"of that kind there are: " + strings.Join(report.First(10, names), ", ")}, lines...)
	}
	return lines
}

// Explain turns an error into a *report.Failure that holds the state of the trial. It passes
// on nil, an error that has been explained, and one that means the trial is to be skipped.
func (t *Trial) Explain(err error) error {
	failure, isFailure := errors.AsType[*report.Failure](err)
	if _, skip := errors.AsType[*backend.UnsupportedError](err); err == nil || skip || isFailure && failure.Explained {
		return err
	}
	if !isFailure {
		failure = &report.Failure{Cause: err}
		err = failure
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	if t.plane != nil && t.place.Alive().Err() == nil {
		failure.Sections = append(failure.Sections,
			report.Section{Title: "Conditions", Lines: report.First(8, t.conditions(ctx))},
			report.Section{Title: "Pods that are not ready", Lines: report.First(6, t.obstacles(ctx))})
	}
	failure.Sections = append(failure.Sections, t.controllerSections()...)
	failure.Explained = true
	return redactError(t.redactor(ctx), err)
}

// Reported notes an error that the test has been given, for the artefacts and so that Finish does not repeat it.
func (t *Trial) Reported(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.failures); n == 0 || t.failures[n-1].Error() != err.Error() {
		t.failures = append(t.failures, err)
	}
}

func (t *Trial) conditions(ctx context.Context) []string {
	var targets []Target
	for _, s := range t.Subjects() {
		for _, obj := range s.Objects() {
			targets = append(targets, Target{Ref: object.RefOf(obj)})
		}
	}
	live, err := t.Read(ctx, targets...)
	if err != nil {
		return []string{"cannot be read: " + err.Error()}
	}
	var lines []string
	for _, obj := range live {
		conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
		for _, item := range conditions {
			c, _ := item.(map[string]any)
			line := fmt.Sprintf("%s: %v=%v", object.RefOf(obj), c["type"], c["status"])
			for _, field := range []string{"reason", "message"} {
				if text, _ := c[field].(string); text != "" {
					line += ": " + text
				}
			}
			if observed, ok := c["observedGeneration"].(int64); ok && observed < obj.GetGeneration() {
				line += fmt.Sprintf(" (of generation %d; it is now %d)", observed, obj.GetGeneration())
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (t *Trial) obstacles(ctx context.Context) []string {
	if reason := t.Env.provider.Lacks(backend.Pods); reason != "" {
		return []string{"none can run: " + reason}
	}
	snapshot, err := workloads.Read(ctx, t.plane.typed, t.Namespace)
	if err != nil {
		return []string{"cannot be read: " + err.Error()}
	}
	snapshot.Simulated = !t.Env.Has(backend.Containers)
	own := sync.OnceValue(func() (nodes []*corev1.Node) {
		for name := range maps.Keys(t.place.Nodes()) {
			if node := new(corev1.Node); t.plane.client.Get(ctx, client.ObjectKey{Name: name}, node) == nil {
				nodes = append(nodes, node)
			}
		}
		return nodes
	})
	lines := snapshot.Refusals()
	for _, pod := range snapshot.Pods {
		if obstacle := snapshot.Obstacle(pod); obstacle != "" {
			lines = append(lines, pod.Name+": "+workloads.OnOwnNodes(obstacle, pod, own()))
		} else if !workloads.Ready(pod) && pod.Status.Phase != corev1.PodSucceeded {
			lines = append(lines, fmt.Sprintf("%s: %s, with no reason given", pod.Name, pod.Status.Phase))
		}
	}
	return lines
}
