package tree

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Names implements [param.Format]. An attribute also goes by its name without the @, a setting by its
// own name, and a part of a list's member by the path that leaves the member's key out.
func (f XML) Names(path []string) []string {
	names := f.dotted.Names(path)
	if parts := strings.Split(path[0], param.Join); len(parts) > 2 { // a setting, as Root has it
		root, tag, name := parts[0], parts[1], parts[2]
		names = append(names, name, root+"."+name, f.Fold(name))
		if len(parts) == 3 {
			parts = append(parts, "value")
		}
		names = append(names, name+"."+parts[3], root+"."+name+"."+parts[3])
		for _, part := range []string{parts[3], "@" + parts[3]} {
			names = append(names, root+"."+tag+"."+name+"."+part, root+"."+tag+"."+part)
		}
		return names
	}
	whole := strings.Join(path, ".")
	names = append(names, strings.Replace(strings.ReplaceAll(whole, param.Join, "."), ".@", ".", 1))
	if strings.Contains(whole, param.Join) {
		tags := make([]string, len(path))
		for i, key := range path {
			tags[i], _, _ = strings.Cut(key, param.Join)
		}
		names = append(names, f.Names(tags)...)
	}
	return names
}

// Reach says why no parameter of this file could ever go by name. It returns nil if one could.
func (d xmlDocument) Reach(name string) error {
	_, err := d.locate(name)
	return err
}

func (d xmlDocument) locate(name string) (route, error) {
	r, err := d.setting(name)
	if r == nil && err == nil {
		r, err = d.path(name)
	}
	if err != nil {
		return nil, err
	}
	known, _ := d.existing(r)
	if 0 < known && known < len(r) && isAttributeOrText(r[known-1].text) {
		return nil, param.Errorf(0, name, "%s is text, and has nothing under it", r[:known])
	}
	for i := known; i < len(r); i++ {
		tag, key, isMember := strings.Cut(r[i].text, param.Join)
		attribute, isAttribute := strings.CutPrefix(tag, "@")
		switch leaf := i > 0 && i == len(r)-1; {
		case isMember && (key == "" || !isXMLText(key)):
			return nil, param.Errorf(0, name, "%q cannot be the key of a <%s>", key, tag)
		case leaf && (tag == param.TextKey || isAttribute && isXMLName(attribute)):
		case r[i].isIndex():
			return nil, param.Errorf(0, name, "a name cannot lead into a list; name %s as a whole", r[:max(i, 1)])
		case !isXMLName(tag):
			return nil, param.Errorf(0, name, "%q is not the name of an XML element", tag)
		}
	}
	return r, nil
}

// path resolves a name that runs through the elements.
func (d xmlDocument) path(name string) (route, error) {
	r, err := d.resolve(name, d.step)
	if err != nil {
		return nil, err
	}
	if root := d.rootName(); root != "" && r[0].text != root && r[0].text != "" {
		return nil, param.Errorf(0, name, "a name starts with the root element, %s; did you mean %s?", root, d.meant(root, name, r))
	}
	return r, d.checkRoute(name, r)
}

// meant guesses what a name that does not start with the root stands for.
func (d xmlDocument) meant(root, name string, r route) string {
	guesses := []string{root + "." + name}
	if len(r) > 1 {
		guesses = append(guesses, root+name[r[0].end:])
	}
	for _, guess := range guesses {
		if d.document.Find(guess) != nil {
			return guess
		}
	}
	if found := nameEndingIn(d.root.Get(root), root, "."+r.String()); found != "" {
		return found
	}
	return guesses[0]
}

func nameEndingIn(n *param.Node, name, suffix string) string {
	if strings.HasSuffix(name, suffix) {
		return name
	}
	for f := range n.Fields() {
		if found := nameEndingIn(f.Value, name+"."+f.Name, suffix); found != "" {
			return found
		}
	}
	return ""
}

// listIn returns the list that the elements called tag make in n, or would make, or nil.
func (d xmlDocument) listIn(n *param.Node, tag string) *xmlList {
	if list := listsIn(n)[tag]; list != nil {
		return list
	}
	return knownList(d.settings.root, tag)
}

// step returns the key of n that name starts with. After the tag of a list comes the key of a member,
// which may be left out if there is only one.
func (d xmlDocument) step(n *param.Node, name string) (segment, error) {
	s, err := d.document.step(n, name)
	tag, _, isMember := strings.Cut(s.text, param.Join)
	list := d.listIn(n, tag)
	if err != nil || list == nil || s.end == len(name) || n == d.root {
		return s, err
	}
	all, err := segments(name)
	if err != nil || all[0].text != tag {
		return s, err
	}
	after := all[slices.IndexFunc(all, func(a segment) bool { return a.end > s.end }):]
	next := segment{text: tag + param.Join + all[1].text, end: all[1].end}
	whole := segment{text: tag + param.Join + joined(all[1:]), end: len(name)}
	switch holdsSettings := d.settings.open && tag == d.settings.tag && n == d.root.Get(d.settings.root); {
	case isMember && (list.value == "" || all[1].quoted || list.startsPart(n.Get(s.text), after)):
		return s, nil
	case isMember:
	case all[1].quoted:
		return next, nil
	case list.count == 0 && !holdsSettings:
		return s, nil
	case all[1].isIndex():
		return s, fmt.Errorf("a name cannot lead into a list; name a <%s> by its %s", tag, strings.TrimPrefix(list.key, "@"))
	case list.startsPart(list.first, after), n.Get(tag).Get(all[1].text) != nil:
		if list.count == 0 || n.Get(tag) != nil {
			return s, nil
		} else if list.count > 1 {
			return s, fmt.Errorf("there are several <%s> elements; name one by its %s, as in %s.%q.%s",
				tag, strings.TrimPrefix(list.key, "@"), tag, list.keyOf(list.first), joined(after))
		}
		return segment{text: list.firstKey, end: s.end}, nil
	case list.value == "":
		return next, nil
	}
	return whole, checkSegments(all, 1)
}

// nestedParts are the elements that hold others in a Maven or a servlet list's member.
var nestedParts = []string{"configuration", "activation", "properties", "repositories", "pluginRepositories", "releases", "snapshots", "init-param"}

// startsPart reports whether some segments name a part of a member, and not a key or more of one.
func (l *xmlList) startsPart(member *param.Node, rest []segment) bool {
	name := rest[0].text
	if l.value == "" {
		return part(member, name) != "" || slices.Contains(nestedParts, name) || len(rest) == 1 && l.count == 1
	}
	if name == l.value || name == strings.TrimPrefix(l.key, "@") || isPropertyPart(name) {
		return len(rest) == 1 || isAttributeOrText(rest[1].text)
	}
	return part(member, name) != ""
}

func isXMLName(name string) bool {
	token, _ := xml.NewDecoder(strings.NewReader("<" + name + ">")).RawToken()
	start, ok := token.(xml.StartElement)
	return ok && qualified(start.Name) == name
}

// isXMLText reports whether XML can hold every character of text.
func isXMLText(text string) bool {
	return strings.Count(xmlEscaped(text), "\ufffd") == strings.Count(text, "\ufffd")
}
