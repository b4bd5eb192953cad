package yamldoc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Decode fills target, a pointer, from a document, by the JSON names of its fields. Findings get
// paths that start with root. A value of the wrong type is reported and left out.
// An unknown field is left out too, and so is the first of two values for a key. Either loss is an error if the kind is closed or reading is strict.
//
// The document is rewritten to the form that any reader takes the same way: keys in their proper
// case and only once, and scalars of the type that their field has.
func (r *Reader) Decode(document *yaml.Node, root string, target any, closed bool) {
	d := decoder{Reader: r, root: root, closed: closed, target: reflect.TypeOf(target)}
	d.anywhere = strings.HasPrefix(manifest.Field(document, "apiVersion").Value, "anywhere.eks.amazonaws.com/")
	d.verbatim = d.target == reflect.TypeFor[*corev1.ConfigMap]()
	if err := assign(d.value(document, reflect.TypeOf(target), root), target); err != nil {
		r.Report(document.Line, finding.Errorf("doc-syntax", "", "the document does not fit its kind; compare it with one that works"))
	}
}

func assign(value, target any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, target)
}

type decoder struct {
	*Reader
	root   string
	closed bool
	target reflect.Type
	// anywhere is true for a document that EKS Anywhere reads, to which yes and no are booleans even in an untyped block.
	anywhere bool
	// verbatim is true for a document that an API server reads, which converts no value and minds the case of keys.
	verbatim bool
}

// name is a path as the author of the document sees it.
func (d decoder) name(path string) string {
	if path == d.root {
		return "the document"
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, d.root), ".")
}

var (
	untyped     = reflect.TypeFor[any]()
	unmarshaler = reflect.TypeFor[json.Unmarshaler]()

	schemaType = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	// schemaUnions may hold a schema. They decode themselves, and would drop its unknown fields without a word.
	schemaUnions = map[reflect.Type]bool{
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]():       true,
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():        true,
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray](): true,
	}
)

// value returns what n stands for in JSON, given that a t is wanted, or nil if it is no t.
func (d decoder) value(n *yaml.Node, t reflect.Type, path string) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := t.Kind()
	switch {
	case manifest.IsNull(n):
		return nil
	case t != untyped && !strings.HasPrefix(n.ShortTag(), "!!"):
		return d.refuse(n, path, "starts with !, which YAML takes for a tag; put it in quotes")
	case schemaUnions[t] && n.Kind == yaml.MappingNode:
		return d.value(n, schemaType, path)
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]() && n.Kind == yaml.SequenceNode:
		return d.value(n, reflect.SliceOf(schemaType), path)
	case decodesItself(t):
		value := d.value(n, untyped, path)
		if assign(value, reflect.New(t).Interface()) != nil {
			return d.refuse(n, path, "is not "+expectation(t))
		}
		return value
	case n.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map || t == untyped):
		return d.mapping(n, t, path)
	case n.Kind == yaml.SequenceNode && (kind == reflect.Slice || t == untyped):
		if kind == reflect.Slice {
			t = t.Elem()
		}
		items := make([]any, len(n.Content))
		for i, label := range labels(n.Content) {
			items[i] = d.value(n.Content[i], t, path+"["+label+"]")
		}
		return items
	case n.Kind == yaml.ScalarNode:
		if value, ok := d.scalar(n, t, path); ok {
			return value
		}
	}
	return d.refuse(n, path, fmt.Sprintf("is %s; make it %s", manifest.Describe(n), expectation(t)))
}

func (d decoder) refuse(n *yaml.Node, path, problem string) any {
	d.Report(n.Line, finding.Errorf("doc-syntax", path, "%s %s", d.name(path), problem))
	return nil
}

func expectation(t reflect.Type) string {
	switch t.Name() {
	case "Quantity":
		return "a quantity, such as 500m or 2Gi"
	case "IntOrString":
		return "a whole number or text"
	case "Unstructured":
		return "an object with apiVersion and kind"
	case "Time":
		return "a time, such as 2026-01-02T15:04:05Z"
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[[]byte]():
		return "text in base64"
	case reflect.PointerTo(t).Implements(unmarshaler):
		return "a valid " + t.Name()
	case kind == reflect.Struct || kind == reflect.Map:
		return `a mapping, with "key: value" on each line`
	case kind == reflect.Slice:
		return `a list, with "- " before each entry`
	case kind == reflect.String:
		return "text, in quotes if need be"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "a number"
	}
	return fmt.Sprintf("a whole number that fits in %d bits", t.Bits())
}

