package tree

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// hclWriter edits the text by position: hclwrite searches a body for each attribute that it sets.
type hclWriter struct {
	splicer
	// hcl1 and hcl2 say which versions read the file.
	hcl1, hcl2 bool
	// needsHCL1 is set by a name that HCL 2 cannot spell.
	needsHCL1 bool
	err       error
}

func (s *hclSyntax) write(text string, root *param.Node) (revision, error) {
	w := hclWriter{hcl1: s.asHCL1 != nil, hcl2: !s.onlyHCL1}
	w.body(root, "")
	if w.needsHCL1 && w.hcl2 { // the strings must be written for HCL 1 too
		w = hclWriter{hcl1: true}
		w.body(root, "")
	}
	// A heredoc is not closed without the line break after its mark.
	endsInOne := slices.ContainsFunc(w.edits, func(e edit) bool { return e.end == len(text) && endsInHeredoc(e.text) })
	return revision{w.edits, editsEnd(w.edits, text) || endsInOne || endsInHeredoc(text)}, w.err
}

// body edits the file, a block or an object, whose items are indented by indent.
func (w *hclWriter) body(n *param.Node, indent string) {
	source := hclOf(n)
	var added strings.Builder
	var deleted []*param.Node
	grows := false
	for _, f := range n.History() {
		if f.Old == nil {
			if f.Value != nil {
				added.WriteString(w.item(f.Key, f.Value, indent, !source.block))
			}
			continue
		}
		first := hclOf(f.Old.Each()[0])
		if start, startsLine := margin(source.text, first.item.start); startsLine {
			indent = indentation(source.text[start:])
		}
		switch {
		case f.Value == f.Old:
			if f.Value.Edited {
				w.body(f.Value, indent+"  ")
			}
			continue
		case f.Value == nil:
			deleted = append(deleted, f.Old.Each()[0])
		case !first.block && f.Value.Kind != param.Repeated && !isHCLBlock(f.Value):
			grows = w.value(first, w.expression(f.Value, indent)) || grows
		default:
			w.replace(first.lines(), w.item(f.Key, f.Value, indent, !source.block))
			w.dropComma(first)
			grows = true
		}
		deleted = append(deleted, f.Old.Each()[1:]...)
	}
	w.erase(source.text, deleted)
	if added.Len() > 0 || grows {
		w.grow(source, added.String(), indent)
	}
}

// value replaces the expression of an attribute, and reports whether it broke the line after it.
func (w *hclWriter) value(old *hclSource, text string) bool {
	rest := old.text[old.value.end:]
	breaks := endsInHeredoc(text) && rest[0] != '\n'
	if breaks {
		text += "\n"
	} else if hcl1Word(rest) != "" {
		text += " "
	}
	w.replace(old.value, text)
	return breaks
}

// grow adds lines at the end of a block or an object, and puts its closing brace on a line of its own.
func (w *hclWriter) grow(source *hclSource, added, indent string) {
	end, ownLine := margin(source.text, source.inside.end)
	if ownLine {
		w.insert(end, added)
		return
	}
	// In HCL 2, a block on one line holds one attribute at most.
	if first := skipBlanks(source.text, source.inside.start); first < end && source.block && !endsHCLLine(source.text[first:]) {
		w.replace(span{source.inside.start, first}, "")
		w.insert(source.inside.start, "\n"+indent)
	}
	w.edits = append(w.edits, edit{span{end, source.inside.end}, "\n" + added + strings.TrimSuffix(indent, "  "), true})
}

// dropComma deletes the comma after an item, wherever it stands.
func (w *hclWriter) dropComma(item *hclSource) {
	if at, found := item.comma(); found {
		w.replace(span{at, at + 1}, "")
	}
}

