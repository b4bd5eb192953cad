package tree

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// settings describes the members right under the root that go by their own names, as the properties
// of Hadoop do.
type settings struct {
	root, tag string
	// open says that the file is made of them, so that any other name is a new one.
	open bool
}

func settingsOf(document *param.Node, text string) settings {
	name := strings.Join(children(document), "")
	if name == "" {
		return settings{hadoopRoot, hadoopProperty, true}
	}
	root := document.Get(name)
	if name == javaRoot && (listsIn(root)[javaEntry] != nil || strings.Contains(text[:xmlOf(root).whole.start], "properties.dtd")) {
		return settings{name, javaEntry, true}
	}
	// Logback and .NET also call their root configuration, but have other elements in it.
	isOther := func(key string) bool {
		tag, _, _ := strings.Cut(key, param.Join)
		return tag != hadoopProperty && tag != hadoopRoot && !strings.HasSuffix(tag, ":include")
	}
	list := listsIn(root)[hadoopProperty]
	open := list != nil && list.first.Get(list.key) != nil || name == hadoopRoot && !slices.ContainsFunc(children(root), isOther)
	return settings{name, hadoopProperty, open}
}

// setting returns the route to the setting that goes by name, with or without the root in front.
// It returns nil for a name that is a path of elements.
func (d xmlDocument) setting(name string) (route, error) {
	s, root := d.settings, d.root.Get(d.settings.root)
	to := func(key string) route { return route{{text: s.root}, {text: s.tag + param.Join + key}} }
	exists := func(key string) bool { return root.Get(s.tag+param.Join+key) != nil }
	if name != s.root && exists(name) {
		return to(name), nil
	}
	all, err := segments(name)
	if err != nil {
		return nil, nil //nolint:nilerr // a key may have the quote in it, and the path says so if none does
	}
	if root == nil && (d.root.Len() > 0 || all[0].text != s.root) {
		return nil, nil
	}
	if key := joined(all); key != s.root && exists(key) {
		return to(key), nil
	}
	if all[0].text == s.root {
		if len(all) == 1 || d.startsPath(root, name[all[0].end+1:]) && !exists(joined(all[1:])) {
			return nil, nil
		}
		all = all[1:]
	}
	var tail route
	if len(all) == 2 && all[0].quoted && isPropertyPart(all[1].text) {
		all, tail = all[:1], route{all[1]}
	}
	key := strings.Trim(joined(all), xmlSpace)
	if !s.open && !exists(key) {
		return nil, nil
	}
	if member := root.Get(s.tag + param.Join + key); member != nil && tail != nil && part(member, tail[0].text) != "" {
		tail[0].text = part(member, tail[0].text)
	}
	if err := checkSegments(all, 0); err != nil {
		return nil, param.Errorf(0, name, "%v", err)
	}
	return append(to(key), tail...), nil
}

// startsPath reports whether name starts with something in the root other than a setting.
func (d xmlDocument) startsPath(root *param.Node, name string) bool {
	s, _ := d.document.step(root, name)
	return s.text == d.settings.tag || isAttributeOrText(s.text) || root.Get(s.text) != nil || listsIn(root)[s.text] != nil
}

func isAttributeOrText(key string) bool { return key == param.TextKey || strings.HasPrefix(key, "@") }

// propertyNotes are the parts of a property that have no bearing on its value.
var propertyNotes = []string{"description", "source", "tag"}

func isPropertyPart(name string) bool {
	return name == "name" || name == "value" || name == hadoopFinal || isAttributeOrText(name) || slices.Contains(propertyNotes, name)
}
