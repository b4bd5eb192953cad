package param

import (
	"slices"
	"strings"
)

// Change is a parameter that was added, removed or changed.
type Change struct {
	Path []string // the keys that lead to it
	Name string
	Line int // in the newer file; 0 if it was removed
}

// Diff lists the parameters that differ between two Maps, either of which may be nil.
func Diff(before, after *Node) []Change {
	return diffFields(nil, before, after, nil, nil)
}

func diffFields(changes []Change, before, after *Node, path, names []string) []Change {
	visit := func(f *Field) {
		changes = diff(changes, before.Get(f.Key), after.Get(f.Key), append(path, f.Key), append(names, f.Name))
	}
	for f := range after.Fields() {
		visit(f)
	}
	for f := range before.Fields() {
		if after.Get(f.Key) == nil {
			visit(f)
		}
	}
	return changes
}

func diff(changes []Change, before, after *Node, path, names []string) []Change {
	isMap := func(n *Node) bool { return n != nil && n.Kind == Map }
	isLeaf := func(n *Node) bool { return n != nil && n.Kind != Map }
	// A map is a parameter in its own right only when it is empty and comes or goes.
	emptyMap := (before == nil || after == nil) && before.Len()+after.Len() == 0
	if emptyMap || (isLeaf(before) || isLeaf(after)) && !Equal(before, after) || reordered(before, after) {
		c := Change{Path: slices.Clone(path), Name: strings.TrimSuffix(strings.Join(names, "."), "."+TextKey)}
		if after != nil {
			c.Line = after.Line
		}
		changes = append(changes, c)
	}
	if isMap(before) || isMap(after) {
		changes = diffFields(changes, before, after, path, names)
	}
	return changes
}

// reordered reports whether the keys that two Maps share, and whose order counts, stand in another order.
func reordered(a, b *Node) bool {
	if a == nil || b == nil {
		return false
	}
	shared := func(n, other *Node) []string {
		return slices.DeleteFunc(slices.Clone(n.Sequence), func(key string) bool { return other.Get(key) == nil })
	}
	return !slices.Equal(shared(a, b), shared(b, a))
}
