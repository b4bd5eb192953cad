package redact

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/secret"
)

// copier makes copies of Go values that have the same types and no secrets. It cannot change unexported fields.
type copier struct {
	rewriter
	// fields holds the names of the fields that are secret because of their type or tag, as the values so far have had them.
	fields map[string]bool
	// open holds the pointers that are being followed.
	open map[any]bool
}

func newCopier(replace, rest func(string) string, fields map[string]bool) *copier {
	c := &copier{rewriter: rewriter{replace: replace, rest: rest}, fields: fields, open: map[any]bool{}}
	c.other = func(name string, value any) any { return c.copy(value, name, false) }
	return c
}

// copy copies what goes under a name. With all, every text in it is a secret, other than the keys.
func (c *copier) copy(value any, name string, all bool) any {
	if value == nil {
		return nil
	}
	return c.clone(reflect.ValueOf(value), name, all).Interface()
}

func (c *copier) clone(v reflect.Value, name string, all bool) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	if v.Kind() != reflect.Struct && v.IsZero() {
		return out
	}
	if _, ok := reflect.TypeAssert[types.GomegaMatcher](v); ok && v.Kind() != reflect.Interface && !gomegas(v.Type()) {
		if all {
			c.note(v, 3)
		}
		return out
	}
	switch v.Kind() {
	case reflect.String:
		out.SetString(c.cloneText(v.String(), name, all))
	case reflect.Interface:
		out.Set(c.clone(v.Elem(), name, all))
	case reflect.Pointer:
		if key := v.Interface(); !c.open[key] {
			c.open[key] = true
			defer delete(c.open, key)
			out.Set(reflect.New(v.Type().Elem()))
			out.Elem().Set(c.clone(v.Elem(), name, all))
		}
	case reflect.Slice:
		c.cloneSlice(out, v, name, all)
	case reflect.Map:
		c.cloneMap(out, v, name, all)
	case reflect.Struct:
		if gomegas(v.Type()) {
			c.cloneMatcher(out, name, all)
		} else {
			c.cloneStruct(out, name, all)
		}
	}
	return out
}

func (c *copier) cloneText(text, name string, all bool) string {
	if all {
		return c.replace(text)
	}
	return c.text(name, text)
}

func (c *copier) cloneSlice(out, v reflect.Value, name string, all bool) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		if v.Len() > 0 {
			out.SetBytes([]byte(c.cloneText(string(v.Bytes()), name, all)))
		}
		return
	}
	out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
	args := make([]string, v.Len())
	for i := range args {
		args[i], _ = reflect.TypeAssert[string](v.Index(i))
	}
	for i, arg := range secret.Args(args, c.replace) {
		if arg != args[i] && !all {
			out.Index(i).Set(reflect.ValueOf(c.finish(arg)))
		} else {
			out.Index(i).Set(c.clone(v.Index(i), name, all))
		}
	}
}

func (c *copier) cloneMap(out, v reflect.Value, name string, all bool) {
	if fields, ok := reflect.TypeAssert[map[string]any](v); ok && !all {
		if fields["kind"] == "Secret" {
			c.fields["data"], c.fields["stringData"] = true, true
		}
		out.Set(reflect.ValueOf(c.object(name, fields)))
		return
	}
	out.Set(reflect.MakeMapWithSize(v.Type(), v.Len()))
	ofMatchers := v.Type().Elem() == reflect.TypeFor[types.GomegaMatcher]() // as gstruct has them
	for key, item := range v.Seq2() {
		field := keyText(key)
		out.SetMapIndex(key, c.clone(item, nameOf(name, "", field), all || ofMatchers && c.fields[field]))
	}
}

func keyText(key reflect.Value) string {
	if key.Kind() == reflect.Interface {
		key = key.Elem()
	}
	if key.Kind() != reflect.String {
		return ""
	}
	return key.String()
}

func (c *copier) cloneStruct(out reflect.Value, name string, all bool) {
	variable := ""
	for field, value := range out.Fields() {
		if field.Name == "Name" || field.Name == "Key" {
			variable = cmp.Or(variable, keyText(value))
		}
	}
	if container, ok := reflect.TypeAssert[*corev1.Container](out.Addr()); ok && len(container.Args) > 0 {
		container.Args = secret.Args(slices.Concat(container.Command, container.Args), c.replace)[len(container.Command):]
	}
	for field, value := range out.Fields() {
		hidden := field.Tag.Get("fill") == "secret" || out.Type() == reflect.TypeFor[corev1.Secret]() && strings.HasSuffix(field.Name, "Data")
		if hidden {
			c.fields[field.Name] = true
		}
		switch {
		case !field.IsExported() && field.Anonymous && value.Kind() == reflect.Struct:
			c.cloneEmbedded(value, name, all)
		case !value.CanSet():
		case hidden && (value.CanInt() || value.CanUint()):
			value.SetZero()
		default:
			value.Set(c.clone(value, nameOf(name, variable, field.Name), all || hidden))
		}
	}
}

// cloneEmbedded reaches the exported fields of an embedded struct whose own type is not exported.
func (c *copier) cloneEmbedded(out reflect.Value, name string, all bool) {
	for field, value := range out.Fields() {
		if value.CanSet() {
			value.Set(c.clone(value, nameOf(name, "", field.Name), all || field.Tag.Get("fill") == "secret"))
		}
	}
}

// gomegas reports whether a type is one of Gomega's own matchers, which have what they want in exported fields.
func gomegas(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.PkgPath() == "github.com/onsi/gomega/matchers" || t.PkgPath() == "github.com/onsi/gomega/gstruct"
}

// cloneMatcher redacts what one of Gomega's matchers wants, and drops what it remembers of its last match.
func (c *copier) cloneMatcher(out reflect.Value, name string, all bool) {
	original := reflect.New(out.Type()).Elem()
	original.Set(out)
	if !strings.HasPrefix(out.Type().Name(), "WithTransform") && !strings.HasPrefix(out.Type().Name(), "Satisfy") {
		out.SetZero() // those two keep the type of their function's argument
	}
	for _, selector := range []string{"Field", "Key"} {
		if value := original.FieldByName(selector); value.IsValid() && keyText(value) != "" {
			name, all = NameAt(keyText(value)), all || c.hides(keyText(value))
		}
	}
	for field, value := range original.Fields() {
		switch field.Name {
		case "Field", "Key", "Comparator", "Reason", "Options", "Result":
			out.FieldByIndex(field.Index).Set(value)
		default:
			if field.IsExported() && (field.Name != "Args" || !all) {
				out.FieldByIndex(field.Index).Set(c.clone(value, name, all))
			}
		}
	}
}

// hides reports whether a path of Go fields leads into one that is secret by its type or tag.
func (c *copier) hides(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "."), func(field string) bool { return c.fields[field] })
}

// note tells replace of the texts in a matcher that cannot be copied, so that they can be taken out of its message.
func (c *copier) note(v reflect.Value, depth int) {
	switch {
	case v.Kind() == reflect.String:
		c.replace(v.String())
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		c.replace(string(v.Bytes()))
	case depth == 0:
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		c.note(v.Elem(), depth-1)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			c.note(field, depth-1)
		}
	}
}
