// Package podless says why a live workload has no pod, so that nothing calls it ready for want of one that is not.
package podless

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// ByDesign returns a clause that says why an object asks for no pod at present, or "".
func ByDesign(object *unstructured.Unstructured) string {
	isZero := func(field string) bool {
		count, set, _ := unstructured.NestedInt64(object.Object, "spec", field)
		return set && count == 0
	}
	switch object.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController":
		if isZero("replicas") {
			return "it has 0 replicas"
		}
	case "Job.batch":
		if suspended, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend"); suspended {
			return "it is suspended"
		}
		if isZero("completions") || isZero("parallelism") {
			return "its completions or its parallelism is 0"
		}
	case "CronJob.batch":
		return "its schedule is not waited for, so its pod is not tried"
	}
	return ""
}

// ByMistake returns a clause that says so if a DaemonSet's controller has found no node for it, or "".
func ByMistake(object *unstructured.Unstructured) string {
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	nodes, _, _ := unstructured.NestedInt64(object.Object, "status", "desiredNumberScheduled")
	if object.GroupVersionKind().GroupKind().String() != "DaemonSet.apps" || observed < object.GetGeneration() || nodes > 0 {
		return ""
	}
	if selector, _, _ := unstructured.NestedStringMap(object.Object, "spec", "template", "spec", "nodeSelector"); len(selector) > 0 {
		return "it selects no node: none has " + labels.Set(selector).String() + " and suits its affinity and tolerations"
	}
	return "it selects no node: none suits its affinity and tolerations"
}
