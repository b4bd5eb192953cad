package fill

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// Field sets a field of an unstructured object, and creates the parents that it lacks. The value replaces
// what was there. It can be anything that encodes as JSON, such as an int, a []string or an API struct.
//
// The path is written as in a [Write]. Dots join the names of fields. Brackets hold the key of a map,
// the name of a list's entry, or its index. A new name, or the index after the last one, appends an entry.
// A new entry has its name where the others have theirs, and the first of volumeClaimTemplates in its metadata.
// Where the parent is missing, a name in brackets starts a list if it is given an object, and a map otherwise.
//
//	fill.Field("spec.containers[db].args[0]", "--fast")
//	fill.Field("metadata.labels[app.kubernetes.io/name]", "db")
func Field(path string, value any) Filler[unstructured.Unstructured] {
	// An unstructured object can be copied only if it holds nothing but the types that JSON decodes to.
	encoded, encodeErr := json.Marshal(value)
	return leaf(callSite("fill.Field"), func(obj *unstructured.Unstructured) error {
		var data any
		err := encodeErr
		if err == nil {
			err = kubejson.Unmarshal(encoded, &data)
		}
		if err != nil {
			return fmt.Errorf("the value for %s: %w", path, err)
		}
		return edit{value: data}.apply(obj, path)
	})
}

// RemoveField removes a field, a key or a list entry of an unstructured object.
// The path is as for [Field]. It is an error if there is nothing to remove.
func RemoveField(path string) Filler[unstructured.Unstructured] {
	return leaf(callSite("fill.RemoveField"), func(obj *unstructured.Unstructured) error {
		return edit{remove: true}.apply(obj, path)
	})
}

// segment is one step of a path.
type segment struct {
	key       string
	bracketed bool
	parent    string // the path before it
}

var nextSegment = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[([^\[\]]+)\])`)

func parsePath(path string) (segments []segment, err error) {
	whole := path
	if !strings.HasPrefix(path, "[") {
		whole = "." + path
	}
	for rest := whole; rest != ""; {
		m := nextSegment.FindStringSubmatch(rest)
		if m == nil {
			return nil, errors.New("it is not a path such as spec.containers[db].args[0]")
		}
		parent := strings.TrimPrefix(strings.TrimSuffix(whole, rest), ".")
		segments = append(segments, segment{key: m[1] + m[2], bracketed: m[2] != "", parent: parent})
		rest = rest[len(m[0]):]
	}
	return segments, nil
}

// index returns the segment as the position in a list, if it is a number.
func (s segment) index() (int, bool) {
	i, err := strconv.Atoi(s.key)
	return i, err == nil
}

// edit is what is to happen at the end of a path.
type edit struct {
	value  any
	remove bool
}

func (e edit) apply(obj *unstructured.Unstructured, path string) error {
	segments, err := parsePath(path)
	if err == nil {
		obj.Object, err = e.inMap(obj.Object, segments)
	}
	if err != nil {
		return fmt.Errorf("path %q: %w", path, err)
	}
	return nil
}

// below returns what a value becomes when the edit is made at the path below it.
func (e edit) below(value any, path []segment) (any, error) {
	if len(path) == 0 {
		return e.value, nil
	}
	switch value := value.(type) {
	case map[string]any:
		return e.inMap(value, path)
	case []any:
		return e.inList(value, path)
	case nil:
		if i, isIndex := path[0].index(); isIndex && i > 0 && path[0].bracketed && !e.remove {
			return nil, fmt.Errorf("%s is missing, so it has no index %d; for the key of a map, write %[1]s.%[2]d", path[0].parent, i)
		}
		if e.needsList(path) {
			return e.inList(nil, path)
		}
		return e.inMap(nil, path)
	}
	return nil, fmt.Errorf("%s is a %T, which has no %q", path[0].parent, value, path[0].key)
}

// needsList decides what a missing parent is. Brackets stand for an entry of a list if they hold
// an index, or a name that is given to an object.
func (e edit) needsList(path []segment) bool {
	_, isIndex := path[0].index()
	_, isObject := e.value.(map[string]any)
	return path[0].bracketed && (isIndex || len(path) > 1 || isObject)
}

func (e edit) inMap(fields map[string]any, path []segment) (map[string]any, error) {
	key := path[0].key
	old, found := fields[key]
	switch {
	case e.remove && !found:
		return nil, nothingToRemove(key, slices.Sorted(maps.Keys(fields)))
	case e.remove && len(path) == 1:
		delete(fields, key)
		return fields, nil
	case fields == nil:
		fields = map[string]any{}
	}
	var err error
	fields[key], err = e.below(old, path[1:])
	return fields, err
}

func (e edit) inList(list []any, path []segment) ([]any, error) {
	step := path[0]
	if !step.bracketed {
		return nil, fmt.Errorf("%s is a list; name an entry in brackets, as in %s[0]", step.parent, step.parent)
	}
	names := make([]string, len(list))
	for i, entry := range list {
		names[i], _ = entryName(entry)
	}
	i, isIndex := step.index()
	if !isIndex {
		if i = slices.Index(names, step.key); i < 0 {
			i = len(list)
		} else if slices.Contains(names[i+1:], step.key) {
			return nil, errAmbiguous(step.key)
		}
	}
	switch {
	case i < 0 || i > len(list) || isIndex && e.remove && i == len(list):
		return nil, fmt.Errorf("%s has a length of %d, so it has no index %d", step.parent, len(list), i)
	case e.remove && i == len(list):
		return nil, nothingToRemove(step.key, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	case e.remove && len(path) == 1:
		return slices.Delete(list, i, i+1), nil
	case i == len(list):
		list = append(list, nil)
	}
	nameAt := namePath(step.parent, append([]any{list[i]}, list...))
	entry, err := e.below(list[i], path[1:])
	if err != nil {
		return nil, err
	}
	if name, _ := entryName(entry); !isIndex && !e.remove && name != step.key {
		fields, ok := entry.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("an entry of %s that has a name must be an object, not a %T", step.parent, entry)
		}
		if own, _, _ := unstructured.NestedString(fields, nameAt...); own == "" {
			if err := unstructured.SetNestedField(fields, step.key, nameAt...); err != nil {
				return nil, fmt.Errorf("naming an entry of %s: %w", step.parent, err)
			}
		}
	}
	list[i] = entry
	return list, nil
}

// namePath returns where the first of the entries that has a name keeps it, or else where that is usual for the list.
func namePath(list string, entries []any) []string {
	for _, entry := range entries {
		if name, path := entryName(entry); name != "" {
			return path
		}
	}
	if strings.HasSuffix("."+list, ".volumeClaimTemplates") {
		return []string{"metadata", "name"}
	}
	return []string{"name"}
}

// entryName returns the name under which a trace shows an entry of a list, or "", and where the entry has it.
func entryName(entry any) (string, []string) {
	fields, _ := entry.(map[string]any)
	for _, path := range [][]string{{"metadata", "name"}, {"name"}, {"hostname"}} {
		if name, _, _ := unstructured.NestedString(fields, path...); name != "" {
			return name, path
		}
	}
	return "", nil
}

func nothingToRemove(key string, there []string) error {
	if len(there) == 0 {
		return fmt.Errorf("there is no %q", key)
	}
	return fmt.Errorf("there is no %q, only %s", key, strings.Join(there, ", "))
}
