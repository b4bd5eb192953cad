package redact

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// mostNames is how many members of a list a message names.
const mostNames = 20

// explainLength gives the length of a list or a map and the names of its members, where Gomega would print them whole.
// It returns false for any other value.
func (a Actual) explainLength(wish, negatedWish string, negated bool) (string, bool) {
	value, shown := reflect.ValueOf(a.value), reflect.ValueOf(a.shown)
	isList := value.Kind() == reflect.Map || value.Kind() == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8
	if !isList || a.opaque || shown.Kind() != value.Kind() {
		return "", false
	}
	if negated {
		wish = negatedWish
	}
	text := fmt.Sprintf("Expected %s, but it is %d", wish, value.Len())
	if names := a.memberNames(); names != "" {
		text += ": " + names
	}
	return text, true
}

// memberNames lists the names of the members of a list, or the keys of a map.
func (a Actual) memberNames() string {
	shown := reflect.ValueOf(a.shown)
	var names []string
	for key, member := range shown.Seq2() {
		if shown.Kind() == reflect.Map {
			member = key
		}
		if name := memberName(member); name != "" {
			names = append(names, name)
		}
	}
	if shown.Kind() == reflect.Map {
		slices.Sort(names)
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("(%d more)", len(names)-mostNames))
	}
	return a.found.known.Hide(strings.Join(names, ", "))
}

// namingFields are those by which Kubernetes tells the entries of a list apart. An object has its name in its metadata.
var namingFields = []string{"Name", "Metadata", "Object", "Type", "Key", "Hostname", "IP", "ContainerPort", "Port"}

// memberName returns what a member of a list is called, or "" if it has no name. A text or a number is its own name.
func memberName(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return memberName(v.Elem())
	case reflect.Struct, reflect.Map:
		for _, field := range namingFields {
			if part := partOf(v, field); part.IsValid() && !part.IsZero() {
				return memberName(part)
			}
		}
		return ""
	case reflect.Invalid, reflect.Slice, reflect.Array, reflect.Func, reflect.Chan:
		return ""
	}
	return fmt.Sprint(v)
}

// partOf returns the field of a struct, or the value in a map under the field's name in JSON.
func partOf(v reflect.Value, name string) reflect.Value {
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			if key.Kind() == reflect.String && strings.EqualFold(key.String(), name) {
				return value
			}
		}
	} else if field, ok := v.Type().FieldByName(name); ok {
		part, _ := v.FieldByIndexErr(field.Index) // behind a nil pointer there is none
		return part
	}
	return reflect.Value{}
}
