package tree

import (
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func (d xmlDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(xmlDocument)
	switch ours, theirs := d.rootName(), o.rootName(); {
	case ours != "" && theirs != "" && ours != theirs:
		return "", param.Errorf(o.root.Get(theirs).Line, "", "the root element is <%s>, but the base's is <%s>", theirs, ours)
	case theirs != "" && strings.Trim(d.text, xmlSpace) == "":
		return o.original, nil
	}
	if root := d.rootName(); root == "clickhouse" || root == "yandex" {
		obeyClickHouse(d.root.Get(root), o.root.Get(root), onlyMissing)
	}
	if err := alignLists(d.root, o.root, onlyMissing); err != nil {
		return "", err
	}
	return d.document.Merge(o.document, onlyMissing)
}

// obeyClickHouse applies the attributes replace and remove of the overlay's elements to the base's.
// They do not say which of several siblings is meant, so a list is replaced whole.
func obeyClickHouse(base, overlay *param.Node, onlyMissing bool) {
	for f := range overlay.Fields() {
		removes := f.Value.Get("@remove") != nil
		switch ours := base.Get(f.Key); {
		case ours == nil, ours.Kind == param.Repeated:
		case !removes && f.Value.Get("@replace") == nil:
			obeyClickHouse(ours, f.Value, onlyMissing)
		case onlyMissing:
			overlay.Set(f.Key, nil)
		case removes && !param.Equal(ours, f.Value):
			base.Set(f.Key, nil)
			overlay.Set(f.Key, nil)
		default:
			f.Value.Whole = true
		}
	}
}

// alignLists prepares the lists in two elements, so that a merge key by key does the right thing.
func alignLists(base, overlay *param.Node, onlyMissing bool) error {
	if err := alignKeyless(base, overlay); err != nil {
		return err
	}
	for f := range overlay.Fields() {
		ours := base.Get(f.Key)
		if ours == nil || ours.Kind != param.Map || f.Value.Kind != param.Map || f.Value.Whole {
			continue
		}
		if tag, _, isMember := strings.Cut(f.Key, param.Join); isMember {
			list := listsIn(base)[tag]
			if onlyMissing && list.value != "" {
				overlay.Set(f.Key, nil) // the parameter is there, and gains no part
				continue
			}
			list.alignMember(ours, f.Value)
		}
		if err := alignLists(ours, f.Value, onlyMissing); err != nil {
			return err
		}
	}
	return nil
}

// alignKeyless settles the elements that have keys on one side only.
func alignKeyless(base, overlay *param.Node) error {
	for f := range overlay.Fields() {
		tag, _, isMember := strings.Cut(f.Key, param.Join)
		switch list := listsIn(base)[tag]; {
		case isMember && list == nil && base.Get(tag) != nil && !listsIn(overlay)[tag].lastWins:
			// The base's are a plain list, and so are the overlay's.
			overlay.Set(f.Key, nil)
			overlay.Set(tag, listed(overlay).Get(tag))
		case isMember, list == nil, base.Get(tag) != nil, list.first.Get(list.key) == nil, strings.HasPrefix(list.key, "@"):
			// Where the key is an attribute, as in Logback, an element without it means something else.
		default:
			overlay.Set(tag, nil)
			if err := list.adopt(overlay, tag, listed(overlay).Get(tag).Each()); err != nil {
				return err
			}
		}
	}
	return nil
}

// adopt gives the overlay's siblings the keys of the base's list. One that has no key stands for the
// base's member if each side has only one.
func (l *xmlList) adopt(overlay *param.Node, tag string, siblings []*param.Node) error {
	for _, n := range siblings {
		switch key := l.keyOf(n); {
		case key != "":
			if overlay.Get(tag+param.Join+key) == nil {
				overlay.Set(tag+param.Join+key, n)
			}
		case l.count == 1 && len(siblings) == 1:
			overlay.Set(l.firstKey, n)
		case n.Len() > 0:
			return param.Errorf(n.Line, "", "this <%s> does not say which one it is; give it a <%s>, as the base's have", tag, l.key)
		}
	}
	return nil
}

// alignMember patches the parts of a member that can be written in two forms, and takes them out of theirs.
func (l *xmlList) alignMember(ours, theirs *param.Node) {
	if at := part(theirs, l.key); at != "" {
		theirs.Set(at, nil)
	}
	patch := func(from, to string) {
		if from == "" || to == "" || to == param.TextKey || holdsMarkup(ours.Get(to)) || holdsMarkup(theirs.Get(from)) {
			return
		}
		if value := theirs.Get(from); !l.sameText(ours.Get(to), value) {
			if from != to {
				value = newPart(to, partText(value).Text)
			}
			ours.Set(to, value)
		}
		theirs.Set(from, nil)
	}
	if l.value != "" {
		patch(l.valuePart(theirs), l.valuePart(ours))
		patch(part(theirs, hadoopFinal), part(ours, hadoopFinal))
	}
}

func (l *xmlList) sameText(a, b *param.Node) bool {
	if !l.lastWins && (a.Kind == param.Repeated || b.Kind == param.Repeated) {
		return param.Equal(a, b)
	}
	return partText(a).Text == partText(b).Text
}
