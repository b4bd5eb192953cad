package tree

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Update sets text, whatever type a schema declares.
func (d xmlDocument) Update(updates []param.Update, _ func([]string) string) (string, error) {
	return d.update(updates, d.locate, d.assign)
}

func (d xmlDocument) assign(path []string, u param.Update) error {
	if !isXMLText(*u.Value) {
		return param.Errorf(0, u.Name, "the value has a control character that XML cannot hold")
	}
	n, text := d.root, &param.Node{Kind: param.Text, Text: *u.Value}
	for i, key := range path {
		if isAttributeOrText(key) {
			d.setText(path, text)
			return nil
		}
		tag, own, isMember := strings.Cut(key, param.Join)
		leaf, list := i == len(path)-1, d.listIn(n, tag)
		if leaf && !isMember && listsIn(n)[tag] != nil {
			return param.Errorf(list.first.Line, u.Name, "it is a list; name one <%s> by its %s", tag, strings.TrimPrefix(list.key, "@"))
		}
		if next := n.Get(key); next == nil || !next.Element {
			if n.Get(param.TextKey) != nil && len(children(n)) == 0 {
				d.set(append(path[:i:i], param.TextKey), nil)
			}
			next = &param.Node{Element: true}
			if isMember {
				at, _ := d.form(n, list)
				next.Set(at, newPart(at, own))
			}
			d.set(path[:i+1], next)
		}
		if leaf && isMember {
			return d.assignMember(path, n, list, u)
		}
		n = n.Get(key)
	}
	for _, key := range children(n) {
		d.set(append(path, key), nil)
	}
	d.setText(append(path, param.TextKey), text)
	return nil
}

// assignMember sets the value of the member at path.
func (d xmlDocument) assignMember(path []string, parent *param.Node, list *xmlList, u param.Update) error {
	member := d.at(path)
	if list.value == "" {
		return param.Errorf(member.Line, u.Name, "it has no value of its own; name an element in it")
	}
	_, usual := d.form(parent, list)
	at := cmp.Or(list.valuePart(member), usual)
	switch old := member.Get(at); {
	case old != nil && old.Element && holdsMarkup(old):
		return d.assign(append(path, at), u)
	case old == nil || old.Kind == param.Repeated || partText(old).Text != *u.Value:
		// The element is replaced whole, since white space around the text is part of the value to Hadoop.
		d.set(append(path, at), newPart(at, *u.Value))
	}
	return nil
}

// form returns where a new member of a list in parent has its key and its value.
func (d xmlDocument) form(parent *param.Node, list *xmlList) (key, value string) {
	if list.first == nil || d.settings.open && parent == d.root.Get(d.settings.root) {
		return list.key, list.value
	}
	return part(list.first, list.key), cmp.Or(list.valuePart(list.first), list.value)
}

// newPart returns the attribute, the text or the element that holds text under key.
func newPart(key, text string) *param.Node {
	n := &param.Node{Kind: param.Text, Text: text}
	if isAttributeOrText(key) {
		return n
	}
	element := &param.Node{Element: true}
	element.Set(param.TextKey, n)
	return element
}

func (d xmlDocument) setText(path []string, text *param.Node) {
	if !param.Equal(d.at(path), text) {
		d.set(path, text)
	}
}
