package desired

import (
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/ha"
)

// clusterScoped are the built-in kinds that have no namespace, by their group.
var clusterScoped = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
}

// OfComponentSet returns the set's manifests, transformed and moved into its namespace.
func OfComponentSet(set *v1alpha1.ComponentSet) ([]*unstructured.Unstructured, error) {
	manifests, err := ha.Transform(set.Spec.Manifests, set.Spec.HighAvailability)
	if err != nil {
		return nil, fmt.Errorf("ComponentSet %s: %w", set.Name, err)
	}
	objects := make([]*unstructured.Unstructured, len(manifests))
	for i := range manifests {
		object := Of(&manifests[i])
		if object.GetName() == "" && object.GetGenerateName() != "" {
			// An object without a name could not be found again, and would be made at every reconcile.
			object.SetName(object.GetGenerateName() + set.Name)
		}
		if object.GroupVersionKind().Version == "" || object.GetKind() == "" || object.GetName() == "" {
			return nil, fmt.Errorf("ComponentSet %s: manifest %d lacks an apiVersion, a kind or a name", set.Name, i+1)
		}
		if problems := content.IsPathSegmentName(object.GetName()); len(problems) > 0 {
			return nil, fmt.Errorf("ComponentSet %s: manifest %d: the name %q %s", set.Name, i+1, object.GetName(), problems[0])
		}
		foldStringData(object)
		objects[i] = object
	}
	objects = Move(objects, set.Namespace)
	if err := Distinct(objects); err != nil {
		return nil, fmt.Errorf("ComponentSet %s: %w", set.Name, err)
	}
	return objects, nil
}

// foldStringData moves a Secret's stringData into its data. The API server does so too, but would
// not remove a key from the data when it leaves the stringData.
func foldStringData(object *unstructured.Unstructured) {
	texts, ok, _ := unstructured.NestedStringMap(object.Object, "stringData")
	if !ok || object.GetKind() != "Secret" {
		return
	}
	if object.Object["data"] == nil {
		delete(object.Object, "data")
	}
	for key, text := range texts {
		if unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return // data is no map, as the API server will say
		}
	}
	delete(object.Object, "stringData")
}

// Move puts the namespaced objects into one namespace, in place, and drops the Namespaces. Bindings
// follow the ServiceAccounts that move. A kind that is neither built in nor defined among the
// objects counts as namespaced.
func Move(objects []*unstructured.Unstructured, namespace string) []*unstructured.Unstructured {
	unscoped, accounts := sets.New[schema.GroupKind](), sets.New[[2]string]()
	for _, object := range objects {
		scope, _, _ := unstructured.NestedString(object.Object, "spec", "scope")
		if kind, ok := DefinedKind(object); ok && scope == "Cluster" {
			unscoped.Insert(kind)
		}
		if object.GetKind() == "ServiceAccount" {
			accounts.Insert([2]string{object.GetNamespace(), object.GetName()})
		}
	}
	for _, object := range objects {
		kind := object.GroupVersionKind().GroupKind()
		object.SetNamespace(namespace)
		if unscoped.Has(kind) || slices.Contains(clusterScoped[kind.Group], kind.Kind) {
			object.SetNamespace("")
		}
		subjects, _ := object.Object["subjects"].([]any)
		for _, entry := range subjects {
			subject, _ := entry.(map[string]any)
			from, _ := subject["namespace"].(string)
			name, _ := subject["name"].(string)
			if subject["kind"] == "ServiceAccount" && accounts.HasAny([2]string{from, name}, [2]string{"", name}) {
				subject["namespace"] = namespace
			}
		}
	}
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetAPIVersion() == "v1" && o.GetKind() == "Namespace"
	})
}

// Distinct returns an error if two objects would be one on an API server.
func Distinct(objects []*unstructured.Unstructured) error {
	seen := sets.New[[4]string]()
	for _, object := range objects {
		id := [4]string{object.GroupVersionKind().Group, object.GetKind(), object.GetNamespace(), object.GetName()}
		if seen.Has(id) {
			return fmt.Errorf("there are two of %s %s in one namespace; rename one", object.GetKind(), object.GetName())
		}
		seen.Insert(id)
	}
	return nil
}

// DefinedKind returns the kind that an object defines, if it is a CRD.
func DefinedKind(object *unstructured.Unstructured) (kind schema.GroupKind, ok bool) {
	kind.Group, _, _ = unstructured.NestedString(object.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(object.Object, "spec", "names", "kind")
	return kind, object.GetKind() == "CustomResourceDefinition"
}
