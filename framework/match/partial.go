package match

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// HaveFields matches an object that has all the fields of a partial one, given as YAML:
//
//	match.HaveFields(`spec: {replicas: 0, template: {spec: {containers: [{name: db, image: "db:2"}]}}}`)
//
// A field that is left out can be anything; null, written out, means that it must be absent, and [] or {} that it is empty.
// Entries of a list are paired by its merge key, or else by name, and others may stand among them.
// A list without a key must match entry by entry. Quantities compare by value. A field that the
// object's type does not have is an error, and so is a value of another type than the field's.
func HaveFields(partial string) types.GomegaMatcher {
	want, err := parsePartial(partial)
	return haveFields(object{fields: want}, err)
}

// HaveFieldsOf is [HaveFields] for a partial object in Go. A nil pointer and any other zero value can
// be anything, so `Replicas: new(int32(0))` asks for no replicas, and leaving it out does not care.
// An object of another kind is an error.
func HaveFieldsOf(partial runtime.Object) types.GomegaMatcher {
	objects, many, err := objectsOf(partial)
	if many {
		err = errors.New("it is a list")
	}
	if err != nil {
		return haveFields(object{}, err)
	}
	want := objects[0]
	if want.goType != nil {
		want.fields, _ = withoutZeros(want.fields, want.goType).(map[string]any)
	}
	if metadata, ok := partial.(*metav1.PartialObjectMetadata); ok { // which stands for any kind
		want = object{kind: metadata.Kind, fields: want.fields}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(want.fields)), func(key string) bool { return key != "kind" && key != "apiVersion" }) {
		want.fields = nil
	}
	return haveFields(want, nil)
}

func haveFields(partial object, err error) matcher {
	if err == nil && len(partial.fields) == 0 {
		err = errors.New("it has no field, so anything would match")
	}
	if err != nil {
		err = fmt.Errorf("the partial object: %w", err)
	}
	m := forObjects("have the wanted fields", func(obj object) (mismatches, error) {
		if err := sameKind(partial, obj); err != nil {
			return nil, err
		}
		s := shape{Type: cmp.Or(obj.goType, builtinType(obj), partial.goType)}
		if err := s.admits("", partial.fields, []any{obj.fields}); err != nil {
			return nil, fmt.Errorf("the partial object: %w", err)
		}
		if err := statusTells(partial, obj); err != nil {
			return nil, err
		}
		want, got, err := fieldsToCompare(partial, obj)
		if err != nil {
			return nil, err
		}
		// Only a failure pays for redaction.
		found, err := partly("", diff.Value{Real: want, Shown: want}, diff.Value{Real: got, Shown: got}, s)
		if len(found) == 0 {
			return nil, err
		}
		return partly("", s.redacted(want, obj.kind), s.redacted(got, obj.kind), s)
	})
	m.onlyLacks = onlyNulls(partial.fields)
	return m.unless(err)
}

func builtinType(obj object) reflect.Type {
	typed, err := kinds.BuiltInScheme().New(schema.FromAPIVersionAndKind(text(obj.get("apiVersion")), obj.kind))
	if err != nil {
		return nil
	}
	return reflect.TypeOf(typed).Elem()
}

// apiVersion is empty for a typed object that does not carry it, unless its kind is one of Kubernetes' own.
func (o object) apiVersion() string {
	if o.typed != nil && o.get("apiVersion") == nil {
		if kinds, _, err := kinds.BuiltInScheme().ObjectKinds(o.typed); err == nil {
			return kinds[0].GroupVersion().String()
		}
	}
	return text(o.get("apiVersion"))
}

func sameKind(partial, obj object) error {
	a, b := partial.apiVersion(), obj.apiVersion()
	switch {
	case partial.kind == "":
	case partial.kind != obj.kind:
		return fmt.Errorf("the partial object is a %s", partial.kind)
	case a != "" && b != "" && a != b:
		return fmt.Errorf("the partial object is of %s, and this one of %s", a, b)
	case partial.goType != nil && obj.goType != nil && partial.goType != obj.goType:
		return fmt.Errorf("the partial object is a %s of package %s", partial.kind, partial.goType.PkgPath())
	}
	return nil
}

// fieldsToCompare returns the fields of both, after making up for what an object does not store.
func fieldsToCompare(partial, obj object) (want, got map[string]any, err error) {
	want, got = maps.Clone(partial.fields), maps.Clone(obj.fields)
	if got["kind"], got["apiVersion"] = obj.kind, obj.apiVersion(); got["apiVersion"] == "" {
		if delete(want, "apiVersion"); len(want) == 0 {
			return nil, nil, errors.New("it does not carry its apiVersion, and the partial object has no other field")
		}
	}
	if texts, _ := want["stringData"].(map[string]any); len(texts) > 0 && obj.kind == "Secret" {
		got["stringData"], err = dataOf(obj)
	}
	return want, got, err
}

