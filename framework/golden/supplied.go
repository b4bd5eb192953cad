package golden

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// supplied is a field that Kubernetes gives to every object of a kind by itself.
type supplied struct {
	kind  string
	path  []string // to the maps that have the field; a list on the way stands for each of its entries
	field string
	value string // the one that is supplied, if an author can choose others
}

var suppliedFields = []supplied{
	{"Pod", []string{"spec"}, "serviceAccountName", "default"},
	{"Pod", []string{"spec"}, "serviceAccount", "default"},
	{"Pod", []string{"status", "initContainerStatuses"}, "resources", ""},
	{"Pod", []string{"status", "initContainerStatuses"}, "allocatedResources", ""},
	{"Pod", []string{"status", "containerStatuses"}, "resources", ""},
	{"Pod", []string{"status", "containerStatuses"}, "allocatedResources", ""},
	{"Node", []string{"metadata", "labels"}, kubeletapis.LabelOS, ""},
	{"Node", []string{"metadata", "labels"}, kubeletapis.LabelArch, ""},
}

// holders returns the maps of the objects that have the field.
func (s supplied) holders(all objects) (found []map[string]any) {
	for _, obj := range all {
		at, _, _ := unstructured.NestedFieldNoCopy(obj.Object, s.path...)
		items, isList := at.([]any)
		if !isList {
			items = []any{at}
		}
		for _, item := range items {
			if holder, _ := item.(map[string]any); obj.GetKind() == s.kind && holder[s.field] != nil && (s.value == "" || holder[s.field] == s.value) {
				found = append(found, holder)
			}
		}
	}
	return found
}

// dropSupplied takes those fields out of a snapshot, and from a list the namespace's kube-root-ca.crt, unless the stored file has them.
func dropSupplied(snapshot objects, stored file) objects {
	for _, s := range suppliedFields {
		if len(s.holders(stored.objects)) == 0 {
			for _, holder := range s.holders(snapshot) {
				delete(holder, s.field)
			}
		}
	}
	if len(snapshot) > 1 && !slices.ContainsFunc(stored.objects, kinds.IsRootCA) {
		return slices.DeleteFunc(snapshot, kinds.IsRootCA)
	}
	return snapshot
}
