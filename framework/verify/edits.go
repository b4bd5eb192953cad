package verify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// edit changes one field of an object.
type edit struct {
	path  string // as a mismatch shows it
	patch []byte // a JSON patch
}

// edits proposes a change to each field of live that its creator sent, so none to a default of the server's.
func edits(live *unstructured.Unstructured, sent map[string]any, autoscaled bool) []edit {
	sent = maps.Clone(sent)
	for _, field := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(sent, field)
	}
	if text, ok := sent["stringData"]; ok && live.GetKind() == "Secret" && sent["data"] == nil {
		sent["data"] = text
	}
	var all []edit
	walk("", "", sent, live.Object, func(path, pointer string, value any) {
		if kinds.HasPods(live.GroupVersionKind()) && !strings.HasSuffix(path, "].image") && (path != "spec.replicas" || autoscaled) {
			return
		}
		switch v := value.(type) {
		case int64:
			value = v + 1
		case bool:
			value = !v
		case string:
			value = v + "-edited"
			if diff.Under(path, "binaryData") || live.GetKind() == "Secret" && diff.Under(path, "data") {
				value = base64.StdEncoding.EncodeToString([]byte("set-by-someone-else"))
			}
		default:
			return
		}
		patch, _ := json.Marshal([]map[string]any{{"op": "replace", "path": pointer, "value": value}}) // plain values always encode
		all = append(all, edit{path: path, patch: patch})
	})
	return all
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// walk visits the live values at the places where sent has a plain one.
func walk(path, pointer string, sent, live any, visit func(path, pointer string, value any)) {
	switch sent := sent.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(sent)) {
			walk(diff.Child(path, key), pointer+"/"+pointerEscapes.Replace(key), sent[key], fields[key], visit)
		}
	case []any:
		items, _ := live.([]any)
		for i := range min(len(sent), len(items)) {
			name := strconv.Itoa(i)
			if entry, ok := items[i].(map[string]any); ok && entry["name"] != nil {
				name = fmt.Sprint(entry["name"])
			}
			walk(path+"["+name+"]", pointer+"/"+strconv.Itoa(i), sent[i], items[i], visit)
		}
	case float64, bool, string:
		if sent != 0.0 && sent != "" { // Go sends some zeros that only ask for the default
			visit(path, pointer, live)
		}
	}
}
