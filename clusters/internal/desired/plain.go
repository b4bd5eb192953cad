package desired

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/internal/manifest"
)

// IsPlain reports whether an object stands for itself, as all do but those of EKS Anywhere's and seatrial's kinds.
func IsPlain(object Object) bool {
	group := kindOf(object).Group
	return group != anywhere.GroupVersion.Group && group != v1alpha1.GroupVersion.Group
}

// plain returns the documents that are applied, each after what the API server needs to admit it.
// It leaves out what is no object, those of [OfOtherControllers], and the Secrets that hold BMC logins.
func plain(documents []*unstructured.Unstructured) (objects []Object) {
	logins := sets.New[string]()
	for _, d := range documents {
		if d.GroupVersionKind().Group == "bmc.tinkerbell.org" {
			name, _, _ := unstructured.NestedString(d.Object, "spec", "connection", "authSecretRef", "name")
			logins.Insert(name)
		}
	}
	for _, d := range documents {
		switch name := d.GetName(); {
		case d.GetAPIVersion() == "" || d.GetKind() == "" || name+d.GetGenerateName() == "" || OfOtherControllers(d):
		case d.GetKind() == "Secret" && (logins.Has(name) || strings.HasPrefix(name, "bmc-") && strings.HasSuffix(name, "-auth")):
		default:
			manifest.Unbind(d)
			objects = append(objects, d)
		}
	}
	slices.SortStableFunc(objects, func(a, b Object) int { return cmp.Compare(turns[kindOf(a).Kind], turns[kindOf(b).Kind]) })
	return objects
}

// OfOtherControllers reports whether a document is of a kind that only EKS Anywhere or Tinkerbell acts on, or is a stray one of seatrial's.
func OfOtherControllers(document *unstructured.Unstructured) bool {
	group := "." + kindOf(document).Group
	return strings.HasSuffix(group, ".eks.amazonaws.com") || strings.HasSuffix(group, ".tinkerbell.org") || group == "."+v1alpha1.GroupVersion.Group
}

// turns says which kinds are applied before the rest, and which after. A webhook is last, as it cannot answer before its pods run.
var turns = map[string]int{
	"Namespace": -3, "CustomResourceDefinition": -2,
	"ServiceAccount": -1, "PriorityClass": -1, "RuntimeClass": -1, "StorageClass": -1, "LimitRange": -1,
	"APIService": 1, "MutatingWebhookConfiguration": 1, "ValidatingWebhookConfiguration": 1,
}

// NameAll numbers the objects that have only a generateName. Without a name, one could not be found again.
func NameAll(objects []Object) {
	counts := map[string]int{}
	for _, object := range objects {
		if start := object.GetGenerateName(); object.GetName() == "" && start != "" {
			counts[start]++
			object.SetName(start + strconv.Itoa(counts[start]))
		}
	}
}

// ShareCRDs adds to the objects those CRDs of their component sets that a plain object needs, since the sets are applied last.
func ShareCRDs(objects []Object) []Object {
	needed := sets.New[schema.GroupKind]()
	for _, object := range objects {
		needed.Insert(kindOf(object))
	}
	for _, object := range objects {
		if crd, untyped := object.(*unstructured.Unstructured); untyped {
			if kind, ok := DefinedKind(crd); ok {
				needed.Delete(kind)
			}
		}
	}
	var shared []Object
	for _, object := range objects {
		if set, ok := object.(*v1alpha1.ComponentSet); ok {
			for i := range set.Spec.Manifests {
				if kind, ok := DefinedKind(&set.Spec.Manifests[i]); ok && needed.Has(kind) {
					shared, needed = append(shared, Of(&set.Spec.Manifests[i])), needed.Delete(kind)
				}
			}
		}
	}
	return append(shared, objects...)
}

// Distinct drops each CRD that an earlier one has defined in the same way. It returns an error
// if any other two objects would be one on an API server.
func Distinct(objects []*unstructured.Unstructured) (distinct []*unstructured.Unstructured, err error) {
	seen := map[[3]string]*unstructured.Unstructured{}
	for _, object := range objects {
		id := [3]string{kindOf(object).String(), object.GetNamespace(), object.GetName()}
		_, isCRD := DefinedKind(object)
		if isCRD {
			id[1] = ""
		}
		switch first := seen[id]; {
		case first == nil || object.GetName() == "":
			seen[id], distinct = object, append(distinct, object)
		case !isCRD:
			return nil, fmt.Errorf("there are two of %s %s in one namespace; rename one", object.GetKind(), object.GetName())
		case !equality.Semantic.DeepEqual(first.Object["spec"], object.Object["spec"]):
			return nil, fmt.Errorf("there are two of %s %s, with different specs; make them the same, or remove one", object.GetKind(), object.GetName())
		}
	}
	return distinct, nil
}

// DefinedKind returns the kind that an object defines, if it is a CRD.
func DefinedKind(object *unstructured.Unstructured) (kind schema.GroupKind, ok bool) {
	kind.Group, _, _ = unstructured.NestedString(object.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(object.Object, "spec", "names", "kind")
	return kind, object.GetKind() == "CustomResourceDefinition"
}
