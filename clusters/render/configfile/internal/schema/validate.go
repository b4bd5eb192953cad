package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	openapi "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
)

// maxFaults is how many faults an error spells out.
const maxFaults = 10

// Validate returns the faults of a file's parameters, in the order of their lines.
func (s *Schema) Validate(subject *param.Node) error {
	v := &validation{Schema: s, lines: map[string]int{}, shapes: map[string]*shape{}, unreadable: map[string]bool{}}
	v.check(s.root.spec, "", v.convert(subject, s.root, ""))
	if len(v.faults) == 0 {
		return nil
	}
	slices.SortFunc(v.faults, func(a, b param.Error) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	v.faults = slices.Compact(v.faults)
	var texts []string
	for _, fault := range v.faults[:min(len(v.faults), maxFaults)] {
		texts = append(texts, fault.Error())
	}
	if more := len(v.faults) - maxFaults; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(texts, "; "))
}

type validation struct {
	*Schema
	// These go by the names that the validator gives to values.
	lines      map[string]int
	shapes     map[string]*shape
	unreadable map[string]bool
	faults     []param.Error
}

func (v *validation) check(schema *spec.Schema, name string, value any) {
	for _, err := range validate.NewSchemaValidator(schema, nil, name, strfmt.Default).Validate(value).Errors {
		fault := param.Error{Name: name, Message: strings.Replace(err.Error(), " in body", "", 1)}
		unknown := false
		if e, ok := errors.AsType[*openapi.Validation](err); ok {
			fault.Name = strings.TrimPrefix(e.Name, ".")
			fault.Message = strings.TrimPrefix(fault.Message, e.Name+" ")
			if key, ok := e.Value.(string); ok && e.Code() == openapi.UnallowedPropertyCode {
				fault.Message = "the schema does not allow it" + v.hint(fault.Name, key)
				fault.Name, unknown = child(fault.Name, key), true
			}
		}
		if fault.Line = v.lines[fault.Name]; unknown || !v.unreadable[fault.Name] {
			v.faults = append(v.faults, fault)
		}
	}
}

func (v *validation) hint(parent, key string) string {
	h := v.shapes[parent]
	if h == nil || h.spec == nil {
		return ""
	}
	var names []string
	for name := range h.spec.Properties {
		names = append(names, name)
	}
	if near := suggest.Near(key, names); len(near) > 0 {
		return " (did you mean " + near[0] + "?)"
	}
	return ""
}

