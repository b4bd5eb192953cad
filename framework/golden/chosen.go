package golden

import (
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func servicePorts(obj *unstructured.Unstructured) (ports []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "ports")
	list, _ := field.([]any)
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

// keepNodePorts puts back into a normalised Service the node ports that somebody chose. No manager owns one that was allocated.
func keepNodePorts(given, normalised *unstructured.Unstructured) {
	kept := servicePorts(normalised)
	for i, port := range servicePorts(given) {
		owns := func(entry metav1.ManagedFieldsEntry) bool {
			var fields map[string]any
			if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
				return false
			}
			key := fmt.Sprintf(`k:{"port":%v,"protocol":"%v"}`, port["port"], port["protocol"])
			_, found, _ := unstructured.NestedFieldNoCopy(fields, "f:spec", "f:ports", key, "f:nodePort")
			return found
		}
		if port["nodePort"] != nil && (given.GetUID() == "" || slices.ContainsFunc(given.GetManagedFields(), owns)) {
			kept[i]["nodePort"] = port["nodePort"]
		}
	}
}
