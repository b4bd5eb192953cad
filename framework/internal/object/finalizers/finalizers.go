// Package finalizers decides which finalizers teardown may take off an object in a real cluster,
// so that no disk or load balancer is left behind.
//
// It knows the finalizers of common controllers by name, and reads from an object's managed fields who added the others.
// The patch that it builds fails if the object or its finalizers have changed meanwhile.
package finalizers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// releasing are the beginnings of the finalizers that release a disk or a load balancer.
// Without them it would be left behind, and go on costing money.
var releasing = []string{
	"kubernetes.io/pv", // pv-controller, pv-protection and pvc-protection
	"external-provisioner.volume.kubernetes.io/",
	"external-attacher/",
	"provisioner.storage.kubernetes.io/",
	"snapshot.storage.kubernetes.io/",
	"groupsnapshot.storage.kubernetes.io/",
	"service.kubernetes.io/load-balancer-cleanup",
	"service.k8s.aws/",
	"ingress.k8s.aws/",
	"group.ingress.k8s.aws/",
	"elbv2.k8s.aws/",
	"gke.networking.io/",
	"networking.gke.io/",
}

// Releases reports whether a finalizer is known to release a disk or a load balancer. It stays, whoever put it there.
func Releases(name string) bool {
	return slices.ContainsFunc(releasing, func(start string) bool { return strings.HasPrefix(name, start) })
}

// Orders reports whether one of Kubernetes' own finalizers only orders the
// deletions within a namespace, and so has no use when the whole namespace goes.
func Orders(name string) bool {
	return name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents ||
		name == "kubernetes.io/pvc-protection" || name == "batch.kubernetes.io/job-tracking"
}

// Managers returns the field managers that put a finalizer on an object. There is none for one that admission added.
func Managers(obj metav1.Object, name string) []string {
	var managers []string
	for _, entry := range obj.GetManagedFields() {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		if _, ok, _ := unstructured.NestedFieldNoCopy(fields, "f:metadata", "f:finalizers", fmt.Sprintf("v:%q", name)); ok {
			managers = append(managers, entry.Manager)
		}
	}
	return managers
}

// Strip returns the finalizers that stay, and a JSON patch that takes the others off, or nil if there are no others.
// The API server refuses the patch as invalid if the object has been replaced or its finalizers have changed.
func Strip(obj metav1.Object, stays func(name string) bool) (kept []string, patch []byte) {
	all := obj.GetFinalizers()
	kept = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !stays(name) })
	if len(kept) == len(all) {
		return kept, nil
	}
	patch, _ = json.Marshal([]map[string]any{ // strings always encode
		{"op": "test", "path": "/metadata/uid", "value": obj.GetUID()},
		{"op": "test", "path": "/metadata/finalizers", "value": all},
		{"op": "replace", "path": "/metadata/finalizers", "value": kept},
	})
	return kept, patch
}
