package yamldoc

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The limits on a file once its aliases are expanded.
const (
	maxDepth         = 100
	maxNodes         = 500_000
	maxExpandedBytes = 32 << 20
)

// The limits that apply before parsing. The largest ConfigMap has fewer marks, even if it lists single digits.
const (
	maxDocuments = 50_000
	maxMarks     = 600_000
)

var errMerge = errors.New("the value of << is neither a mapping nor a list of mappings; give it an alias of one, as in <<: *common")

// expander copies trees without their aliases and merge keys, within a budget for the whole file.
type expander struct {
	nodes, bytes int // what is left
	offset       int // the lines that precede the document
	line         int // where it stopped
}

func (e *expander) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	e.line = n.Line + e.offset
	e.nodes--
	e.bytes -= len(n.Value)
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("the document is nested more than %d levels deep, or an alias contains itself; flatten it", maxDepth)
	case e.nodes < 0 || e.bytes < 0:
		return nil, fmt.Errorf("with its aliases expanded, the file has more than %d keys and values or %d MiB of text; split it, or use fewer aliases",
			maxNodes, maxExpandedBytes>>20)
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

// merge replaces each << with the entries that it brings and the mapping lacks.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	for key, value := range entries(mapping) {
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
	present := index(mapping)
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			e.line = source.Line
			return errMerge
		}
		for key, value := range entries(source) {
			if present[key.Value] == nil {
				present[key.Value] = value
				mapping.Content = append(mapping.Content, key, value)
			}
		}
	}
	return nil
}
