package tree

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func (JSON) write(text string, root *param.Node) (revision, error) {
	w := jsonWriter{text: text}
	layout := jsonLayout{colon: ": ", gap: " ", step: "  ", multiline: true}
	if source := jsonOf(root); source == nil {
		w.insert(len(text), layout.value(root)+"\n")
	} else {
		start, _ := margin(text, source.value.start)
		layout.indent = text[start:source.value.start]
		if layout.multiline = strings.Contains(source.value.of(text), "\n"); !layout.multiline {
			layout.colon, layout.gap = ":", ""
		}
		w.object(root, layout)
	}
	return revision{edits: w.edits}, nil
}

type jsonWriter struct {
	splicer
	text string
}

// jsonLayout is how the text around a value is laid out, and so how a new value is.
type jsonLayout struct {
	colon, gap string // between a key and its value, and after a comma within a line
	// indent is that of the line on which the value starts, and step what each level adds to it.
	indent, step string
	multiline    bool
}

// inside returns the layout of the member at source, in an object that has the layout l.
func (l jsonLayout) inside(source *jsonSource) jsonLayout {
	text := source.text
	start, startsLine := margin(text, source.key.start)
	before := text[start:source.key.start]
	if colon := text[source.key.end:source.value.start]; !strings.Contains(colon, "\n") {
		// More than one blank lines this value up with others, and would not suit a new one.
		l.colon, l.gap = ":", ""
		if !strings.HasSuffix(colon, ":") {
			l.colon, l.gap = ": ", " "
		}
		if colon == " : " {
			l.colon = colon
		}
	}
	if l.multiline = startsLine; startsLine {
		l.indent, l.step = before, cmp.Or(strings.TrimPrefix(before, l.indent), l.step)
	} else if strings.HasSuffix(text[:start], ",") {
		l.gap = before
	}
	return l
}

// object edits an object of the file.
func (w *jsonWriter) object(n *param.Node, outer jsonLayout) {
	b := braces{text: w.text, whole: jsonOf(n).value}
	layout := outer
	var added []string
	for _, f := range n.History() {
		if f.Old == nil {
			if f.Value != nil {
				added = append(added, layout.member(f))
			}
			continue
		}
		old := jsonOf(f.Old)
		b.members = append(b.members, braceMember{span: span{old.key.start, old.value.end}, deleted: f.Value == nil})
		switch layout = outer.inside(old); {
		case f.Value == nil:
		case f.Value != f.Old:
			w.replace(old.value, layout.replacing(old).value(f.Value))
		case f.Value.Edited:
			w.object(f.Value, layout)
		}
	}
	if len(b.members) == 0 {
		w.replace(b.whole, outer.replacing(jsonOf(n)).collection(n))
		return
	}
	b.gap = layout.gap
	b.edit(&w.splicer, added)
}

// replacing returns the layout of a value that takes the place of old. An array or an object that has
// members stays on one line, or on several.
func (l jsonLayout) replacing(old *jsonSource) jsonLayout {
	if text := old.value.of(old.text); len(text) > len("[]") && strings.ContainsAny(text[:1], "[{") {
		l.multiline = strings.Contains(text, "\n")
	}
	return l
}

func (l jsonLayout) member(f *param.Field) string {
	if source := jsonOf(f.Value); source != nil {
		return source.key.of(source.text) + l.colon + l.value(f.Value)
	}
	return quote(f.Key) + l.colon + l.value(f.Value)
}

// value returns the text of a new value. What the overlay has on one line is copied as it is.
func (l jsonLayout) value(n *param.Node) string {
	if source := jsonOf(n); source != nil && !n.Edited && !strings.Contains(source.value.of(source.text), "\n") {
		return source.value.of(source.text)
	}
	switch n.Kind {
	case param.Map, param.List:
		return l.collection(n)
	case param.String:
		return quote(n.Text)
	case param.Null:
		return "null"
	}
	return n.Text
}

func (l jsonLayout) collection(n *param.Node) string {
	inner := l
	inner.indent += l.step
	var parts []string
	for f := range n.Fields() {
		parts = append(parts, inner.member(f))
	}
	for _, item := range n.Items {
		parts = append(parts, inner.value(item))
	}
	open, closing := "{", "}"
	if n.Kind == param.List {
		open, closing = "[", "]"
	}
	if !l.multiline || len(parts) == 0 {
		return open + strings.Join(parts, ","+l.gap) + closing
	}
	return open + "\n" + inner.indent + strings.Join(parts, ",\n"+inner.indent) + "\n" + l.indent + closing
}
