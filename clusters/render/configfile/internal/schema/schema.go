// Package schema validates parameters against an OpenAPI v3 schema.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/scalars"
)

// Schema is a compiled schema.
type Schema struct {
	root *shape
	fold func(string) string
	text scalars.Reader
}

// shape is what a schema, with its allOf, anyOf and oneOf branches, declares about a value.
type shape struct {
	spec       *spec.Schema
	types      []string
	unit       scalars.Unit
	bounds     []bound
	properties map[string]*shape
	names      map[string]string // the schema's spelling of each folded name
	prefixes   map[string]bool   // what stands before a dot in a folded name
	additional *shape
	items      *shape
}

// Compile reads a schema, and returns nil if there is none. fold is how the format compares names,
// and reader how it reads text.
func Compile(text []byte, fold func(string) string, reader scalars.Reader) (*Schema, error) {
	if len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	s := &Schema{root: &shape{}, fold: fold, text: reader}
	decoded, err := decodeSchema(text)
	if err == nil {
		err = s.learn(s.root, decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return s, nil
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
	if unit := scalars.Unit(from.Format); unit.Known() && !from.Type.Contains("string") {
		if to.unit, from.Format = unit, ""; len(to.types) == 0 {
			from.Type, to.types = []string{"integer"}, []string{"integer"}
		}
	}
	if (from.Minimum != nil || from.Maximum != nil) && len(to.types) == 0 {
		to.types = append(to.types, "number")
	}
	to.bounds = append(to.bounds, takeBounds(from)...)
	written := from.Properties
	from.Properties = make(map[string]spec.Schema, len(written))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		key, property := s.declare(to, name), written[name]
		if to.properties[key] == nil {
			to.properties[key] = &shape{}
		}
		if err := s.learn(to.properties[key], &property); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if other, twice := from.Properties[to.names[key]]; twice { // under another of its names
			property.AllOf = append(slices.Clip(property.AllOf), other)
		}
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
		to.makeNames()
		errs = append(errs, s.learn(&shape{names: to.names, prefixes: to.prefixes}, from.Not))
	}
	return errors.Join(errs...)
}

func (s *Schema) declare(to *shape, name string) (key string) {
	if to.properties == nil {
		to.properties = map[string]*shape{}
	}
	to.makeNames()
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

func (h *shape) makeNames() {
	if h.names == nil {
		h.names, h.prefixes = map[string]string{}, map[string]bool{}
	}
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
