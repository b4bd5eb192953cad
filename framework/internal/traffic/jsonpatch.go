package traffic

import (
	"encoding/json"
	"maps"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ExtendJSONPatch returns a request whose JSON patch goes on to make the changes that amend makes to the labels
// and annotations of its result. A body that is no patch for the live object is left for the API server to refuse.
func ExtendJSONPatch(req *http.Request, live *unstructured.Unstructured, amend func(patched *unstructured.Unstructured)) (*http.Request, error) {
	if req.Body == nil {
		return req, nil
	}
	body, err := readAll(req.Body)
	if err != nil {
		return nil, err
	}
	steps, patched := patchedBy(body, live)
	if patched == nil {
		return withBody(req, body), nil
	}
	amended := patched.DeepCopy()
	amend(amended)
	for field, of := range map[string]func(*unstructured.Unstructured) map[string]string{
		"labels": (*unstructured.Unstructured).GetLabels, "annotations": (*unstructured.Unstructured).GetAnnotations,
	} {
		if !maps.Equal(of(patched), of(amended)) {
			steps = append(steps, map[string]any{"op": "add", "path": "/metadata/" + field, "value": of(amended)})
		}
	}
	body, err = json.Marshal(steps)
	return withBody(req, body), err
}

// patchedBy returns nil if the patch does not apply.
func patchedBy(body []byte, live *unstructured.Unstructured) (steps []any, patched *unstructured.Unstructured) {
	patch, err := jsonpatch.DecodePatch(body)
	if err != nil {
		return nil, nil
	}
	for _, step := range patch {
		steps = append(steps, step)
	}
	text, _ := json.Marshal(live.Object) // it came as JSON
	text, _ = patch.Apply(text)          // nothing is no object
	return steps, Decode(nil, text)
}
