package golden

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/component-helpers/storage/volume"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

// assignable lists by kind the fields of a spec that Kubernetes fills in unless somebody has chosen a value. So it does a port's nodePort.
var assignable = map[string][]string{
	"PersistentVolumeClaim": {"volumeName"},
	"Pod":                   {"nodeName"},
	"Service":               {"clusterIP", "clusterIPs", "healthCheckNodePort"},
}

func hasAssignable(obj *unstructured.Unstructured) bool { return assignable[obj.GetKind()] != nil }

func specField(obj *unstructured.Unstructured, name string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", name)
	return value
}

// keepChosen puts back into a normalised object the values that somebody chose, as far as the file tells of them.
func keepChosen(given, normalised *unstructured.Unstructured, stored file, varies normalize.Varies) {
	tells := func(has func(*unstructured.Unstructured) bool) bool {
		return !stored.partial || slices.ContainsFunc(stored.objects, has)
	}
	for _, name := range assignable[given.GetKind()] {
		has := func(obj *unstructured.Unstructured) bool {
			value := specField(obj, name)
			if list, _ := value.([]any); len(list) > 0 {
				value = list[0]
			}
			return obj.GetKind() == given.GetKind() && value != nil && value != "" && value != corev1.ClusterIPNone
		}
		if has(given) && chosen(given, "f:"+name) && tells(has) {
			normalised.Object["spec"].(map[string]any)[name] = normalize.Value(specField(given, name), varies)
		}
	}
	kept := servicePorts(normalised)
	for i, port := range servicePorts(given) {
		key := fmt.Sprintf(`k:{"port":%v,"protocol":"%v"}`, port["port"], port["protocol"])
		if port["nodePort"] != nil && chosen(given, "f:ports", key, "f:nodePort") && tells(hasNodePort) {
			kept[i]["nodePort"] = port["nodePort"]
		}
	}
}

// chosen reports whether a field of the spec, as managed fields name it, has its value from the object's author.
// No manager owns what the API server allocates or the scheduler binds. The volume controller says when it has bound a claim.
func chosen(obj *unstructured.Unstructured, path ...string) bool {
	if obj.GetKind() == "PersistentVolumeClaim" {
		return obj.GetAnnotations()[volume.AnnBoundByController] == ""
	}
	return obj.GetUID() == "" || slices.ContainsFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			return false
		}
		_, found, _ := unstructured.NestedFieldNoCopy(fields, append([]string{"f:spec"}, path...)...)
		return found
	})
}

func servicePorts(obj *unstructured.Unstructured) (ports []map[string]any) {
	list, _ := specField(obj, "ports").([]any)
	for _, item := range list {
		if port, ok := item.(map[string]any); ok && obj.GetKind() == "Service" {
			ports = append(ports, port)
		}
	}
	return ports
}

func hasNodePort(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(servicePorts(obj), func(port map[string]any) bool { return port["nodePort"] != nil })
}
