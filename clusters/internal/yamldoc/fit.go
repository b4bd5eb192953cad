package yamldoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/suggest"
)

// FlawKind says how a value departs from its type. Readers differ in which kinds they let pass.
type FlawKind int

// The kinds of flaw.
const (
	// WrongType is a value that no reader takes.
	WrongType FlawKind = iota
	// UnknownField is a key that the type does not have.
	UnknownField
	// WrongCase is a key that differs from a field's name only in the case of its letters.
	WrongCase
	// Unquoted is a number or a boolean where text is wanted.
	Unquoted
)

// Flaw is a place where a block does not fit its type. Its texts never quote a value.
type Flaw struct {
	Kind FlawKind
	// Path starts with the name of the block.
	Path string
	// Problem is a clause that names the field, and Remedy is a sentence.
	Problem, Remedy string
}

// Fit compares a block of JSON, which a document keeps untyped, with the type T that its consumer
// reads it into. It returns every flaw, and JSON that decodes into a T: that has no nulls, unknown
// fields or values of the wrong type, has unquoted text in quotes, and keeps the case of the keys.
func Fit[T any](name string, block []byte) (fitting []byte, flaws []Flaw) {
	var value any
	in := json.NewDecoder(bytes.NewReader(block))
	in.UseNumber()
	if in.Decode(&value) != nil {
		return []byte("null"), []Flaw{{WrongType, name, name + " is not JSON", "Encode it with encoding/json."}}
	}
	var f fitter
	fitting, _ = json.Marshal(f.value(value, reflect.TypeFor[T](), name)) // it holds nothing but decoded JSON
	return fitting, f.flaws
}

type fitter struct{ flaws []Flaw }

func (f *fitter) add(kind FlawKind, path, problem, remedy string) {
	f.flaws = append(f.flaws, Flaw{kind, path, problem, remedy})
}

// value returns what of value fits a t, or nil.
func (f *fitter) value(value any, t reflect.Type, path string) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := t.Kind()
	if reflect.PointerTo(t).Implements(unmarshaler) {
		kind = reflect.Invalid // only the type itself knows what it takes
	}
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		if kind == reflect.Struct || kind == reflect.Map {
			return f.object(value, t, path)
		}
	case []any:
		if kind == reflect.Slice {
			for i := range value {
				value[i] = f.value(value[i], t.Elem(), path+"["+strconv.Itoa(i)+"]")
			}
			return value
		}
	case json.Number, bool:
		if kind == reflect.String {
			f.add(Unquoted, path, path+" is a number or a boolean where text is wanted", "Put it in quotes.")
			return fmt.Sprint(value)
		}
	}
	if assign(value, reflect.New(t).Interface()) != nil {
		f.add(WrongType, path, path+" has a value of the wrong type", "Make it "+wanted(t, value)+".")
		return nil
	}
	return value
}

// wanted describes a t to the author of value, which is none.
func wanted(t reflect.Type, value any) string {
	if t == reflect.TypeFor[metav1.Duration]() {
		return "a duration with its unit, such as 90s, 5m or 1h30m"
	}
	if _, text := value.(string); text && t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64 {
		return expectation(t) + ", without quotes"
	}
	return expectation(t)
}

func (f *fitter) object(object map[string]any, t reflect.Type, path string) map[string]any {
	kept := make(map[string]any, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		member, at := f.member(t, key, path)
		if member == nil {
			continue
		}
		if value := f.value(object[key], member, at); value != nil {
			kept[key] = value
		}
	}
	return kept
}

// member returns the type and the path of what key holds in a t. The type is nil for an unknown field.
func (f *fitter) member(t reflect.Type, key, parent string) (reflect.Type, string) {
	path := Member(parent, key)
	if t.Kind() == reflect.Map {
		return t.Elem(), path
	}
	if name, field, ok := FieldOf(t, key); ok {
		if name != key {
			f.add(WrongCase, path, path+" is in the wrong case", "Write "+name+".")
		}
		return field.Type, path
	}
	remedy := "Remove it, or check its indentation."
	if near := suggest.Near(shown(key), slices.Collect(maps.Keys(fieldsOf(t)))); len(near) > 0 {
		remedy = "Did you mean " + near[0] + "?"
	}
	f.add(UnknownField, path, parent+" has no field "+shown(key), remedy)
	return nil, path
}

// Member returns the path of a key in an untyped block.
func Member(parent, key string) string {
	if key = shown(key); key == "" || strings.Contains(key, ".") {
		return parent + "[" + key + "]"
	}
	return parent + "." + key
}
