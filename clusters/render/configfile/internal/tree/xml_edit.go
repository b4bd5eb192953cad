package tree

import (
	"encoding/xml"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

type xmlDocument struct{ *document }

func (d xmlDocument) rootName() string { return strings.Join(children(d.root), "") }

func (d xmlDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(xmlDocument)
	switch ours, theirs := d.rootName(), o.rootName(); {
	case ours != "" && theirs != "" && ours != theirs:
		return "", param.Errorf(o.root.Get(theirs).Line, "", "the root element is <%s>, but the base's is <%s>", theirs, ours)
	case theirs != "" && strings.Trim(d.text, xmlSpace) == "":
		return o.original, nil
	}
	return d.document.Merge(o.document, onlyMissing)
}

func isXMLName(name string) bool {
	token, _ := xml.NewDecoder(strings.NewReader("<" + name + ">")).RawToken()
	start, ok := token.(xml.StartElement)
	return ok && qualified(start.Name) == name
}

// Update sets text, whatever type a schema declares.
func (d xmlDocument) Update(updates []param.Update, _ func([]string) string) (string, error) {
	return d.update(updates, d.locate, func(path []string, u param.Update) error {
		if strings.Count(xmlEscaped(*u.Value), "\ufffd") != strings.Count(*u.Value, "\ufffd") {
			return param.Errorf(0, u.Name, "the value has a control character that XML cannot hold")
		}
		n, text := d.root, &param.Node{Kind: param.Text, Text: *u.Value}
		for i, key := range path {
			leaf := i > 0 && i == len(path)-1
			name, isAttribute := strings.CutPrefix(key, "@")
			if leaf && (key == param.TextKey || isAttribute && isXMLName(name)) {
				return d.setText(path, text)
			}
			if !isXMLName(key) {
				return param.Errorf(0, u.Name, "%q is not the name of an XML element", key)
			}
			if next := n.Get(key); next == nil || !next.Element {
				if n.Get(param.TextKey) != nil && len(children(n)) == 0 {
					d.set(append(path[:i:i], param.TextKey), nil)
				}
				d.set(path[:i+1], &param.Node{Element: true})
			}
			n = n.Get(key)
		}
		for _, key := range children(n) {
			d.set(append(path, key), nil)
		}
		return d.setText(append(path, param.TextKey), text)
	})
}

func (d xmlDocument) setText(path []string, text *param.Node) error {
	if !param.Equal(d.at(path), text) {
		d.set(path, text)
	}
	return nil
}

func (d xmlDocument) Reach(name string) error {
	_, err := d.locate(name)
	return err
}

func (d xmlDocument) locate(name string) (route, error) {
	r, err := d.document.locate(name)
	if root := d.rootName(); err == nil && root != "" && r[0].text != root {
		return nil, param.Errorf(0, name, "a name starts with the root element, %s", root)
	}
	return r, err
}
