package reconcilers

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/internal/podless"
)

var (
	workloadKinds = []string{"StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "Job.batch"}
	// Sharing the matcher means that an owner is Ready exactly when a test would call its workloads ready.
	rolledOut   = match.BeReady()
	established = match.HaveCondition("Established", "True")
)

// notRolledOut names the live workloads that have a pod that is missing, old or not ready, and the Jobs that are not complete.
func notRolledOut(objects []*unstructured.Unstructured) (names []string) {
	for _, object := range objects {
		if slices.Contains(workloadKinds, refOf(object).GroupKind.String()) {
			ready, _ := rolledOut.Match(object) // it can judge each of these kinds
			if why := podless.ByMistake(object); why != "" {
				names = append(names, refOf(object).String()+" ("+why+")")
			} else if !ready && (object.GetKind() != "Job" || podless.ByDesign(object) == "") {
				names = append(names, refOf(object).String())
			}
		}
	}
	return names
}

// withoutPods names the live workloads that ask for no pod, each after a semicolon.
func withoutPods(objects []*unstructured.Unstructured) (clauses string) {
	for _, object := range objects {
		if why := podless.ByDesign(object); why != "" {
			clauses += "; " + refOf(object).String() + " has no pods, as " + why
		}
	}
	return clauses
}

// serves reports whether the objects of a live CRD, which may be nil, can be applied.
func serves(crd *unstructured.Unstructured) bool {
	if crd == nil || crd.GetDeletionTimestamp() != nil {
		return false
	}
	ok, _ := established.Match(crd)
	return ok
}
