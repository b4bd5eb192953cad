package redact

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// RewriteTyped is [Rewrite] for a Go value that is an object in JSON. It also replaces the fields tagged
// `fill:"secret"`; of one that is no string, replace is given the JSON. A Secret gains its kind.
func RewriteTyped(typed any, replace func(secret string) string) (map[string]any, error) {
	value, err := decode(typed)
	if err != nil {
		return nil, err
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("a %T is not an object", typed)
	}
	return Rewrite(fields, replace), nil
}

// tagged wraps, in decoded JSON, the value of a field that is tagged as secret.
type tagged struct{ value any }

func (t tagged) text() string {
	if text, ok := t.value.(string); ok {
		return text
	}
	return encode(t.value)
}

// decode returns the JSON form of a value, with what only its types tell to be secret marked.
func decode(typed any) (value any, err error) {
	encoded, err := json.Marshal(typed)
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err == nil {
		mark(reflect.ValueOf(typed), value)
	}
	return value, err
}

// mark walks a value along with its JSON form, in which it wraps the tagged fields.
func mark(v reflect.Value, decoded any) {
	if decoded == nil {
		return
	}
	fields, _ := decoded.(map[string]any)
	items, _ := decoded.([]any)
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		mark(v.Elem(), decoded)
	case reflect.Slice, reflect.Array:
		for i := range min(v.Len(), len(items)) {
			mark(v.Index(i), items[i])
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			mark(item, fields[key.String()])
		}
	case reflect.Struct:
		if fields != nil {
			markFields(v, fields)
		}
	}
}

func markFields(v reflect.Value, fields map[string]any) {
	if v.Type() == reflect.TypeFor[corev1.Secret]() {
		fields["kind"] = "Secret" // a typed object need not carry its kind
	}
	for field, value := range v.Fields() {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name := cmp.Or(tag, field.Name)
		switch {
		case field.Anonymous && tag == "":
			mark(value, fields)
		case field.Tag.Get("fill") == "secret" && fields[name] != nil:
			fields[name] = tagged{fields[name]}
		default:
			mark(value, fields[name])
		}
	}
}