func (d decoder) mapping(n *yaml.Node, t reflect.Type, path string) map[string]any {
	object, at, spellings := map[string]any{}, map[string]int{}, map[string]bool{}
	var kept []*yaml.Node
	for key, value := range manifest.Entries(n) {
		if key.Kind != yaml.ScalarNode {
			d.refuse(key, path, "has "+manifest.Describe(key)+" as a key; put text such as {{.device_1}} in quotes")
			continue
		}
		if strings.HasPrefix(key.Value, "\u00A0") {
			d.Report(key.Line, finding.Errorf("doc-syntax", "", "the line is indented with no-break spaces; use plain spaces"))
			continue
		}
		written := key.Value
		child, childPath := d.member(t, key, path)
		if first, repeated := at[key.Value]; repeated {
			f := finding.Warnf("doc-duplicate", childPath,
				"%s is also set on line %d, and only this one counts; remove one of them", d.name(childPath), kept[first].Line)
			if d.Strict || d.closed && fingerprint(kept[first+1]) != fingerprint(value) {
				f.Severity = finding.Error
			}
			if !spellings[written] {
				f.Path = "" // EKS Anywhere takes a key again in another case, so package check must not make this an error
			}
			d.Report(key.Line, f)
			kept[first], kept[first+1] = key, value
		} else {
			at[key.Value], kept = len(kept), append(kept, key, value)
		}
		spellings[written] = true
		if child != nil {
			object[key.Value] = d.value(value, child, childPath)
		}
	}
	n.Content = kept
	return object
}

// member returns the type and path of what key holds in a t, and corrects the key's case. The type
// is nil for an unknown field.
func (d decoder) member(t reflect.Type, key *yaml.Node, path string) (reflect.Type, string) {
	switch kind := t.Kind(); {
	case kind == reflect.Interface || kind == reflect.Map && path == d.root:
		return untyped, path + "." + shown(key.Value)
	case kind == reflect.Map:
		return t.Elem(), path + "[" + shown(key.Value) + "]"
	}
	if name, field, ok := FieldOf(t, key.Value); ok {
		if d.verbatim && key.Value != name {
			d.Report(key.Line, finding.Warnf("doc-unknown-field", path+"."+name, "%s has no field %s; did you mean %s?", d.name(path), key.Value, name))
		}
		key.Value = name
		return field.Type, path + "." + name
	}
	// A status comes from a server, which may know more fields than we do.
	if !strings.HasPrefix(d.name(path), "status") {
		d.unknown(key, path, t)
	}
	return nil, path + "." + shown(key.Value)
}

func (d decoder) unknown(key *yaml.Node, path string, t reflect.Type) {
	f := finding.Finding{Rule: "doc-unknown-field", Severity: finding.Warning, File: d.File, Line: key.Line}
	if d.Strict || d.closed {
		f.Severity = finding.Error
	}
	d.found.AddLazily(f, func(f *finding.Finding) {
		name := shown(key.Value)
		hint := cmp.Or(suggest.Hint(name, slices.Collect(maps.Keys(fieldsOf(t)))), "; remove it, or check its indentation")
		if slices.Contains(fieldsOfSomeVersions(t), name) {
			hint = " here, though some versions of Kubernetes have one; only a plain manifest or a ComponentSet can pass it on"
		} else if d.closed {
			hint = ShapeOf(d.target).remedy(strings.TrimPrefix(path, d.root), name)
		}
		f.Path, f.Message = path+"."+name, fmt.Sprintf("%s has no field %s%s", d.name(path), name, hint)
	})
}

var keyText = regexp.MustCompile(`^[\pL\pN_./-]*`)

// shown cuts a key short where it stops looking like one: without a space after the colon, the
// value is part of the key.
func shown(key string) string {
	if start := keyText.FindString(key); start != key {
		return start + "…"
	}
	return key
}
