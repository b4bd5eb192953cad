package manifest

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Entries yields the keys and values of a mapping, and nothing for any other node or for nil.
func Entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Index returns the values of a mapping by their keys.
func Index(mapping *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for key, value := range Entries(mapping) {
		values[key.Value] = value
	}
	return values
}

// Field returns the value under a chain of keys, whatever their case, or an empty node.
func Field(n *yaml.Node, keys ...string) *yaml.Node {
	for _, name := range keys {
		parent := n
		n = &yaml.Node{}
		for key, value := range Entries(parent) {
			if strings.EqualFold(key.Value, name) && !IsNull(value) {
				n = value
			}
		}
	}
	return n
}

// IsNull reports whether a value is null or left empty.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Describe says what sort of value a node is, such as "a list", without quoting it.
func Describe(n *yaml.Node) string {
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case tag == "!!int" || tag == "!!float":
		return "a number"
	case tag == "!!bool":
		return "true or false"
	}
	return "text"
}
