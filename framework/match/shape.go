package match

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/internal/secret"
)

// shape is what a Go type tells about a place in an object. Its Type is nil where there is no telling.
type shape struct {
	reflect.Type
	mergeKey string
	secret   bool // the field is tagged `fill:"secret"`
	quoted   bool // the field is a number or a bool that JSON has as a text
	inMap    bool // the value of a map, where a zero is not left out
}

func (s shape) pointer() bool { return s.Type != nil && s.Kind() == reflect.Pointer }

func (s shape) direct() reflect.Type {
	if s.pointer() {
		return s.Elem()
	}
	return s.Type
}

func (s shape) is(t reflect.Type) bool { return s.direct() == t }

// freeForm reports whether the Go type does not tell what the JSON looks like.
func (s shape) freeForm() bool {
	t := reflect.PointerTo(s.direct())
	return s.quoted || t.Elem().Kind() == reflect.Interface ||
		t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// fields returns the JSON fields of a struct, or nil for a type whose JSON is not made of its fields.
func (s shape) fields() map[string]shape {
	t := s.direct()
	if t == nil || t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return nil
	}
	fields := map[string]shape{}
	for f := range t.Fields() {
		switch name, options, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			maps.Copy(fields, shape{Type: f.Type}.fields())
		case name != "" && name != "-":
			fields[name] = shape{Type: f.Type, mergeKey: f.Tag.Get("patchMergeKey"), secret: f.Tag.Get("fill") == "secret", quoted: strings.Contains(options, "string")}
		}
	}
	return fields
}

// field reports false only where the type rules the key out.
func (s shape) field(key string) (shape, bool) {
	if t := s.direct(); t != nil && t.Kind() == reflect.Map {
		return shape{Type: t.Elem(), inMap: true}, true
	}
	fields := s.fields()
	child, ok := fields[key]
	return child, ok || fields == nil
}

func (s shape) element() shape {
	if t := s.direct(); t != nil && t.Kind() == reflect.Slice {
		return shape{Type: t.Elem()}
	}
	return shape{}
}

// keyOf returns the path of the field that pairs a list's entries, if all the wanted ones have it.
func (s shape) keyOf(want []object) []string {
	keys := [][]string{{s.mergeKey}, {"name"}, {"metadata", "name"}}
	if len(want) > 0 && want[0].get("status") != nil {
		keys = append(keys, []string{"type"}) // conditions
	}
	for _, key := range keys {
		if len(want) > 0 && !slices.ContainsFunc(want, func(entry object) bool { return entry.get(key...) == nil }) {
			return key
		}
	}
	return nil
}

// redacted pairs the fields of an object, or of a partial one, with a copy that has no secrets.
func (s shape) redacted(fields map[string]any, kind string) diff.Value {
	whole := maps.Clone(fields)
	whole["kind"] = kind
	shown := redact.Rewrite(whole, secret.Hide)
	shown["kind"] = fields["kind"]
	return diff.Value{Real: fields, Shown: s.hideTagged(shown)}
}

// hideTagged changes decoded JSON in place.
func (s shape) hideTagged(value any) any {
	if s.secret && value != nil {
		return secret.Mark
	}
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			child, _ := s.field(key)
			v[key] = child.hideTagged(item)
		}
	case []any:
		for i, item := range v {
			v[i] = s.element().hideTagged(item)
		}
	}
	return value
}

// withoutZeros drops from a typed object's JSON what its author did not set. It returns nil if that is all.
func withoutZeros(value any, t reflect.Type) any {
	s := shape{Type: t}
	switch v := value.(type) {
	case map[string]any:
		out := map[string]any{}
		for key, item := range v {
			child, _ := s.field(key)
			if kept := withoutZeros(item, child.Type); kept != nil {
				out[key] = kept
			} else if child.inMap {
				out[key] = item
			}
		}
		if len(out) > 0 || s.pointer() && len(v) == 0 {
			return out
		}
	case []any:
		out := slices.Clone(v)
		for i, item := range v {
			if kept := withoutZeros(item, s.element().Type); kept != nil {
				out[i] = kept
			}
		}
		if len(out) > 0 {
			return out
		}
	case nil:
	default:
		if s.pointer() || !reflect.ValueOf(value).IsZero() {
			return value
		}
	}
	return nil
}