func child(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// convert returns n as the validator needs it: text takes the declared type, and names the schema's spelling.
func (v *validation) convert(n *param.Node, h *shape, name string) any {
	if name != "" {
		v.lines[name] = n.Line
	}
	delete(v.unreadable, name) // which an earlier value of the name may have been
	if !h.is("object") && h.properties == nil {
		n = n.Plain()
	}
	untyped := n.Kind == param.Text || n.Kind == param.Valueless || n.Element
	switch {
	case n.Kind == param.Expression:
		v.unreadable[name] = true // its value is not known
	case n.Kind == param.List:
		return v.list(n.Items, h, name)
	case h.is("array") && (n.Kind == param.Repeated || untyped || n.Block):
		return v.list(n.Each(), h, name)
	case n.Kind == param.Repeated:
		last := len(n.Items) - 1
		for _, item := range n.Items[:last] {
			v.check(h.spec, name, v.convert(item, h, name))
		}
		return v.convert(n.Items[last], h, name)
	case n.Element && len(h.types) > 0 && !h.is("object") && n.Get(param.TextKey) != nil:
		return v.convert(n.Get(param.TextKey), h, name)
	case n.Kind == param.Map:
		v.shapes[name] = h
		object := map[string]any{}
		v.fill(object, h, name, n, param.Field{}, true)
		return object
	case untyped, n.Kind == param.String && h.unit != "" && h.is("integer"):
		return v.bounded(v.fromText(n, h, name), h, name)
	}
	return v.bounded(n.Value(), h, name)
}

// fill puts into object, which has the shape h, the entries of a map n that lies at a dotted name
// below it. It takes all of them, or only those that h has a dotted name for, and returns the rest.
func (v *validation) fill(object map[string]any, h *shape, name string, n *param.Node, at param.Field, all bool) *param.Node {
	rest := &param.Node{Line: n.Line, Element: n.Element, Block: n.Block}
	for f := range n.Nested().Fields() {
		key, value := child(at.Key, f.Key), f.Value
		described := h.names[key] != ""
		if value.Kind == param.Map && h.prefixes[key] {
			value = v.fill(object, h, name, value, param.Field{Key: key, Name: child(at.Name, f.Name)}, all && !described)
			if !described && value.Len() == 0 {
				continue
			}
		}
		if !described && !all {
			rest.Declare(f.Key, f.Name, value)
			continue
		}
		spelt := cmp.Or(h.names[key], child(at.Name, f.Name))
		full, own := child(name, spelt), h.property(key)
		if !described {
			if nested := h.entry(key); nested != nil { // a key with dots, which the schema spells as levels
				v.check(nested.spec, full, v.convert(value, nested, full))
			}
		}
		if earlier, twice := object[spelt]; twice { // once as a key with dots, and once nested
			v.check(own.spec, full, earlier)
		}
		object[spelt] = v.convert(value, own, full)
	}
	return rest
}

// bounded checks a number against its bounds, and returns it in a type that the validator handles.
func (v *validation) bounded(value any, h *shape, name string) any {
	checked := value
	switch n := value.(type) {
	case float64:
	case int64:
		if h.is("number") && !h.is("integer") {
			checked = float64(n) // or the validator would truncate multipleOf
		}
	case uint64:
		if h.spec.Format == "" && len(h.spec.Enum) == 0 && h.spec.MultipleOf == nil {
			checked = int64(math.MaxInt64) // only its type is left to check
		}
	case *big.Int:
		checked, _ = n.Float64()
	default:
		return value
	}
	for _, b := range h.bounds {
		if message := b.broken(value); message != "" {
			v.faults = append(v.faults, param.Error{Line: v.lines[name], Name: name, Message: message})
		}
	}
	return checked
}

func (v *validation) list(items []*param.Node, h *shape, name string) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = v.convert(item, cmp.Or(h.items, anything), fmt.Sprintf("%s[%d]", name, i))
	}
	return list
}

func (v *validation) fromText(n *param.Node, h *shape, name string) any {
	if n.Kind == param.Valueless {
		if h.is("string") && !h.is("boolean") {
			return "true"
		}
		return true
	}
	if h.is("integer") {
		if i, ok := v.text.Integer(name, n.Text, h.unit); ok {
			return i
		}
		if u, err := strconv.ParseUint(n.Text, 10, 64); err == nil && u > math.MaxInt64 {
			return u
		}
	}
	if f, ok := param.ParseFloat(n.Text); ok && h.is("number") {
		return f
	}
	if v.text.Real != nil && h.is("number") {
		if f, ok := v.text.Real(name, n.Text); ok {
			return f
		}
	}
	if b, ok := v.text.Bool(n.Text); ok && h.is("boolean") {
		return b
	}
	if len(h.spec.Type) > 0 && !h.is("string") {
		want := h.types[0]
		if h.unit != "" {
			want += " in the " + string(h.unit) + " format"
		}
		if hint := v.text.Hint[cmp.Or(string(h.unit), h.types[0])]; hint != "" {
			want += " (" + hint + ")"
		}
		v.unreadable[name] = true
		shown := fmt.Sprintf("%.100q", n.Text)
		if line := name + " " + n.Text; secret.Is(name, n.Text) || secret.Text(line) != line {
			shown = "the value"
		}
		v.faults = append(v.faults, param.Error{Line: n.Line, Name: name, Message: shown + " is not of type " + want})
	}
	return n.Text
}
