package manifest

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Unbind removes from an exported object what ties it to the cluster that it came from: its owners,
// a Service's addresses, a pod's Node, a claim's volume, and the selector that a Job was given. It leaves any other object alone.
func Unbind(obj *unstructured.Unstructured) {
	if obj.GetUID() == "" {
		return
	}
	obj.SetOwnerReferences(nil)
	remove := func(path ...string) { unstructured.RemoveNestedField(obj.Object, path...) }
	switch obj.GroupVersionKind().GroupKind().String() {
	case "Service":
		if address, _, _ := unstructured.NestedString(obj.Object, "spec", "clusterIP"); address != "None" {
			remove("spec", "clusterIP")
			remove("spec", "clusterIPs")
		}
	case "Pod":
		remove("spec", "nodeName")
		remove("spec", "ephemeralContainers")
	case "PersistentVolumeClaim":
		for key := range obj.GetAnnotations() {
			if key == "pv.kubernetes.io/bound-by-controller" {
				remove("spec", "volumeName")
			}
			if strings.HasPrefix(key, "pv.kubernetes.io/") || strings.HasPrefix(key, "volume.kubernetes.io/") || key == "volume.beta.kubernetes.io/storage-provisioner" {
				remove("metadata", "annotations", key)
			}
		}
	case "PersistentVolume":
		remove("spec", "claimRef", "uid")
		remove("spec", "claimRef", "resourceVersion")
	case "Job.batch":
		if manual, _, _ := unstructured.NestedBool(obj.Object, "spec", "manualSelector"); !manual {
			remove("spec", "selector")
			for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
				remove("metadata", "labels", label)
				remove("spec", "template", "metadata", "labels", label)
			}
		}
	}
}
