package compare

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

// comparedFields returns what two runs must agree on in an object.
func comparedFields(f Found, scrub func(string) string) map[string]any {
	fields := rewrite(Decoded(f.Object).Object, scrub).(map[string]any)
	if f.Object.GetKind() == "Secret" { // normalize would decode them again
		defer func(data any) { setOrDelete(fields, "data", data) }(fields["data"])
	}
	fields = normalize.Object(&unstructured.Unstructured{Object: fields}, normalize.Nothing).Object
	if kinds.BuiltInScheme().Recognizes(f.Object.GroupVersionKind()) {
		delete(fields, "status") // which Kubernetes writes, with its own history in it
	}
	// The order of conditions and of finalizers means nothing, and follows from timing.
	for _, path := range [][]string{{"status", "conditions"}, {"metadata", "finalizers"}} {
		list, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		items, _ := list.([]any)
		slices.SortFunc(items, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	metadata, _ := fields["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		values, _ := metadata[field].(map[string]any)
		maps.DeleteFunc(values, func(key string, _ any) bool { return Bookkeeping(key) })
	}
	if f.Object.GroupVersionKind() == kinds.Pod {
		delete(metadata, "generateName")
		if f.Origin == Kubernetes {
			delete(metadata, "ownerReferences")
			unstructured.RemoveNestedField(fields, "spec", "affinity") // a DaemonSet names the node in it
		}
	}
	return fields
}

func setOrDelete(fields map[string]any, key string, value any) {
	if delete(fields, key); value != nil {
		fields[key] = value
	}
}

// Bookkeeping reports whether a label or an annotation only records how an object came to be: Kubernetes' own, or a copy of what was last sent.
func Bookkeeping(key string) bool {
	return strings.Contains(key, "last-applied") || strings.HasPrefix(key, "pv.kubernetes.io/") || strings.HasPrefix(key, "volume.") && strings.Contains(key, "kubernetes.io/") ||
		slices.Contains([]string{"pod-template-hash", "pod-template-generation", "controller-revision-hash"}, key)
}

// Decoded returns an object with the data of a Secret as text. Do not change it.
func Decoded(obj *unstructured.Unstructured) *unstructured.Unstructured {
	field := map[string]string{"Secret": "data", "ConfigMap": "binaryData"}[obj.GetKind()]
	encoded, ok := obj.Object[field].(map[string]any)
	if !ok {
		return obj
	}
	fields, data := maps.Clone(obj.Object), maps.Clone(encoded)
	for key, item := range encoded {
		if plain, err := base64.StdEncoding.DecodeString(fmt.Sprint(item)); err == nil {
			data[key] = string(unzipped(plain))
		}
	}
	fields[field] = data
	return &unstructured.Unstructured{Object: fields}
}

// mostUnzipped bounds what is read of a compressed file.
const mostUnzipped = 16 << 20

// unzipped returns the content of a gzip file, as which a large config is often kept, and any other bytes as they are.
func unzipped(data []byte) []byte {
	if file, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if plain, err := io.ReadAll(io.LimitReader(file, mostUnzipped)); err == nil && len(plain) < mostUnzipped {
			return plain
		}
	}
	return data
}

// rewrite copies decoded JSON with each key, text and number changed.
func rewrite(value any, change func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			if key != "managedFields" {
				out[change(key)] = rewrite(item, change)
			}
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = rewrite(item, change)
		}
		return out
	}
	return rewriteLeaf(value, change)
}

// rewriteLeaf leaves a number a number unless it is changed.
func rewriteLeaf(value any, change func(string) string) any {
	if text, ok := textOf(value); ok {
		if changed := change(text); changed != text {
			return changed
		}
	}
	return value
}

func textOf(value any) (string, bool) {
	if number, ok := value.(int64); ok {
		return strconv.FormatInt(number, 10), true
	}
	text, ok := value.(string)
	return text, ok
}
