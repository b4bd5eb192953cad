package tree

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlFile is a text that nodes were located in.
type yamlFile struct {
	text string // ends with a line break, which is added if the file has none
	size int    // of the file itself
	// anchors holds the names of the file's anchors.
	anchors map[string]bool
	// definesTags says that a %TAG directive gives tags a meaning that they have in no other file.
	definesTags bool
}

// yamlNode is a node of the parser together with its place in the text.
type yamlNode struct {
	*yaml.Node
	file     *yamlFile
	children []*yamlNode // a list's items, or a map's keys and values in turn
	alias    *yamlNode   // what an alias stands for
	// span runs from the first property, which is an anchor or a tag, to the end of the content.
	span
	anchor, tag span
	// body is where the content starts.
	body int
	// lead is the offset after what introduces the node, such as the colon before a value.
	lead int
	// entry is where the entry of a key or a list item starts, with its ? or -.
	entry int
	// indent is the column of the block map or list around the node, or -1.
	indent int
	// block is set for a block scalar.
	block *yamlBlockScalar
	// inFlow says that the node is inside brackets or braces.
	inFlow bool
	// noColon marks the value of a key that has no colon after it.
	noColon bool
}

// yamlBlockScalar describes a scalar that starts with | or >.
type yamlBlockScalar struct {
	header span
	indent int // of its lines
	// keep and strip are the chomping indicators + and -.
	keep, strip bool
	// unsettled says that neither its header nor a line of text fixes indent, which is then the least possible.
	unsettled bool
	// cutOff says that its value lacks a final line break only because the file does.
	cutOff bool
}

const yamlQuoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle

// target returns what an alias stands for, and any other node as it is.
func (n *yamlNode) target() *yamlNode {
	if n.alias != nil {
		return n.alias
	}
	return n
}

func (n *yamlNode) isMergeKey() bool { return n.Tag == "!!merge" }

func (n *yamlNode) isPlain() bool { return n.Kind == yaml.ScalarNode && n.Style&^yaml.TaggedStyle == 0 }

// isEmpty reports whether the node has no content, although it may have properties.
func (n *yamlNode) isEmpty() bool { return n.isPlain() && n.Value == "" }

func (n *yamlNode) isBlockCollection() bool {
	return (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && n.Style&yaml.FlowStyle == 0
}

// isInline reports whether the node is anything but a block map, a block list or a block scalar.
func (n *yamlNode) isInline() bool { return n.block == nil && !n.isBlockCollection() }

// content returns the text after the properties.
func (n *yamlNode) content() string { return n.file.text[n.body:n.end] }

// column returns the column of the entries of a block map or list.
func (n *yamlNode) column() int { return n.children[0].indent }

// propertiesEnd returns the offset after the properties, or lead if there are none.
func (n *yamlNode) propertiesEnd() int { return max(n.lead, n.anchor.end, n.tag.end) }

// headEnd returns where the node's part of the line that introduces it ends. A comment may follow.
func (n *yamlNode) headEnd() int {
	next := lineEnd(n.file.text, n.lead)
	switch {
	case n.body < next && n.block != nil:
		return n.block.header.end
	case n.body < next:
		return min(n.end, next-1)
	}
	end := n.lead
	for _, property := range []span{n.anchor, n.tag} {
		if property.end < next {
			end = max(end, property.end)
		}
	}
	return end
}

// trailingComment returns the comment that follows a value in a block map, with the blanks before it.
func (n *yamlNode) trailingComment() string {
	text, at := n.file.text, n.end
	if !n.isInline() {
		at = n.headEnd()
	}
	if start := skipBlanks(text, at); start == at || !strings.HasPrefix(text[start:], "#") {
		return ""
	}
	return text[at : lineEnd(text, at)-1]
}

// commentsAbove returns the comment lines that stand directly above a key of a block map, in its column.
func (n *yamlNode) commentsAbove() string {
	text := n.file.text
	end, startsLine := margin(text, n.entry)
	start := end
	for startsLine && start > n.lead {
		above := strings.LastIndexByte(text[:start-1], '\n') + 1
		if above < n.lead || !strings.HasPrefix(text[above:], text[end:n.entry]+"#") {
			break
		}
		start = above
	}
	return text[start:end]
}