func partly(path string, want, got diff.Value, s shape) (mismatches, error) {
	differs := func() (mismatches, error) { return mismatches{diff.Between(path, want, got)}, nil }
	if w, g := jsonType(want.Real), jsonType(got.Real); s.Type == nil && want.Real != nil && got.Real != nil && w != g {
		// A field may take both a number and a text, so two that read differently just differ.
		if w == aMap || g == aMap || w == aList || g == aList || fmt.Sprint(want.Real) == fmt.Sprint(got.Real) {
			return nil, fmt.Errorf("%s is %s, and cannot be compared with %s", path, g, w)
		}
	}
	switch w := want.Real.(type) {
	case map[string]any:
		g, isMap := got.Real.(map[string]any)
		if !isMap && got.Real != nil || len(w) == 0 && (len(g) > 0 || got.Real == nil && s.pointer()) {
			return differs()
		}
		// A probe or a volume source that is not there has no field that is false, 0 or "".
		if got.Real == nil && s.pointer() && strings.HasPrefix(s.Elem().PkgPath(), "k8s.io/") && !onlyNulls(w) {
			if found, err := partlyMap(path, want, got, s); len(found) > 0 || err != nil {
				return found, err
			}
			return differs()
		}
		return partlyMap(path, want, got, s)
	case []any:
		g, isList := got.Real.([]any)
		if !isList && got.Real != nil || len(w) == 0 && len(g) > 0 {
			return differs()
		}
		if key := s.keyOf(entries(w)); key != nil && len(entries(w)) == len(w) {
			return partlyEach(len(w), func(i int) (mismatches, error) { return partlyEntry(path, want.Index(i), got, key, s.element()) })
		}
		if len(w) != len(g) {
			return differs()
		}
		return partlyEach(len(w), func(i int) (mismatches, error) {
			return partly(fmt.Sprintf("%s[%d]", path, i), want.Index(i), got.Index(i), s.element())
		})
	}
	if got.Real == nil && want.Real != nil && s.Type != nil && !s.pointer() && !s.inMap && reflect.ValueOf(want.Real).IsZero() {
		return nil, nil // Kubernetes leaves out such a field when it is false, 0 or ""
	}
	if s.is(reflect.TypeFor[resource.Quantity]()) {
		if quantity, err := resource.ParseQuantity(fmt.Sprint(want.Real)); err == nil && sameQuantity(quantity, got.Real) {
			return nil, nil
		}
	}
	if !diff.Same(want.Real, got.Real) {
		return differs()
	}
	return nil, nil
}

// onlyNulls reports whether a wanted value asks only that fields are absent or empty.
func onlyNulls(want any) bool {
	switch w := want.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(w)), func(field any) bool { return !onlyNulls(field) })
	case []any:
		return len(w) == 0
	}
	return want == nil
}

func partlyMap(path string, want, got diff.Value, s shape) (mismatches, error) {
	keys := slices.Sorted(maps.Keys(want.Real.(map[string]any)))
	return partlyEach(len(keys), func(i int) (mismatches, error) {
		child, _ := s.field(keys[i])
		return partly(diff.Child(path, keys[i]), want.Key(keys[i]), got.Key(keys[i]), child)
	})
}

func partlyEach(count int, check func(i int) (mismatches, error)) (all mismatches, err error) {
	for i := range count {
		found, err := check(i)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// partlyEntry is content with any entry of the right key: ports, for one, can share a number.
// Of variables that share a name, though, only the last counts.
func partlyEntry(path string, want, list diff.Value, key []string, s shape) (mismatches, error) {
	nameOf := func(entry any) string {
		fields, _ := entry.(map[string]any)
		return fmt.Sprint(object{fields: fields}.get(key...))
	}
	name, isEnv := nameOf(want.Real), strings.HasSuffix(path, ".env")
	path += "[" + name + "]"
	items, _ := list.Real.([]any)
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	var closest mismatches
	for i := range items {
		if names[i] != name || isEnv && slices.Contains(names[i+1:], name) {
			continue
		}
		found, err := partly(path, want, list.Index(i), s)
		if source := list.Index(i).Key("valueFrom"); isEnv && source.Real != nil && want.Key("value").Real == "" {
			found = append(found, diff.Between(path+".valueFrom", diff.Value{}, source)) // which has no value, but is not empty
		}
		if len(found) == 0 {
			return nil, err
		}
		if closest == nil || len(found) < len(closest) {
			closest = found
		}
	}
	if closest != nil {
		return closest, nil
	}
	return missing(path, "an entry", name, names), nil
}
