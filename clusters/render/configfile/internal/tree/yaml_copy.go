package tree

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// copy returns a parsed value for another place: one from the overlay, or one that an alias or a merge key
// no longer supplies. It keeps its spelling as far as the place allows.
func (o *yamlOutput) copy(n *param.Node, slot yamlSlot) yamlText {
	node := yamlOf(n).node
	if node.Kind == yaml.AliasNode && o.resolves(node, n) {
		return yamlText{head: "*" + node.Value}
	}
	if node = node.target(); !o.spend(node.end - node.lead) {
		return yamlText{}
	}
	anchor, tag := "", o.tag(node)
	if node.Anchor != "" && o.isFree(node.Anchor) {
		anchor = "&" + node.Anchor
		o.define(node, n.Edited)
	}
	var value yamlText
	switch {
	case node.isEmpty() && node.Style == 0:
		value.head = "null"
	case node.Kind == yaml.ScalarNode && !node.fits(slot.inFlow):
		if value.head = strconv.Quote(node.Value); node.Style&yaml.TaggedStyle == 0 && n.Kind != param.String {
			tag = node.Tag
		}
	case node.isBlockCollection() && (slot.inFlow || n.Len()+len(n.Items) == 0):
		value.head = o.flowCollection(n, slot.indent)
	case node.isBlockCollection():
		value = o.copyCollection(node, n, slot)
	case node.block != nil:
		value = o.copyBlockScalar(node, slot)
	default:
		text, _ := o.edited(node, n, span{node.body, node.end})
		first, rest, multiline := strings.Cut(text, "\n")
		if value.head = first; multiline {
			value.head += "\n" + o.shift(rest, max(slot.indent, 0)-max(node.indent, 0))
		}
	}
	value.head = yamlWords(anchor, tag, value.head)
	return value
}

// edited returns a part of a file, which holds the content of node, with the edits that n asks for.
func (o *yamlOutput) edited(node *yamlNode, n *param.Node, part span) (string, *yamlOpenScalar) {
	w := yamlEditor{yamlOutput: o, file: node.file, limit: part.end, copying: true}
	w.content(node, n)
	w.closeScalar(part.end)
	for i, e := range w.edits {
		w.edits[i].span = span{max(0, e.start-part.start), max(0, e.end-part.start)}
	}
	return w.apply(part.of(node.file.text)), w.open
}

func (o *yamlOutput) copyCollection(node *yamlNode, n *param.Node, slot yamlSlot) yamlText {
	text := node.file.text
	part, indent := span{lineEnd(text, node.propertiesEnd()), lineEnd(text, node.end)}, ""
	if node.body < part.start { // it starts next to a dash
		part.start, indent = node.body, o.pad(node.column())
	}
	lines, open := o.edited(node, n, part)
	by := slot.column(node.Kind, node.column()-node.indent) - node.column()
	return yamlText{lines: o.shift(indent+lines, by), open: open.shifted(by)}
}

func (o *yamlOutput) copyBlockScalar(node *yamlNode, slot yamlSlot) yamlText {
	text, open := node.file.text, &yamlOpenScalar{yamlBlockScalar: *node.block, outer: node.indent}
	header := open.header.of(text)
	if open.cutOff {
		header = open.stripHeader(text)
	}
	by := slot.indent - node.indent
	lines := o.shift(text[lineEnd(text, node.body):lineEnd(text, node.end)], by)
	return yamlText{head: header, lines: lines, isBlockScalar: true, open: open.shifted(by)}
}

// shift moves lines to the right, or to the left as far as their spaces go. Empty lines stay empty.
func (o *yamlOutput) shift(lines string, by int) string {
	if by == 0 {
		return lines
	}
	var b strings.Builder
	for line := range strings.Lines(lines) {
		if by < 0 {
			line = line[min(-by, len(line)-len(strings.TrimLeft(line, " "))):]
		} else if line != "\n" {
			b.WriteString(o.pad(by))
		}
		b.WriteString(line)
	}
	return b.String()
}

// fits reports whether the spelling of a scalar reads the same elsewhere, inside or outside flow style.
func (n *yamlNode) fits(inFlow bool) bool {
	text := n.content()
	switch {
	case strings.ContainsAny(text, yamlRareBreaks):
		return false
	case n.block != nil:
		return !inFlow
	case !n.isPlain():
		return true
	case text == "", text == "-", strings.HasSuffix(text, ":"):
		return false
	case strings.Contains(text, "\n") && (inFlow || n.inFlow):
		return false
	}
	return !inFlow || !strings.ContainsAny(text, yamlFlowIndicators) && text[0] != ':'
}

// key returns a key called name, spelt as node is if that can stand on one line.
func (o *yamlOutput) key(name string, node *yamlNode, inFlow bool) string {
	node = node.target()
	text := node.content()
	if node.isMergeKey() || !o.spend(len(text)) {
		return strconv.Quote(name)
	}
	if node.block != nil || !node.fits(inFlow) || strings.Contains(text, "\n") || startsLikeMarker(text) {
		text = strconv.Quote(name)
	}
	return yamlWords(o.tag(node), text)
}

// tag returns the tag of node as the base has to spell it.
func (o *yamlOutput) tag(node *yamlNode) string {
	if node.Style&yaml.TaggedStyle == 0 || node.file == o.base || !node.file.definesTags && !o.base.definesTags {
		return node.tag.of(node.file.text)
	}
	var b strings.Builder
	for _, c := range []byte(node.LongTag()) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"#%<>\\^`{|}", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return "!<" + b.String() + ">"
}
