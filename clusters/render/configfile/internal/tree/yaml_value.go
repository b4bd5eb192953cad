package tree

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// maxYAMLWritten bounds the new text, which aliases and deep indentation can multiply.
const maxYAMLWritten = 64 << 20

// yamlOutput makes the text of new values for one file.
type yamlOutput struct {
	base *yamlFile
	// step is the indentation of a new level.
	step int
	// anchors holds the node that each anchor written so far stands for, or nil if its value was edited.
	anchors map[string]*yamlNode
	// spent counts the bytes that were copied or used to indent.
	spent int
}

// yamlText is a new value.
type yamlText struct {
	// head follows the colon or the dash, and a comment may follow it. All of an inline value is its head.
	head string
	// lines are the whole lines after that.
	lines         string
	isBlockScalar bool
	// open is the block scalar that the text ends in, if any.
	open *yamlOpenScalar
}

func (t yamlText) isInline() bool { return t.lines == "" && !t.isBlockScalar }

// compact moves the first line of a block map or list up, next to a dash in the column indent.
func (t yamlText) compact(indent int) yamlText {
	first, rest, _ := strings.Cut(t.lines, "\n")
	if start := len(indentation(first)); t.head == "" && start == indent+len("- ") && !endsLine(first, start) {
		t.head, t.lines, t.isBlockScalar = first[start:], rest, t.open != nil
	}
	return t
}

// spaced puts a space before text, unless it is empty.
func spaced(text string) string {
	if text == "" {
		return ""
	}
	return " " + text
}

// yamlWords joins those of words that are not empty.
func yamlWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// yamlStep returns how far the first nested block map of a file is indented, or else 2.
func yamlStep(root *param.Node) int {
	if source := yamlOf(root); source != nil {
		for _, child := range source.node.children {
			if child.Kind == yaml.MappingNode && child.isBlockCollection() {
				return child.column() - child.indent
			}
		}
	}
	return 2
}

// spend reports whether size more bytes may be written.
func (o *yamlOutput) spend(size int) bool {
	o.spent += size
	return o.spent <= maxYAMLWritten
}

func (o *yamlOutput) pad(width int) string {
	if width <= 0 || !o.spend(width) {
		return ""
	}
	return strings.Repeat(" ", width)
}

func (o *yamlOutput) define(node *yamlNode, edited bool) {
	if o.anchors[node.Anchor] = node; edited {
		o.anchors[node.Anchor] = nil
	}
}

// isFree reports whether a copy can bring along an anchor of that name. Some readers refuse a name that repeats.
func (o *yamlOutput) isFree(anchor string) bool {
	_, written := o.anchors[anchor]
	return !written && !o.base.anchors[anchor]
}

// resolves reports whether alias, which n was read from, still stands for n.
func (o *yamlOutput) resolves(alias *yamlNode, n *param.Node) bool {
	return !n.Edited && o.anchors[alias.Value] == alias.alias
}

func (o *yamlOutput) value(n *param.Node, slot yamlSlot) yamlText {
	if yamlOf(n) != nil {
		return o.copy(n, slot)
	}
	kind := yaml.MappingNode
	if n.Kind == param.List {
		kind = yaml.SequenceNode
	}
	switch {
	case n.Kind != param.Map && n.Kind != param.List:
		return yamlText{head: yamlScalar(n, slot)}
	case slot.inFlow, n.Len()+len(n.Items) == 0, slot.old != nil && slot.old.Style&yaml.FlowStyle != 0:
		return yamlText{head: o.flowCollection(n, slot.indent)}
	}
	return o.blockCollection(n, slot.column(kind, o.step))
}

func (o *yamlOutput) flowCollection(n *param.Node, indent int) string {
	var parts []string
	if n.Kind == param.List {
		for _, item := range n.Items {
			parts = append(parts, o.value(item, yamlSlot{indent: indent, inFlow: true}).head)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	for f := range n.Fields() {
		parts = append(parts, o.flowEntry(f, indent))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// maxImplicitKey is the length up to which YAML lets a key go without a ? before it.
const maxImplicitKey = 1024

func (o *yamlOutput) fieldKey(f *param.Field, inFlow bool) string {
	for _, n := range []*param.Node{f.Old, f.Value} {
		if n != nil && yamlOf(n) != nil {
			return o.key(f.Key, yamlOf(n).key, inFlow)
		}
	}
	return yamlString(f.Key, inFlow)
}

func (o *yamlOutput) flowEntry(f *param.Field, indent int) string {
	key := o.fieldKey(f, true)
	if len(key) >= maxImplicitKey {
		key = "? " + key
	}
	return key + ": " + o.value(f.Value, yamlSlot{indent: indent, inFlow: true}).head
}

func (o *yamlOutput) blockCollection(n *param.Node, column int) yamlText {
	if n.Kind == param.Map {
		return o.blockEntries(slices.Collect(n.Fields()), column)
	}
	var b strings.Builder
	var value yamlText
	for _, item := range n.Items {
		value = o.value(item, yamlSlot{indent: column, isItem: true}).compact(column)
		b.WriteString(o.pad(column) + "-" + spaced(value.head) + "\n" + value.lines)
	}
	return yamlText{lines: b.String(), open: value.open}
}

// blockEntries returns new entries of a block map. One from an overlay brings its comments along.
func (o *yamlOutput) blockEntries(fields []*param.Field, column int) yamlText {
	var b strings.Builder
	var value yamlText
	for _, f := range fields {
		key, comment := o.fieldKey(f, false), ""
		if len(key) >= maxImplicitKey {
			key = "? " + key + "\n" + o.pad(column)
		}
		if source := yamlOf(f.Value); source != nil && source.key.file != o.base && !source.key.inFlow {
			b.WriteString(o.shift(source.key.commentsAbove(), column-source.key.indent))
			comment = source.node.trailingComment()
		}
		value = o.value(f.Value, yamlSlot{indent: column})
		b.WriteString(o.pad(column) + key + ":" + spaced(value.head) + comment + "\n" + value.lines)
	}
	return yamlText{lines: b.String(), open: value.open}
}
