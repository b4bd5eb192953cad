package normalize

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// tokenVolume matches the random name of the volume in which a pod gets the token of its service account.
var tokenVolume = regexp.MustCompile(`^kube-api-access-[a-z0-9]{5}$`)

// stripAdmitted takes out what admission has added: a pod's token, and the node selector of a namespace that a trial has created.
func stripAdmitted(obj, live *unstructured.Unstructured) {
	switch obj.GetKind() {
	case "Namespace":
		trial := live.GetLabels()[trialname.Label]
		if live.GetName() != trial && live.GetAnnotations()[trialname.NodeSelector] == trialname.Label+"="+trial {
			remove(obj.Object, []string{"metadata", "annotations", trialname.NodeSelector})
		}
	case "Pod":
		spec, _ := obj.Object["spec"].(map[string]any)
		dropToken(spec, "volumes")
		status, _ := obj.Object["status"].(map[string]any)
		for _, list := range []any{spec["initContainers"], spec["containers"], status["initContainerStatuses"], status["containerStatuses"]} {
			containers, _ := list.([]any)
			for _, item := range containers {
				container, _ := item.(map[string]any)
				dropToken(container, "volumeMounts")
			}
		}
	}
}

func dropToken(parent map[string]any, field string) {
	all, _ := parent[field].([]any)
	kept := slices.DeleteFunc(slices.Clone(all), func(item any) bool {
		entry, _ := item.(map[string]any)
		name, _ := entry["name"].(string)
		return tokenVolume.MatchString(name)
	})
	switch len(kept) {
	case len(all):
	case 0:
		delete(parent, field)
	default:
		parent[field] = kept
	}
}
