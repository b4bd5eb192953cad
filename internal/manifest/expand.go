package manifest

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

var errMerge = Problem{
	Class: Syntax, What: "the value of << is neither a mapping nor a list of mappings", Remedy: "give it an alias of one, as in <<: *common",
}

// expander copies trees without their aliases and merge keys, within a budget for the whole file.
// Its errors are Problems, whose line it keeps itself.
type expander struct {
	maxNodes, maxBytes int
	nodes, bytes       int // what is used up
	offset             int // the lines that precede the document
	line               int // where it stopped
}

func (e *expander) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	e.line = n.Line + e.offset
	e.nodes++
	e.bytes += len(n.Value)
	switch {
	case depth > maxDepth:
		return nil, Problem{
			Class: Limit, What: fmt.Sprintf("the document is nested more than %d levels deep, or an alias contains itself", maxDepth), Remedy: "flatten it",
		}
	case e.nodes > e.maxNodes || e.bytes > e.maxBytes:
		return nil, Problem{
			Class: Limit, Remedy: "split it, or use fewer aliases",
			What: fmt.Sprintf("with its aliases expanded, the file has more than %d keys and values or %d MiB of text", e.maxNodes, e.maxBytes>>20),
		}
	case n.Kind == yaml.AliasNode:
		out, err := e.expand(n.Alias, depth)
		e.line = n.Line + e.offset // blame the alias, not what it repeats
		return out, err
	}
	out := *n
	out.Line, out.Anchor, out.Content = e.line, "", make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		var err error
		if out.Content[i], err = e.expand(child, depth+1); err != nil {
			return nil, err
		}
	}
	if out.Kind == yaml.MappingNode {
		return &out, e.merge(&out)
	}
	return &out, nil
}

// refund gives back what a document has used since before, up to the size of its text. So what its
// aliases add beyond that size stays used.
func (e *expander) refund(before expander, size int) {
	e.nodes, e.bytes = max(before.nodes, e.nodes-size), max(before.bytes, e.bytes-size)
}

// merge replaces each << with the entries that it brings and the mapping lacks.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	for key, value := range Entries(mapping) {
		switch {
		case key.Tag != "!!merge":
			own = append(own, key, value)
		case value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		default:
			sources = append(sources, value)
		}
	}
	mapping.Content = own
	if len(sources) == 0 {
		return nil
	}
	present := Index(mapping)
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			e.line = source.Line
			return errMerge
		}
		for key, value := range Entries(source) {
			if present[key.Value] == nil {
				present[key.Value] = value
				mapping.Content = append(mapping.Content, key, value)
			}
		}
	}
	return nil
}
