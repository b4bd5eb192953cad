package match

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/internal/suggest"
)

// parsePartial reads the argument of HaveFields, and refuses YAML that does not mean what it seems to.
func parsePartial(partial string) (want map[string]any, err error) {
	source := []byte(dedent(partial))
	decoder := yamlv3.NewDecoder(bytes.NewReader(source))
	for first := true; ; first = false {
		var document yamlv3.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, cmp.Or(convertPartial(source, &want), err)
		}
		switch root := document.Content[0]; {
		case leftOut(root):
		case !first:
			return nil, fmt.Errorf("line %d: there is a second document; give each its own HaveFields", root.Line)
		case root.Kind != yamlv3.MappingNode:
			return nil, fmt.Errorf("line %d: it is not a map of fields; is a space missing after a colon?", root.Line)
		default:
			if err := checkKeys(root); err != nil {
				return nil, err
			}
		}
	}
	err = convertPartial(source, &want)
	return want, err
}

// convertPartial reads YAML as Kubernetes does.
func convertPartial(source []byte, want *map[string]any) error {
	text, err := yaml.YAMLToJSONStrict(source)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, want)
}

// dedent lets YAML in a Go raw string be indented with tabs like the code around it.
func dedent(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return strings.Join(lines, "\n")
}

func leftOut(n *yamlv3.Node) bool { return n.Tag == "!!null" && n.Value == "" }

func checkKeys(n *yamlv3.Node) error {
	for i, child := range n.Content {
		if err := checkKeys(child); err != nil {
			return err
		}
		if n.Kind != yamlv3.MappingNode || i%2 == 1 {
			continue
		}
		// What follows the colon is not quoted, as it may be a password.
		name, _, joined := strings.Cut(strings.Replace(child.Value, "=", ":", 1), ":")
		switch missing := leftOut(n.Content[i+1]); {
		case missing && joined:
			return fmt.Errorf("line %d: a colon and a space must follow %s", child.Line, name)
		case missing:
			return fmt.Errorf("line %d: %s has no value; write null if it must be absent, and indent what belongs to it with spaces", child.Line, name)
		case child.Style == 0 && slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(child.Value)):
			return fmt.Errorf("line %d: YAML reads the key %s as true or false; put it in quotes", child.Line, child.Value)
		}
	}
	return nil
}

// The types of JSON, as a message calls them.
const (
	aMap    = "a map"
	aList   = "a list"
	aText   = "a text"
	aBool   = "true or false"
	aNumber = "a number"
)

func jsonType(value any) string { return jsonTypeOf(reflect.ValueOf(value).Kind()) }

func jsonTypeOf(kind reflect.Kind) string {
	switch kind {
	case reflect.Map, reflect.Struct:
		return aMap
	case reflect.Slice, reflect.Array:
		return aList
	case reflect.String:
		return aText
	case reflect.Bool:
		return aBool
	}
	return aNumber
}

// admits refuses what no object of the type can have: a misspelt field, or a value of another type.
// got holds what the object has at that path, in any entry of a list. A field that is found there is
// not misspelt, although the type lacks it: the cluster may be newer than the Go types.
func (s shape) admits(path string, want any, got []any) error {
	t := s.direct()
	switch {
	case t == nil || want == nil:
		return nil
	case t == reflect.TypeFor[resource.Quantity]():
		if _, err := resource.ParseQuantity(fmt.Sprint(want)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	case s.freeForm():
		return nil
	case t == reflect.TypeFor[[]byte]():
		if _, err := base64.StdEncoding.DecodeString(text(want)); err != nil || jsonType(want) != aText {
			return fmt.Errorf("%s must be in base64; HaveData takes plain text", path)
		}
		return nil
	case jsonTypeOf(t.Kind()) != jsonType(want):
		return fmt.Errorf("%s is %s, and cannot be compared with %s", path, jsonTypeOf(t.Kind()), jsonType(want))
	}
	fields, _ := want.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		child, known := s.field(key)
		values := valuesOf(got, key)
		if !known && len(values) == 0 {
			return fmt.Errorf("there is no field %s%s", diff.Child(path, key), suggest.Hint(key, slices.Sorted(maps.Keys(s.fields()))))
		}
		if err := child.admits(diff.Child(path, key), fields[key], values); err != nil {
			return err
		}
	}
	var gotItems []any
	for _, value := range got {
		list, _ := value.([]any)
		gotItems = append(gotItems, list...)
	}
	items, _ := want.([]any)
	for i, item := range items {
		if err := s.element().admits(fmt.Sprintf("%s[%d]", path, i), item, gotItems); err != nil {
			return err
		}
	}
	return nil
}

// valuesOf returns the value of a key in each of the maps that has it.
func valuesOf(candidates []any, key string) (values []any) {
	for _, candidate := range candidates {
		if fields, _ := candidate.(map[string]any); fields[key] != nil {
			values = append(values, fields[key])
		}
	}
	return values
}
