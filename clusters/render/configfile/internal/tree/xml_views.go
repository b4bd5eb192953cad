package tree

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Root returns every parameter. A setting stands beside the root element, under its own name, and is
// its value alone: which form it is written in and what its description says are no parameters.
func (d xmlDocument) Root() *param.Node {
	s, root := d.settings, d.root.Get(d.settings.root)
	list := listsIn(root)[s.tag]
	if list == nil {
		return d.root
	}
	view := &param.Node{Edited: d.root.Edited}
	rest := &param.Node{Element: true, Line: root.Line, Sequence: root.Sequence}
	for f := range root.Fields() {
		name, isSetting := strings.CutPrefix(f.Key, s.tag+param.Join)
		if !isSetting {
			rest.Declare(f.Key, f.Name, f.Value)
			continue
		}
		key, valuePart := s.root+param.Join+f.Key, list.valuePart(f.Value)
		view.Declare(key, name, list.valueOf(f.Value))
		for p := range f.Value.Fields() {
			switch bare := strings.TrimPrefix(p.Key, "@"); {
			case p.Key == valuePart, bare == strings.TrimPrefix(list.key, "@"), slices.Contains(propertyNotes, bare):
			case bare != hadoopFinal:
				view.Declare(key+param.Join+bare, name+"."+strings.TrimPrefix(p.Name, "@"), p.Value)
			case isFinal(f.Value):
				view.Declare(key+param.Join+bare, name+"."+bare, partText(p.Value))
			}
		}
	}
	view.Declare(s.root, s.root, rest)
	return view
}

// Subject gives each member of a list the name that the schema has for it. If the schema has none for
// any of them, they stay a list, except that settings go by their own names unless it describes the root.
func (d xmlDocument) Subject(described func(string) bool) *param.Node {
	s, root := d.settings, d.root.Get(d.settings.root)
	if root == nil {
		return d.root
	}
	list := listsIn(root)[s.tag]
	describesRoot := described(s.root) || list == nil && !s.open
	top, underRoot := &param.Node{}, &param.Node{Element: true, Line: root.Line}
	var settings []*param.Field
	for f := range root.Fields() {
		if name, isSetting := strings.CutPrefix(f.Key, s.tag+param.Join); isSetting && list != nil {
			settings = append(settings, &param.Field{Name: name, Value: list.valueOf(f.Value)})
			for _, bare := range []string{"value", hadoopFinal} {
				at, inner := part(f.Value, bare), name+"."+bare
				if at != "" && root.Get(f.Key+"."+bare) == nil && (described(inner) || described(s.root+"."+inner)) {
					settings = append(settings, &param.Field{Name: inner, Value: partText(f.Value.Get(at))})
				}
			}
		}
	}
	flatUnderRoot := describesRoot && slices.ContainsFunc(settings, func(f *param.Field) bool { return described(s.root + "." + f.Name) })
	for _, f := range settings {
		if !describesRoot || described(f.Name) {
			top.Declare(f.Name, f.Name, f.Value)
		}
		if flatUnderRoot {
			underRoot.Declare(f.Name, f.Name, f.Value)
		}
	}
	if !describesRoot {
		return top
	}
	for f := range describedView(root, s.root, described).Fields() {
		if tag, _, _ := strings.Cut(f.Key, param.Join); tag != s.tag || !flatUnderRoot || described(s.root+"."+s.tag) {
			underRoot.Declare(f.Key, f.Name, f.Value)
		}
	}
	top.Declare(s.root, s.root, underRoot)
	return top
}

// describedView returns an element whose lists have keys only where the schema names one of their members,
// and whose attributes lose their @ where the schema leaves it out.
func describedView(n *param.Node, name string, described func(string) bool) *param.Node {
	if !n.Element || listed(n) == n && !described(name) {
		return n
	}
	byKey := map[string]bool{}
	for f := range n.Fields() {
		if tag, _, isMember := strings.Cut(f.Key, param.Join); isMember && !byKey[tag] {
			byKey[tag] = described(name+"."+f.Name) && listsIn(n)[tag].first.Get(f.Key[len(tag)+1:]) == nil
		}
	}
	view := &param.Node{Element: true, Line: n.Line}
	for f := range n.Fields() {
		tag, _, isMember := strings.Cut(f.Key, param.Join)
		bare := strings.TrimPrefix(f.Key, "@")
		switch list, inner := listsIn(n)[tag], name+"."+f.Name; {
		case bare != f.Key && n.Get(bare) == nil && !described(inner) && described(name+"."+bare):
			view.Declare(bare, bare, f.Value)
		case list != nil && !byKey[tag]:
			if view.Get(tag) == nil {
				view.Declare(tag, tag, listed(n).Get(tag))
			}
		case isMember && list.value != "" && !described(inner+"."+list.value):
			view.Declare(f.Key, f.Name, list.valueOf(f.Value))
		case isMember || list == nil:
			view.Declare(f.Key, f.Name, describedView(f.Value, inner, described))
		}
	}
	return view
}

// Find returns the value of a list's member for the member's name, and the whole list for its tag.
func (d xmlDocument) Find(name string) *param.Node {
	r, err := d.locate(name)
	if err != nil {
		return nil
	}
	last := len(r) - 1
	parent := d.at(r[:last].keys())
	tag, _, isMember := strings.Cut(r[last].text, param.Join)
	switch n := parent.Get(r[last].text); {
	case isMember && n != nil:
		return d.listIn(parent, tag).valueOf(n)
	case isMember, parent == nil:
		return nil
	}
	return listed(parent).Get(tag)
}
