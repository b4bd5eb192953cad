package tree

import "strings"

// yamlOpenScalar is a block scalar that no later line has ended yet. Having no closing mark, it takes in
// the indented comments and the empty lines that an edit brings next to it.
type yamlOpenScalar struct {
	yamlBlockScalar
	// outer is the column of the map or list that holds it.
	outer int
	// next is the offset of the line that follows it once the edits so far are made.
	next int
}

// stripHeader gives a scalar that is cut off the chomping indicator -, and returns the new header.
func (o *yamlOpenScalar) stripHeader(text string) string {
	o.cutOff, o.keep, o.strip = false, false, true
	return strings.ReplaceAll(o.header.of(text), "+", "") + "-"
}

// shifted notes that the scalar, which may be nil, has moved to the right.
func (o *yamlOpenScalar) shifted(by int) *yamlOpenScalar {
	if o != nil {
		o.indent, o.outer = o.indent+by, o.outer+by
	}
	return o
}

func (w *yamlEditor) openScalar(node *yamlNode) {
	w.open = &yamlOpenScalar{*node.block, node.indent, lineEnd(w.file.text, node.end)}
	if w.copying {
		w.terminateScalar()
	}
}

// terminateScalar lets a line break follow the open scalar without becoming a part of it.
func (w *yamlEditor) terminateScalar() {
	if o := w.open; o != nil && o.cutOff {
		w.replace(o.header, o.stripHeader(w.file.text))
	}
}

// closeScalar keeps the lines before limit out of the open scalar. It moves a comment to the left, and
// drops the empty lines that the scalar would count.
func (w *yamlEditor) closeScalar(limit int) {
	text := w.file.text
	for w.open != nil && w.open.next < limit {
		o := w.open
		blanks := span{o.next, skipBlanks(text, o.next)}
		depth, hasTab := blanks.end-blanks.start, strings.Contains(blanks.of(text), "\t")
		o.next = lineEnd(text, o.next)
		switch first := text[blanks.end]; {
		case first == '#' && (hasTab || depth >= o.indent):
			w.replace(blanks, w.pad(o.outer))
		case first != '\n':
		case o.keep && o.next <= w.file.size:
			w.replace(span{blanks.start, o.next}, "")
		case hasTab || depth > o.indent && !o.unsettled:
			w.replace(blanks, "")
		}
		if text[blanks.end] != '\n' || o.next > w.file.size {
			w.open = nil
		}
	}
}

// keepEntry ends the open scalar at the entry of a key or a list item.
func (w *yamlEditor) keepEntry(node *yamlNode) {
	w.closeScalar(node.entry)
	w.open = nil
}

// insertLines puts the lines of value at the start of a line.
func (w *yamlEditor) insertLines(at int, value yamlText) {
	w.closeScalar(at)
	w.terminateScalar()
	w.insert(at, value.lines)
	if w.open = value.open; w.open != nil {
		w.open.next = at
	}
	w.dropTabs(at)
}

// dropTabs unindents the empty lines and the comment at offset at where they have tabs. The parser takes
// those only after a plain scalar.
func (w *yamlEditor) dropTabs(at int) {
	for text := w.file.text; w.open == nil && at < w.limit; at = lineEnd(text, at) {
		blanks := span{at, skipBlanks(text, at)}
		first := text[blanks.end]
		if (first == '\n' || first == '#') && strings.Contains(blanks.of(text), "\t") {
			w.replace(blanks, "")
		}
		if first != '\n' {
			return
		}
	}
}

// needsFinalBreak reports whether the last line break of the edited text is a part of a value.
func (w *yamlEditor) needsFinalBreak() bool { return w.open != nil && !w.open.strip && !w.open.cutOff }
