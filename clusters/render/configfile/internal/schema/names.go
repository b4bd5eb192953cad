package schema

import (
	"iter"
	"maps"
	"slices"
)

// TypeAt returns the type declared for a path, or "". s may be nil.
func (s *Schema) TypeAt(path []string) string {
	if s == nil {
		return ""
	}
	if h := s.at(s.root, path); len(h.types) > 0 {
		return h.types[0]
	}
	return ""
}

// at returns the shape for a path below h. At each level the longest dotted name that has a type wins.
func (s *Schema) at(h *shape, path []string) *shape {
	if len(path) == 0 {
		return h
	}
	key, length := s.fold(path[0]), 1
	names := []string{key}
	for ; length < len(path) && h.prefixes[key]; length++ {
		key += "." + s.fold(path[length])
		names = append(names, key)
	}
	for ; length > 1; length-- {
		if p := h.properties[names[length-1]]; p != nil {
			if found := s.at(p, path[length:]); len(found.types) > 0 {
				return found
			}
		}
	}
	return s.at(h.property(names[0]), path[1:])
}

// Names returns the names at the top level of the schema, as it spells them. s may be nil.
func (s *Schema) Names() []string {
	if s == nil {
		return nil
	}
	return slices.Sorted(maps.Values(s.root.names))
}

// Nests returns a name under the entry for name, and whether that entry describes a map.
func (s *Schema) Nests(name string) (inner string, nests bool) {
	h := s.root.property(s.fold(name))
	if len(h.names) > 0 {
		inner = slices.Min(slices.Collect(maps.Values(h.names)))
	}
	onlyObject := h.is("object") && len(slices.Compact(slices.Clone(h.types))) == 1
	return inner, onlyObject || len(h.types) == 0 && (inner != "" || h.additional != nil)
}

// Describes reports whether the schema has an entry for a dotted name, or for one under it.
func (s *Schema) Describes(name string) bool { return s.root.describes(s.fold(name)) }

func (h *shape) describes(key string) bool {
	for below, rest := range h.levels(key) {
		if below.names[rest] != "" || below.prefixes[rest] {
			return true
		}
	}
	return false
}

// entry returns the shape for a dotted name, however the schema divides it into levels, or nil.
func (h *shape) entry(key string) *shape {
	for below, rest := range h.levels(key) {
		if p := below.properties[rest]; p != nil {
			return p
		}
	}
	return nil
}

// levels yields h and each shape that the start of a dotted name leads to, with the rest of the name.
func (h *shape) levels(key string) iter.Seq2[*shape, string] {
	return func(yield func(*shape, string) bool) {
		if !yield(h, key) {
			return
		}
		for i, c := range key {
			if c != '.' {
				continue
			}
			if p := h.properties[key[:i]]; p != nil {
				for below, rest := range p.levels(key[i+1:]) {
					if !yield(below, rest) {
						return
					}
				}
			}
			if !h.prefixes[key[:i]] {
				return
			}
		}
	}
}
