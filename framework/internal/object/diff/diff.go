// Package diff lists the fields in which two untyped objects differ. The same two objects always
// give the same list in the same order, and no [Mismatch] shows a secret.
//
// It walks both objects together. The entries of a list are paired by name where they all have one, and otherwise by position.
// Each side is a [Value], which holds the real data to compare and a redacted copy to print.
package diff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Objects compares two versions of an object, leaving out what the API server changes with every write.
func Objects(want, got *unstructured.Unstructured) []Mismatch {
	return withoutBookkeeping(Values("", want.Object, got.Object))
}

// Versions is Objects for two that the caller has redacted.
func Versions(want, got Value) []Mismatch { return withoutBookkeeping(values("", want, got)) }

func withoutBookkeeping(found []Mismatch) []Mismatch {
	return slices.DeleteFunc(found, func(m Mismatch) bool { return Bookkeeping(m.Path) })
}

// Bookkeeping reports whether the API server changes a field with every write.
func Bookkeeping(path string) bool {
	return path == "metadata.resourceVersion" || path == "metadata.generation" || Under(path, "metadata.managedFields")
}

// Under reports whether path is parent or lies below it.
func Under(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Values compares decoded JSON. The mismatches are sorted by key, their paths start with path, and they show no secret.
// Entries of a list are paired by name where they have one, and their order counts.
func Values(path string, want, got any) []Mismatch {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	return values(path, Redacted(path, want), Redacted(path, got))
}

func values(path string, want, got Value) (found []Mismatch) {
	for _, pair := range pairs(path, want, got) {
		found = append(found, pair.Mismatch())
	}
	return found
}

// Same reports whether two values have the same JSON.
func Same(a, b any) bool { return reflect.DeepEqual(a, b) || encode(a) == encode(b) }

// names returns the distinct names of a list's entries. Conditions go by their type.
func names(list []any) []string {
	var found []string
	for _, item := range list {
		entry, _ := item.(map[string]any)
		name, _ := entry["name"].(string)
		if _, isCondition := entry["status"].(string); isCondition {
			name, _ = entry["type"].(string)
		}
		if name != "" && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

var (
	fieldName = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*$`)
	freeMap   = regexp.MustCompile(`(^|\.)(labels|annotations|matchLabels|nodeSelector|data|stringData|binaryData)$`)
)

// Child is the path of a key below path: after a dot for a field, in brackets for the key of a map.
func Child(path, key string) string {
	switch {
	case !fieldName.MatchString(key) || freeMap.MatchString(path):
		return path + "[" + key + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// showLimit keeps a mismatch to a line or two.
const showLimit = 200

// Show prints decoded JSON on one line. It hides nothing: see [Value].
func Show(value any) string {
	if value == nil {
		return Absent
	}
	text := []rune(encode(value))
	if len(text) > showLimit {
		return string(text[:showLimit]) + "…"
	}
	return string(text)
}

func encode(value any) string {
	if text, ok := value.(string); ok {
		return strconv.Quote(text)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}
