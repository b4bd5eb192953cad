package tree

import (
	"encoding/xml"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

type xmlWriter struct{ splicer }

func (XML) write(text string, root *param.Node) (revision, error) {
	var w xmlWriter
	for _, f := range root.History() {
		if f.Old == nil && f.Value != nil {
			w.insert(len(text), terminated(text)[len(text):]+xmlContent(f.Key, f.Value, "\n")+"\n")
		} else {
			w.change(f, "\n")
		}
	}
	return revision{edits: w.edits}, nil
}

// lineBreak returns the white space that puts the node at offset on its line, or "" if it shares one.
func lineBreak(text string, offset int) string {
	if start, startsLine := margin(text, offset); startsLine {
		return "\n" + text[start:offset]
	}
	return ""
}

// deeper returns the line break for the children of an element that follows gap.
func deeper(gap string) string {
	if gap == "" {
		return ""
	}
	return gap + "  "
}

// change edits an entry that the file has. gap is what separates it from its siblings.
func (w *xmlWriter) change(f *param.Field, gap string) {
	if f.Value == f.Old && (f.Value == nil || !f.Value.Edited) {
		return
	}
	if source := xmlOf(f.Old); source != nil {
		for _, twin := range source.overridden { // or one of them could come into force
			w.remove(twin)
		}
	}
	if f.Value == f.Old {
		w.element(f.Value, gap)
		return
	}
	for i, old := range f.Old.Each() {
		source := xmlOf(old)
		switch {
		case i > 0 || f.Value == nil:
			w.remove(old)
		case strings.HasPrefix(f.Key, "@"):
			w.replace(source.inside, xmlQuoted(f.Value))
		default:
			w.replace(source.whole, xmlContent(f.Key, f.Value, gap))
		}
	}
}

func (w *xmlWriter) remove(n *param.Node) {
	at := xmlOf(n).whole
	if n.Element {
		at.start = max(0, at.start-len(lineBreak(xmlOf(n).text, at.start)))
	}
	w.replace(at, "")
}

func (w *xmlWriter) element(n *param.Node, outer string) {
	source := xmlOf(n)
	gap, hasChildren := deeper(outer), false
	var attributes, content strings.Builder
	for _, f := range n.History() {
		switch {
		case f.Old != nil:
			if old := f.Old.Each()[0]; old.Element {
				gap, hasChildren = lineBreak(source.text, xmlOf(old).whole.start), hasChildren || f.Value != nil
			}
			w.change(f, gap)
		case f.Value == nil:
		case lastOfList(n, f.Key) != nil:
			last := xmlOf(lastOfList(n, f.Key)).whole
			own := lineBreak(source.text, last.start)
			w.insert(last.end, own+xmlContent(f.Key, f.Value, own))
		default:
			hasChildren = writeXMLEntry(&attributes, &content, f, gap) || hasChildren
		}
	}
	w.insert(source.attributes, attributes.String())
	if content.Len() == 0 {
		return
	}
	end := source.inside.start + len(strings.TrimRight(source.inside.of(source.text), xmlSpace))
	if hasChildren && gap != "" && end == source.inside.end {
		content.WriteString(outer)
	}
	if source.selfClosing {
		w.replace(span{source.attributes, source.whole.end}, ">"+content.String()+"</"+source.name+">")
	} else {
		w.insert(end, content.String())
	}
}

// lastOfList returns the element of n that a new member with this key follows, since a schema may want
// the elements of one tag together. It returns nil for what goes last, as a property must to have the last word.
func lastOfList(n *param.Node, key string) *param.Node {
	tag, _, _ := strings.Cut(key, param.Join)
	if list := listsIn(n)[tag]; list == nil || list.lastWins || isAttributeOrText(list.key) {
		return nil
	}
	siblings := listed(n).Get(tag).Each()
	return siblings[len(siblings)-1]
}

// writeXMLEntry writes a new attribute, text or child, and reports whether it was a child.
func writeXMLEntry(attributes, content *strings.Builder, f *param.Field, gap string) bool {
	if name, ok := strings.CutPrefix(f.Key, "@"); ok {
		attributes.WriteString(" " + name + "=" + xmlQuoted(f.Value))
		return false
	}
	if f.Key != param.TextKey {
		content.WriteString(gap)
	}
	content.WriteString(xmlContent(f.Key, f.Value, gap))
	return f.Key != param.TextKey
}

// xmlContent returns a text, or the elements called key.
func xmlContent(key string, n *param.Node, gap string) string {
	var parts []string
	tag, _, _ := strings.Cut(key, param.Join)
	for _, n := range n.Each() {
		switch source := xmlOf(n); {
		case source != nil && source.above != "":
			parts = append(parts, source.above, source.whole.of(source.text))
		case source != nil:
			parts = append(parts, source.whole.of(source.text))
		case !n.Element:
			parts = append(parts, xmlEscaped(n.Text))
		default:
			var attributes, content strings.Builder
			end := ""
			for f := range n.Fields() {
				if writeXMLEntry(&attributes, &content, f, deeper(gap)) {
					end = gap
				}
			}
			parts = append(parts, "<"+tag+attributes.String()+">"+content.String()+end+"</"+tag+">")
		}
	}
	if key == param.TextKey {
		return strings.Join(parts, "<!---->") // runs of text stay apart
	}
	return strings.Join(parts, gap)
}

func xmlQuoted(n *param.Node) string {
	if source := xmlOf(n); source != nil {
		return source.inside.of(source.text)
	}
	return `"` + xmlEscaped(n.Text) + `"`
}

func xmlEscaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder does not fail
	return b.String()
}
