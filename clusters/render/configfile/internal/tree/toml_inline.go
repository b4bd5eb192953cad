package tree

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// value edits what stands after a key.
func (w *tomlWriter) value(f *param.Field, name string) {
	source := tomlOf(f.Old)
	if f.Value != f.Old || strings.Trim(source.value.of(source.text), "{ }") == "" {
		w.replace(source.value, w.inline(f.Value, name))
		return
	}
	table := tomlInline{tomlWriter: w, name: name}
	table.entries(f.Value, "")
	slices.SortFunc(table.members, func(a, b braceMember) int { return a.start - b.start })
	braces{text: source.text, whole: source.value, members: table.members, gap: " "}.edit(&w.splicer, table.added)
}

// tomlInline collects the members that an inline table keeps, loses and gains.
type tomlInline struct {
	*tomlWriter
	name    string
	members []braceMember
	added   []string
}

// entries goes through the inline table, or through a table that dotted keys with a prefix make in it.
func (t *tomlInline) entries(n *param.Node, prefix string) {
	for _, f := range n.History() {
		key := prefix + tomlKeyOf(f)
		switch {
		case f.Old != nil && f.Value != nil && tomlOf(f.Old).style == assigned:
			t.members = append(t.members, braceMember{span: tomlOf(f.Old).assignment})
			if f.Value != f.Old || f.Value.Edited {
				t.value(f, t.name)
			}
		case f.Value == f.Old && f.Value.Len() > 0:
			t.entries(f.Value, key+".")
		default:
			if t.drop(f.Old); f.Value != nil {
				t.added = append(t.added, key+" = "+t.inline(f.Value, t.name))
			}
		}
	}
}

// drop deletes the members that define n.
func (t *tomlInline) drop(n *param.Node) {
	switch {
	case n == nil:
	case tomlOf(n).style == assigned:
		t.members = append(t.members, braceMember{span: tomlOf(n).assignment, deleted: true})
	default:
		for _, f := range n.History() {
			t.drop(f.Old)
		}
	}
}
