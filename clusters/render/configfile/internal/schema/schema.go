// Package schema validates parameters against an OpenAPI v3 schema.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Schema is a compiled schema.
type Schema struct {
	root *shape
	fold func(string) string
}

// shape is what a schema, with its allOf, anyOf and oneOf branches, declares about a value.
type shape struct {
	spec       *spec.Schema
	types      []string
	unit       string // storage, duration or quantity
	bounds     []bound
	properties map[string]*shape
	names      map[string]string // the schema's spelling of each folded name
	prefixes   map[string]bool   // what stands before a dot in a folded name
	additional *shape
	items      *shape
}

// Compile reads a schema, and returns nil if there is none. fold is how the format compares names.
func Compile(text []byte, fold func(string) string) (*Schema, error) {
	if len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	s := &Schema{root: &shape{}, fold: fold}
	decoded, err := decodeSchema(text)
	if err == nil {
		err = s.learn(s.root, decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return s, nil
}

func check(from *spec.Schema) error {
	if from.Ref.String() != "" {
		return errors.New("$ref is not supported")
	}
	for _, t := range from.Type {
		if !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean", "null"}, t) {
			return fmt.Errorf("unknown type %q", t)
		}
	}
	for _, pattern := range append(slices.Sorted(maps.Keys(from.PatternProperties)), from.Pattern) {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	return nil
}

// learn adds what from declares to a shape. It takes the units out of from, as the validator would
// hold an integer to a format that it does not know.
func (s *Schema) learn(to *shape, from *spec.Schema) error {
	if err := check(from); err != nil {
		return err
	}
	if to.spec == nil {
		to.spec = from
	}
	to.types = append(to.types, from.Type...)
	if len(from.Type) == 0 && (from.Minimum != nil || from.Maximum != nil) && len(to.types) == 0 {
		to.types = append(to.types, "number")
	}
	to.bounds = append(to.bounds, takeBounds(from)...)
	if units[from.Format] != nil && !from.Type.Contains("string") {
		to.unit, from.Format = from.Format, ""
	}
	for _, name := range slices.Sorted(maps.Keys(from.Properties)) {
		key, property := s.declare(to, name), from.Properties[name]
		if to.properties[key] == nil {
			to.properties[key] = &shape{}
		}
		if err := s.learn(to.properties[key], &property); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		delete(from.Properties, name)
		from.Properties[to.names[key]] = property
	}
	for i, name := range from.Required {
		from.Required[i] = to.names[s.declare(to, name)]
	}
	var errs []error
	if from.AdditionalProperties != nil && from.AdditionalProperties.Schema != nil {
		to.additional = cmp.Or(to.additional, &shape{})
		errs = append(errs, s.learn(to.additional, from.AdditionalProperties.Schema))
	}
	if from.Items != nil && from.Items.Schema != nil {
		to.items = cmp.Or(to.items, &shape{})
		errs = append(errs, s.learn(to.items, from.Items.Schema))
	}
	for _, branches := range [][]spec.Schema{from.AllOf, from.AnyOf, from.OneOf} {
		for i := range branches {
			errs = append(errs, s.learn(to, &branches[i]))
		}
	}
	if from.Not != nil {
		if to.names == nil {
			to.names = map[string]string{}
		}
		errs = append(errs, s.learn(&shape{names: to.names}, from.Not))
	}
	return errors.Join(errs...)
}

func (s *Schema) declare(to *shape, name string) (key string) {
	if to.properties == nil {
		to.properties, to.prefixes = map[string]*shape{}, map[string]bool{}
	}
	if to.names == nil {
		to.names = map[string]string{}
	}
	if key = s.fold(name); to.names[key] == "" {
		to.names[key] = name
	}
	for i, c := range key {
		if c == '.' {
			to.prefixes[key[:i]] = true
		}
	}
	return key
}

var anything = &shape{spec: &spec.Schema{}}

func (h *shape) property(key string) *shape {
	if p := h.properties[key]; p != nil {
		return p
	}
	if h.additional != nil {
		return h.additional
	}
	return anything
}

func (h *shape) is(t string) bool { return slices.Contains(h.types, t) }

// TypeAt returns the type declared for a path, or "". s may be nil.
func (s *Schema) TypeAt(path []string) string {
	if s == nil {
		return ""
	}
	h := s.root
	for _, key := range path {
		h = h.property(s.fold(key))
	}
	if len(h.types) == 0 {
		return ""
	}
	return h.types[0]
}

// Describes reports whether the top level of the schema has an entry for name, or a dotted name under it.
func (s *Schema) Describes(name string) bool {
	key := s.fold(name)
	return s.root.properties[key] != nil || s.root.prefixes[key]
}
