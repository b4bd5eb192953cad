package tree

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

type tomlWriter struct {
	splicer
	err error
}

func (TOML) write(text string, root *param.Node) (revision, error) {
	var w tomlWriter
	w.table(root, "", "", len(terminated(text)))
	if text == "" {
		w.edits = []edit{{text: strings.TrimPrefix(w.apply(""), "\n")}}
	}
	return revision{w.edits, editsEnd(w.edits, text)}, w.err
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func tomlString(s string) string { return strings.ReplaceAll(quote(s), "\x7f", `\u007f`) }

func tomlKeyOf(f *param.Field) string {
	for _, n := range []*param.Node{f.Old, f.Value} {
		if n != nil && tomlOf(n) != nil {
			return tomlOf(n).key
		}
	}
	if bareKey.MatchString(f.Key) {
		return f.Key
	}
	return tomlString(f.Key)
}

// needsHeader reports whether a value is written under a header, not after a key.
func needsHeader(n *param.Node) bool {
	if source := tomlOf(n); source != nil {
		return source.style >= headed
	}
	return n.Kind == param.Map
}

// table edits a table of the file. path is its full name and prefix its name within its section, each
// with a final dot. New tables go at offset tables, unless it has a place of its own for them.
func (w *tomlWriter) table(n *param.Node, path, prefix string, tables int) {
	source := tomlOf(n)
	if source.style != dottedKey {
		prefix, tables = "", source.last
	}
	var assignments, sections strings.Builder
	for _, f := range n.History() {
		if f.Value == f.Old && (f.Value == nil || !f.Value.Edited) {
			continue
		}
		key := tomlKeyOf(f)
		switch {
		case f.Old != nil && f.Value != nil && tomlOf(f.Old).style == assigned:
			w.value(f, path+key)
		case f.Value == f.Old && (f.Value.Len() > 0 || tomlOf(f.Old).style == headed):
			w.table(f.Value, path+key+".", prefix+key+".", tables)
		case f.Value == nil:
			w.remove(f.Old)
		case f.Old != nil && tomlOf(f.Old).style == tableArray && needsHeader(f.Value):
			var b strings.Builder
			w.section(&b, f.Value, path+key)
			w.edits = append(w.edits, edit{tomlOf(f.Old.Items[0]).statement.empty(), strings.TrimPrefix(b.String(), "\n"), true})
			w.remove(f.Old)
		case needsHeader(f.Value):
			w.remove(f.Old)
			w.section(&sections, f.Value, path+key)
		default:
			w.remove(f.Old)
			w.assignment(&assignments, &sections, f.Value, path+key, prefix+key)
		}
	}
	added := sections.String()
	if source.style != implied {
		w.insert(source.end, assignments.String())
	} else if assignments.Len() > 0 {
		added = "\n[" + strings.TrimSuffix(path, ".") + "]\n" + assignments.String() + added
	}
	w.edits = append(w.edits, edit{span{tables, tables}, added, true})
}

func (s span) empty() span { return span{s.start, s.start} }

// remove deletes the statements that define n. The comment lines between them stay.
func (w *tomlWriter) remove(n *param.Node) {
	if n == nil {
		return
	}
	w.replace(tomlOf(n).statement, "")
	if tomlOf(n).style == assigned {
		return
	}
	for _, item := range n.Items {
		w.remove(item)
	}
	for _, f := range n.History() {
		w.remove(f.Old)
	}
}

func (w *tomlWriter) assignment(b, sections *strings.Builder, n *param.Node, path, key string) {
	source := tomlOf(n)
	switch {
	case needsHeader(n):
		w.section(sections, n, path)
	case source == nil, source.style == dottedKey && n.Len() == 0:
		b.WriteString(key + " = " + w.inline(n, path) + "\n")
	case source.style == dottedKey:
		for f := range n.Fields() {
			w.assignment(b, sections, f.Value, path+"."+tomlKeyOf(f), key+"."+tomlKeyOf(f))
		}
	default:
		b.WriteString(source.above + key + " = " + w.inline(n, path) + cmp.Or(source.trailing, "\n"))
	}
}

// section writes a new table, or array of tables, with its header.
func (w *tomlWriter) section(b *strings.Builder, n *param.Node, path string) {
	tables, header := []*param.Node{n}, "["+path+"]"
	if n.Kind == param.List {
		tables, header = n.Items, "["+header+"]"
	}
	for _, table := range tables {
		var assignments, sections strings.Builder
		for f := range table.Fields() {
			w.assignment(&assignments, &sections, f.Value, path+"."+tomlKeyOf(f), tomlKeyOf(f))
		}
		if source := tomlOf(table); source != nil && source.style == headed {
			b.WriteString("\n" + source.above + header + source.trailing)
		} else if assignments.Len() > 0 || sections.Len() == 0 {
			b.WriteString("\n" + header + "\n")
		}
		b.WriteString(assignments.String() + sections.String())
	}
}

// inline returns a value as it stands after a key.
func (w *tomlWriter) inline(n *param.Node, name string) string {
	if source := tomlOf(n); source != nil && source.style == assigned && !n.Edited {
		return source.value.of(source.text)
	}
	var parts []string
	switch n.Kind {
	case param.Map:
		for f := range n.Fields() {
			parts = append(parts, " "+tomlKeyOf(f)+" = "+w.inline(f.Value, name))
		}
		return "{" + strings.Join(parts, ",") + " }"
	case param.List:
		for _, item := range n.Items {
			parts = append(parts, w.inline(item, name))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case param.String:
		return tomlString(n.Text)
	case param.Null:
		w.err = param.Errorf(0, name, "TOML has no null")
	}
	return n.Text
}
