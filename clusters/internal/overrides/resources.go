package overrides

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// standardResources are those that a container can name without a domain, apart from huge pages.
var standardResources = []string{"cpu", "memory", "ephemeral-storage"}

// resources judges the limits and requests that an override gives to a container.
func (f *faults) resources(path string, given corev1.ResourceRequirements, base, result corev1.Container) {
	exceeds := func(r corev1.ResourceRequirements, name corev1.ResourceName) bool {
		limit, limited := r.Limits[name]
		return limited && limit.Cmp(r.Requests[name]) < 0
	}
	for _, side := range []struct {
		field       string
		base, given corev1.ResourceList
	}{{"limits", base.Resources.Limits, given.Limits}, {"requests", base.Resources.Requests, given.Requests}} {
		names := keysOf(side.given)
		for _, name := range names {
			at, resource := path+"."+side.field+"["+name+"]", corev1.ResourceName(name)
			_, limited := given.Limits[resource]
			switch {
			case !strings.Contains(name, "/") && !strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && !slices.Contains(standardResources, name):
				f.add(Refused, at, hint(name, standardResources, "Use cpu, memory, ephemeral-storage or a name with a domain."),
					"gives container %q the resource %q, which Kubernetes does not have", result.Name, name)
			case exceeds(result.Resources, resource) && (side.field == "limits" || !limited):
				f.add(Refused, at, "Give a request and a limit that fit together.", "leaves container %q with a request of %s for %s, above its limit of %s",
					result.Name, new(result.Resources.Requests[resource]), name, new(result.Resources.Limits[resource]))
			default:
				f.nearMiss(at, "resource", name, keysOf(side.base), names)
			}
		}
	}
}