// erase deletes items of one body with their commas, and the lines that they leave empty.
func (w *hclWriter) erase(text string, items []*param.Node) {
	slices.SortFunc(items, func(a, b *param.Node) int { return hclOf(a).item.start - hclOf(b).item.start })
	var runs []span
	for _, n := range items {
		item := hclOf(n)
		w.dropComma(item)
		if last := len(runs) - 1; last >= 0 && runs[last].end == item.item.start {
			runs[last].end = item.end()
		} else {
			runs = append(runs, span{item.item.start, item.end()})
		}
	}
	for _, run := range runs {
		start, startsLine := margin(text, run.start)
		end, _ := margin(text, run.end)
		endsLine := endsHCLLine(text[run.end:])
		switch {
		case startsLine && endsLine:
			w.replace(span{start, lineEnd(text, run.end)}, "")
		case startsLine:
			w.replace(run, "")
		case text[start-1] == ',' && text[end-1] != ',' && (endsLine || text[run.end] == '}'):
			w.replace(span{start - 1, end}, "")
		case endsLine:
			w.replace(span{start, end}, "")
		case start == run.start && !strings.Contains("{,", text[start-1:start]): // its neighbours must not touch
			w.replace(run, " ")
		default:
			w.replace(run, "")
		}
	}
}

func endsInHeredoc(expression string) bool {
	last := strings.LastIndexByte(expression, '\n')
	if last < 0 || !strings.Contains(expression, "<<") {
		return false
	}
	mark := strings.TrimSpace(expression[last:])
	return isHCL2Name(mark) || hcl1Word("_"+mark) == "_"+mark
}

func isHCL2Name(name string) bool { return isASCIIName(name) || hclsyntax.ValidIdentifier(name) }

// isBare reports whether a name needs no quotes.
func (w *hclWriter) isBare(name string) bool {
	if w.hcl2 {
		return isHCL2Name(name)
	}
	return isASCIIName(name) && name != "true" && name != "false"
}

// item returns the lines of an attribute, of an entry in an object, or of the items with one name.
func (w *hclWriter) item(key string, n *param.Node, indent string, inObject bool) string {
	var b strings.Builder
	for _, n := range n.Each() {
		if source := hclOf(n); source != nil {
			b.WriteString(source.above + indent + source.copied())
			continue
		}
		parts := strings.Split(key, param.Join)
		isBlock := n.Kind == param.Map && (len(parts) > 1 || !inObject && !w.needsObject(n))
		name, bare := parts[0], w.isBare(parts[0])
		if !bare || inObject && name == "for" {
			name = w.quoted(name)
		}
		if !bare && !inObject || isBlock && inObject {
			w.needsHCL1 = true
		}
		if w.needsHCL1 && !w.hcl1 && w.err == nil || len(parts) > 1 && !isBlock {
			w.err = param.Errorf(0, strings.Join(parts, "."), "HCL cannot spell this as the name of an attribute")
		}
		if !isBlock {
			b.WriteString(indent + name + " = " + w.expression(n, indent) + "\n")
			continue
		}
		for _, label := range parts[1:] {
			name += " " + w.quoted(label)
		}
		b.WriteString(indent + name + " " + w.braces(n, indent, false) + "\n")
	}
	return b.String()
}

// needsObject reports whether a new map has a key that HCL 2 takes in an object but not in a block.
func (w *hclWriter) needsObject(n *param.Node) bool {
	for f := range n.Fields() {
		if name, _, _ := strings.Cut(f.Key, param.Join); w.hcl2 && !isHCL2Name(name) {
			return true
		}
	}
	return false
}

func (w *hclWriter) braces(n *param.Node, indent string, isObject bool) string {
	var b strings.Builder
	for f := range n.Fields() {
		b.WriteString(w.item(f.Key, f.Value, indent+"  ", isObject))
	}
	return "{\n" + b.String() + indent + "}"
}

func (w *hclWriter) expression(n *param.Node, indent string) string {
	if source := hclOf(n); source != nil {
		return source.value.of(source.text)
	}
	switch n.Kind {
	case param.Map:
		return w.braces(n, indent, true)
	case param.List:
		var items []string
		for _, item := range n.Items {
			items = append(items, w.expression(item, indent))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case param.String:
		return w.quoted(n.Text)
	case param.Null:
		if !w.hcl2 {
			w.err = param.Errorf(0, "", "HCL 1 has no null")
		}
		return "null"
	}
	return n.Text
}

func (w *hclWriter) quoted(s string) string {
	if !w.hcl2 {
		return hcl1String(s)
	}
	return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
}
