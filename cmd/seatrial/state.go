package main

import (
	"slices"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/internal/podless"
	"github.com/seatrial/seatrial/internal/served"
)

// state is what became of an object, in a word or two, and what a reader should know beside that.
type state struct{ word, note string }

const (
	ready    = "ready"
	complete = "complete"
	noPods   = "no pods"
)

// readiness returns the matcher for an object that has more to reach than existence, and otherwise nil.
func readiness(object *unstructured.Unstructured) types.GomegaMatcher {
	switch kindName(object) {
	case "Cluster.anywhere.eks.amazonaws.com", "EtcdCluster.seatrial.test", "Workload.seatrial.test", "ComponentSet.seatrial.test",
		"StatefulSet.apps", "Deployment.apps", "ReplicaSet.apps", "DaemonSet.apps":
		return match.BeReady()
	case "Job.batch":
		if podless.ByDesign(object) == "" {
			return match.BeReady()
		}
	case "Pod":
		if policy, _, _ := unstructured.NestedString(object.Object, "spec", "restartPolicy"); policy == "Never" || policy == "OnFailure" {
			return orSucceeded{match.BeReady()}
		}
		return match.BeReady()
	case "ReplicationController":
		if replicas, set, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); set {
			return match.HaveReadyReplicas(int(replicas))
		}
		return match.HaveReadyReplicas(1)
	}
	return nil
}

// orSucceeded also matches a Pod that has run to its end. It fails in the words of its matcher, where
// Gomega's Or would print the whole Pod with the values of its variables.
type orSucceeded struct{ types.GomegaMatcher }

func (m orSucceeded) Match(actual any) (bool, error) {
	if pod, ok := actual.(*unstructured.Unstructured); ok && hasSucceeded(pod) {
		return true, nil
	}
	return m.GomegaMatcher.Match(actual)
}

func kindName(object *unstructured.Unstructured) string {
	return object.GroupVersionKind().GroupKind().String()
}

func hasSucceeded(pod *unstructured.Unstructured) bool {
	phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase")
	return phase == "Succeeded"
}

// stateOf calls an object ready only if it has something to be ready with.
func stateOf(live *unstructured.Unstructured) state {
	matcher := readiness(live)
	if matcher != nil {
		if matches, _ := matcher.Match(live); !matches { // one that cannot be judged yet is not ready either
			return state{"not ready", podless.ByMistake(live)}
		}
	}
	switch kind := live.GroupVersionKind(); {
	case podless.ByDesign(live) != "":
		return state{noPods, podless.ByDesign(live)}
	case kindName(live) == "Job.batch" || kindName(live) == "Pod" && hasSucceeded(live):
		return state{word: complete}
	case matcher != nil:
		return state{word: ready}
	case live.GetAnnotations()[madeByAnnotation] != "":
		return state{"made up", "its files are empty; in a real cluster " + live.GetAnnotations()[madeByAnnotation] + " would make it"}
	case isOfAnotherProject(kind):
		return state{"present", "seatrial runs no controller for it"}
	}
	return state{word: "present"}
}

func isOfAnotherProject(kind schema.GroupVersionKind) bool {
	return kind.Group != "anywhere.eks.amazonaws.com" && kind.Group != "seatrial.test" &&
		!slices.ContainsFunc(served.BuiltIn(), func(own schema.GroupVersionKind) bool { return own.Group == kind.Group })
}
