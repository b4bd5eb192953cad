package manifest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Fields returns the object as untyped data, in which a whole number is an int64.
func (o Object) Fields() map[string]any {
	var fields map[string]any
	_ = utiljson.Unmarshal(o.json, &fields) // the JSON was made from such a map
	return fields
}

// ToCreate returns the object as it would be sent to be created, which is without its status and
// without what a cluster adds to an export. It fails if the object does not say what it is.
func (o Object) ToCreate() (*unstructured.Unstructured, error) {
	obj := &unstructured.Unstructured{Object: o.Fields()}
	version, err := schema.ParseGroupVersion(obj.GetAPIVersion())
	switch {
	case o.Kind == "":
		return nil, fmt.Errorf("%s: the object has no kind", o.Place)
	case err != nil || version.Version == "":
		return nil, fmt.Errorf("%s: the %s needs an apiVersion such as v1 or apps/v1", o.Place, o.Kind)
	}
	if err := o.Decode(new(metadata)); err != nil {
		return nil, err
	}
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		return nil, fmt.Errorf("%s: the %s has no metadata.name", o.Place, o.Kind)
	}
	Unbind(obj)
	delete(obj.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	return obj, nil
}

// metadata has the fields whose getters in package unstructured would hide a value of the wrong type.
type metadata struct {
	Metadata struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
}
