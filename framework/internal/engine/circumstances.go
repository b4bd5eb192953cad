package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

func (r *Reporter) conditions(ctx context.Context) []string {
	var targets []Target
	for _, s := range r.subjects.all() {
		for _, obj := range s.Objects() {
			targets = append(targets, Target{Ref: object.RefOf(obj)})
		}
	}
	live, err := r.objects.Read(ctx, targets...)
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

func (r *Reporter) obstacles(ctx context.Context) []string {
	if reason := r.Env.started.Lacks(backend.Pods); reason != "" {
		return []string{"none can run: " + reason}
	}
	snapshot, err := workloads.Read(ctx, r.api.typed, r.workloads())
	if err != nil {
		return []string{"cannot be read: " + err.Error()}
	}
	own := sync.OnceValue(func() (nodes []*corev1.Node) {
		for name := range maps.Keys(r.place.Nodes()) {
			if node := new(corev1.Node); r.api.client.Get(ctx, client.ObjectKey{Name: name}, node) == nil {
				nodes = append(nodes, node)
			}
		}
		return nodes
	})
	lines := snapshot.Refusals()
	for _, pod := range snapshot.Pods {
		name := strings.TrimPrefix(pod.Namespace+"/"+pod.Name, r.Namespace+"/")
		if obstacle := snapshot.Obstacle(pod); obstacle != "" {
			lines = append(lines, name+": "+workloads.OnOwnNodes(obstacle, pod, own()))
		} else if !workloads.Ready(pod) && pod.Status.Phase != corev1.PodSucceeded {
			lines = append(lines, fmt.Sprintf("%s: %s, %s", name, pod.Status.Phase, lastWord(snapshot.LastWarning(pod.UID))))
		}
	}
	return lines
}

func lastWord(warning string) string {
	if warning == "" {
		return "with no reason given"
	}
	return "after the warning " + warning
}

// hangsAfter keeps a reconcile that merely happens to be running out of the report.
const hangsAfter = 200 * time.Millisecond

func (r *Reporter) controllerSections() []report.Section {
	if r.runner == nil {
		return nil
	}
	sections := []report.Section{{Title: "Reconciles that have not returned", Lines: report.First(6, r.inspector().Running(hangsAfter))}}
	if last, ok := r.runner.LastError(); ok {
		title := "Last reconcile error"
		if !last.Current {
			title += " (a later reconcile succeeded)"
		}
		sections = append(sections, report.Section{Title: title, Lines: []string{last.Error()}})
	}
	if inferrer, ok := r.runner.(operator.Inferrer); ok && r.life.Err() == nil {
		if sections = append(sections, report.Section{Title: "How the operator has settled", Lines: inferrer.Remarks()}); inferrer.Infers() {
			sections = append(sections, report.Section{Title: "Last output of the operator", Lines: logs.Ending(r.runner.Log())})
		}
	}
	var writes []string
	for _, w := range r.record.Writes() {
		writes = append(writes, w.String())
	}
	return append(sections, report.Section{Title: "Last writes of the reconciler", Lines: report.Last(6, slices.Compact(writes))})
}
