package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Stall is a rollout whose new pods cannot start, while pods of an older template are still ready.
type Stall struct {
	workload
	cause      string
	old, stuck []types.UID
}

func (s Stall) String() string {
	return fmt.Sprintf("the rollout of %s %q is stuck: %s", s.kind, s.GetName(), s.cause)
}

// Stalls returns those of a snapshot at rest. A rollout that waits only for pods which the test holds is none.
func (s *Snapshot) Stalls() (stalls []Stall) {
	for _, w := range s.all() {
		if w.outdated <= 0 && w.staged == "" {
			continue
		}
		stall := Stall{workload: w}
		for _, pod := range s.podsOf(w.GetUID()) {
			blocks := w.staged == "" || pod.Labels[appsv1.StatefulSetRevisionLabel] == w.staged
			if obstacle := s.Obstacle(pod); blocks && obstacle != "" && !strings.HasPrefix(obstacle, "Held") {
				stall.cause = cmp.Or(stall.cause, fmt.Sprintf("Pod %q cannot start", pod.Name))
				stall.stuck = append(stall.stuck, pod.UID)
			} else if Ready(pod) {
				stall.old = append(stall.old, pod.UID)
			}
		}
		if s.refused(w) && stall.cause == "" && !s.stuck(s.podsOf(w.GetUID())) {
			stall.cause = "the API server refuses its new pods"
		}
		if w.outdated > 0 && s.dawdles(w) {
			stall.cause = "it waits out its minReadySeconds"
		}
		if stall.cause != "" && len(stall.old) > 0 {
			stalls = append(stalls, stall)
		}
	}
	return stalls
}

// counts are the fields of a workload's status to which its old pods add.
var counts = []string{"readyReplicas", "availableReplicas", "numberReady", "numberAvailable"}

// withStatus returns the objects with a changed copy of the stalled workload, and reports whether it is among them.
func (s Stall) withStatus(objects []*unstructured.Unstructured, change func(status map[string]any)) ([]*unstructured.Unstructured, bool) {
	i := slices.IndexFunc(objects, func(obj *unstructured.Unstructured) bool { return obj.GetUID() == s.GetUID() })
	if i < 0 {
		return nil, false
	}
	objects = slices.Clone(objects)
	objects[i] = objects[i].DeepCopy()
	status, _ := objects[i].Object["status"].(map[string]any)
	change(status)
	return objects, true
}

// WithoutOldPods returns the objects with the stalled workload's status as it would be if the old pods did not count,
// and reports whether it is among them. With keepShort, a count that falls short stays as it is.
func (s Stall) WithoutOldPods(objects []*unstructured.Unstructured, keepShort bool) ([]*unstructured.Unstructured, bool) {
	return s.withStatus(objects, func(status map[string]any) {
		for _, field := range counts {
			if count, ok := status[field].(int64); ok && (!keepShort || count >= int64(s.desired)) {
				status[field] = max(count-int64(max(s.outdated, 0)), 0)
			}
		}
		conditions, _ := status["conditions"].([]any)
		for _, item := range conditions {
			if c, _ := item.(map[string]any); c["type"] == string(appsv1.DeploymentAvailable) {
				c["status"] = string(metav1.ConditionFalse)
			}
		}
	})
}

// Completed returns the objects with the stalled workload's counts as they would be if no pod were missing.
func (s Stall) Completed(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	objects, _ = s.withStatus(objects, func(status map[string]any) {
		for _, field := range counts {
			if count, ok := status[field].(int64); ok {
				status[field] = max(count, int64(s.desired))
			}
		}
	})
	return objects
}

// Healed returns the pods as they would be if the stuck ones were like the old but for their names and nodes,
// and reports whether old ones are among them.
func (s Stall) Healed(pods []*unstructured.Unstructured) ([]*unstructured.Unstructured, bool) {
	model := slices.IndexFunc(pods, func(pod *unstructured.Unstructured) bool { return slices.Contains(s.old, pod.GetUID()) })
	if model < 0 {
		return nil, false
	}
	pods = slices.Clone(pods)
	for i, pod := range pods {
		if slices.Contains(s.stuck, pod.GetUID()) {
			pods[i] = pod.DeepCopy()
			like := pods[model].DeepCopy()
			if node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName"); node != "" {
				_ = unstructured.SetNestedField(like.Object, node, "spec", "nodeName") // a pod's spec is a map
			}
			pods[i].Object["spec"], pods[i].Object["status"] = like.Object["spec"], like.Object["status"]
		}
	}
	return pods, true
}
