package tree

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func (d *document) Update(updates []param.Update, declared func([]string) string) (string, error) {
	return d.update(updates, d.locate, d.assign(declared))
}

// assign returns a function that sets a parameter to a value of the declared type.
func (d *document) assign(declared func([]string) string) func([]string, param.Update) error {
	return func(path []string, u param.Update) error {
		present := d.at(path)
		value := d.typed(*u.Value, declared(strings.Split(strings.Join(path, param.Join), param.Join)), present)
		if !param.Equal(present, value) {
			d.set(path, value)
		}
		return nil
	}
}

// update makes the deletions, and has assign make the other updates.
func (d *document) update(updates []param.Update, locate func(string) (route, error), assign func([]string, param.Update) error) (string, error) {
	for _, u := range updates {
		if err := u.Check(); err != nil {
			return "", err
		}
		r, err := locate(u.Name)
		if err != nil {
			return "", err
		}
		if u.Value == nil {
			d.remove(r)
		} else if err := assign(r.keys(), u); err != nil {
			return "", err
		}
	}
	return d.result()
}

// remove deletes a parameter, and the compound keys that start with its name.
func (d *document) remove(r route) {
	path := r.keys()
	for i, n := 0, d.root; i < len(path) && n != nil; i, n = i+1, n.Get(path[i]) {
		for _, key := range d.group(n, r[i:].String()) {
			d.set(append(path[:i:i], key), nil)
		}
	}
	if d.at(path) != nil {
		d.set(path, nil)
	}
}

// set changes the value at path, and makes the maps that lead to it.
func (d *document) set(path []string, value *param.Node) {
	n := d.root
	for i, key := range path {
		if c := d.compounds[n]; c != nil {
			c.add(key)
		}
		if i == len(path)-1 {
			n.Set(key, value)
		} else if next := n.Get(key); next == nil || next.Kind != param.Map {
			n.Set(key, &param.Node{})
		}
		n.Edited, n = true, n.Get(key)
	}
}

var typeNames = map[param.Kind]string{
	param.Int: "integer", param.Float: "float", param.Bool: "boolean", param.Date: "date",
	param.List: "array", param.Repeated: "array", param.Map: "object",
}

// typed gives text the declared type, or else that of the value it replaces. Text that does not read as
// that type is a string.
func (d *document) typed(text, declared string, present *param.Node) *param.Node {
	want := declared
	if present != nil && present.Kind == param.Repeated && present.Items[len(present.Items)-1].Kind != param.Map {
		present = present.Items[len(present.Items)-1] // the attribute that counts
	}
	if present != nil && (want == "" || want == "number" && present.Kind == param.Float) {
		want = typeNames[present.Kind]
	}
	if _, oneNumberType := d.syntax.(interface{ oneNumberType() }); oneNumberType && (want == "float" || want == "integer" && declared == "") {
		want = "number"
	}
	switch want {
	case "boolean":
		if b, ok := param.ParseBool(text); ok {
			return &param.Node{Kind: param.Bool, Text: strconv.FormatBool(b)}
		}
	case "integer", "number", "float":
		if n := d.number(text, want); n != nil {
			return n
		}
	case "date":
		if n := d.scalar(text); n != nil && n.Kind == param.Date && n.Text == text {
			return &param.Node{Kind: param.Date, Text: text}
		}
	case "array", "object":
		if n, err := readJSON(text); err == nil && typeNames[n.Kind] == want {
			return detached(n)
		}
		if n := d.scalar(text); n != nil && typeNames[n.Kind] == want && !strings.Contains(text, "\n") {
			return detached(n)
		}
	}
	return &param.Node{Kind: param.String, Text: text}
}

// number keeps the spelling of text where the format allows it.
func (d *document) number(text, want string) *param.Node {
	spellings := []string{text, text + ".0"}
	if i, ok := new(big.Int).SetString(text, 10); ok {
		spellings = []string{text, i.String(), i.String() + ".0"}
	} else if f, ok := param.ParseFloat(text); ok {
		spellings = append(spellings, strconv.FormatFloat(f, 'g', -1, 64))
	}
	for _, s := range spellings {
		n := d.scalar(s)
		if n != nil && n.Text == s && (n.Kind == param.Int && want != "float" || n.Kind == param.Float && want != "integer") {
			return &param.Node{Kind: n.Kind, Text: s}
		}
	}
	return nil
}

// detached copies a value without what ties it to the format that it was read in.
func detached(n *param.Node) *param.Node {
	c := &param.Node{Kind: n.Kind, Text: n.Text}
	for _, item := range n.Items {
		c.Items = append(c.Items, detached(item))
	}
	for f := range n.Fields() {
		c.Set(f.Key, detached(f.Value))
	}
	return c
}
