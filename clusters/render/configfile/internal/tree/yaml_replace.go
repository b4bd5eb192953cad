package tree

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// replaceValue puts n in the place of old, which is a list item or the value of a key. What introduces old
// stays, and so do its anchor and its trailing comment.
func (w *yamlEditor) replaceValue(old *yamlNode, n *param.Node, isItem bool) {
	text := w.file.text
	value := w.value(n, yamlSlot{indent: old.indent, inFlow: old.inFlow, isItem: isItem, old: old})
	if old.Anchor != "" && !w.copying && !strings.HasPrefix(value.head, "&") && !strings.HasPrefix(value.head, "*") {
		value.head = yamlWords("&"+old.Anchor, value.head)
		w.define(old, true)
	}
	if isItem && old.start == old.lead+1 && text[old.end] == '\n' {
		value = value.compact(old.indent)
	}
	gap := text[old.lead:old.start]
	switch {
	case old.noColon && old.inFlow:
		w.insert(old.end, ": "+value.head)
	case old.noColon:
		value.lines = w.pad(old.indent) + ":" + spaced(value.head) + "\n" + value.lines
		w.insertLines(lineEnd(text, old.end), value)
	case old.isInline() && value.isInline() && (gap != "" || isItem):
		w.replaceHead(old.span, value.head)
		if !old.inFlow && old.isPlain() && strings.ContainsAny(value.head, `"'*[{`) {
			w.dropTabs(lineEnd(text, old.end))
		}
	case old.inFlow:
		w.replaceHead(span{old.lead, old.end}, spaced(value.head))
	case old.isInline() && !strings.Contains(gap, "#"):
		w.replaceHead(span{old.lead, old.end}, spaced(value.head))
		w.insertLines(lineEnd(text, old.end), value)
	default:
		w.replaceLines(old, value)
	}
}

// replaceHead keeps text apart from a comment that follows at directly.
func (w *yamlEditor) replaceHead(at span, text string) {
	if strings.HasPrefix(w.file.text[at.end:], "#") {
		text += " "
	}
	w.replace(at, text)
}

// replaceLines replaces a value that has lines of its own.
func (w *yamlEditor) replaceLines(old *yamlNode, value yamlText) {
	text := w.file.text
	start, end := lineEnd(text, old.lead), lineEnd(text, old.end)
	w.replaceHead(span{old.lead, old.headEnd()}, spaced(value.head))
	// The comments between the key and the first entry stay, unless a block scalar would take them in.
	if old.body >= start && old.propertiesEnd() < start && !value.isBlockScalar {
		start, _ = margin(text, old.body)
	}
	w.replace(span{start, end}, "")
	w.insertLines(end, value)
}

// yamlSlot is the place for a new value.
type yamlSlot struct {
	// indent is the column of the block map or list around it.
	indent         int
	inFlow, isItem bool
	// old is what stood there, if anything.
	old *yamlNode
}

// column returns where the entries of a block map or list go. They take the place of those of an old value
// of the same kind, or else stand step further in.
func (s yamlSlot) column(kind yaml.Kind, step int) int {
	switch {
	case s.isItem:
		return s.indent + len("- ")
	case s.old != nil && s.old.Kind == kind && s.old.isBlockCollection():
		return s.old.column()
	}
	return s.indent + step
}
