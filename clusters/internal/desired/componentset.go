package desired

import (
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/ha"
	"github.com/seatrial/seatrial/internal/manifest"
)

// LeftOutAnnotation says which manifests a trial has taken out of a component set, so that its condition can name them.
const LeftOutAnnotation = "seatrial.test/left-out"

// OfComponentSet returns the set's manifests, transformed and moved into its namespace.
func OfComponentSet(set *v1alpha1.ComponentSet) ([]*unstructured.Unstructured, error) {
	manifests, err := ha.Transform(set.Spec.Manifests, set.Spec.HighAvailability)
	if err != nil {
		return nil, fmt.Errorf("ComponentSet %s: %w", set.Name, err)
	}
	objects := make([]*unstructured.Unstructured, len(manifests))
	for i := range manifests {
		manifest.Unbind(&manifests[i])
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
	if objects, err = Distinct(Move(objects, set.Namespace)); err != nil {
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
