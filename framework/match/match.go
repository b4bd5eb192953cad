// Package match has Gomega matchers for Kubernetes objects.
//
//	c.StatefulSet("db").Should(match.BeReady(), match.HaveReplicas(3))
//	Expect(pod).To(match.HaveContainer("db", match.HaveImage("db:2")))
//
// A matcher takes a typed or an unstructured object. It also takes a slice of objects, which must not
// be empty and must all match. A parameter called want is either a plain value or a Gomega matcher.
//
// A failure lists each difference with its path, the wanted value and the value found. It never prints
// a whole object or a secret. A matcher that cannot judge what it is given returns an error, so that it
// fails when negated too. The matchers hold no state, so one can serve many tests at once.
package match

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
)

type mismatches = []diff.Mismatch

// matcher is every matcher of this package.
type matcher struct {
	wish       string // completes "Expected X to …"
	needsPods  bool
	eachMember bool                  // of a list, it judges each member alone
	onNodes    bool                  // it judges where pods run
	onlyLacks  bool                  // it asks only that fields are absent or empty
	parts      []types.GomegaMatcher // those that it passes a part of the value on to
	check      func(actual any) (mismatches, error)
}

func (m matcher) NeedsPods() bool { return m.needsPods }

// RedactsSecrets tells a wait that the matcher may be asked for its message about the object as it is.
func (matcher) RedactsSecrets()                             {}
func (m matcher) Mismatches(actual any) (mismatches, error) { return m.check(actual) }

// OnlyLacks lets a wait see that the matcher would pass if the reconciler had not got far.
func (m matcher) OnlyLacks() bool { return m.onlyLacks }

// JudgesEachMember lets ShouldNot on a selection demand that no member matches.
func (m matcher) JudgesEachMember() bool { return m.eachMember }

// JudgesNodes lets a staying wait pass over a pod that is about to be scheduled.
func (m matcher) JudgesNodes() bool { return m.onNodes }

// Parts lets a wait see a negation within the matcher.
func (m matcher) Parts() []types.GomegaMatcher { return m.parts }

func (m matcher) around(parts ...types.GomegaMatcher) matcher {
	m.parts = parts
	return m
}

// wanting is around for a value that may be a matcher.
func (m matcher) wanting(want any) matcher {
	if part, ok := want.(types.GomegaMatcher); ok {
		return m.around(part)
	}
	return m
}

func (m matcher) Match(actual any) (bool, error) {
	found, err := m.check(actual)
	return err == nil && len(found) == 0, err
}

func (m matcher) FailureMessage(actual any) string {
	found, _ := m.check(actual) // Gomega has shown an error of Match in place of this
	text := fmt.Sprintf("Expected %s to %s", identify(actual), m.wish)
	for _, one := range found {
		text += "\n  " + strings.ReplaceAll(one.String(), "\n", "\n  ")
	}
	return text
}

func (m matcher) NegatedFailureMessage(actual any) string {
	return fmt.Sprintf("Expected %s not to %s", identify(actual), m.wish)
}

func identify(actual any) string {
	if err, ok := actual.(error); ok {
		return fmt.Sprintf("the error %q", secret.Text(err.Error()))
	}
	objects, _, err := objectsOf(actual)
	if err != nil {
		return fmt.Sprintf("the %T", actual)
	}
	var names []string
	for _, obj := range objects {
		names = append(names, fmt.Sprintf("%s %q", obj.kind, obj.name()))
	}
	return strings.Join(names, ", ")
}

// object is a Kubernetes object as decoded JSON.
type object struct {
	kind   string
	goType reflect.Type // nil for an unstructured one
	fields map[string]any
	typed  runtime.Object // nil for an unstructured one
}

func (o object) get(path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.fields, path...)
	return value
}

func (o object) name() string { return text(o.get("metadata", "name")) }

// number is 0 for a count that is left out, as Kubernetes leaves out zero.
func (o object) number(path ...string) int64 { return number(o.get(path...)) }

func number(value any) int64 {
	switch n := value.(type) {
	case int64:
		return n
	case int:
		return int64(n)
	case float64:
		return int64(n)
	}
	return 0
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func entries(list any) []object {
	items, _ := list.([]any)
	var out []object
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			out = append(out, object{fields: fields})
		}
	}
	return out
}

func objectsOf(actual any) (objects []object, many bool, err error) {
	given, many, err := kinds.Objects(actual)
	if err != nil {
		return nil, many, err
	}
	if list := given[0]; !many && isList(list) {
		items, err := meta.ExtractList(list)
		if err != nil {
			return nil, true, err
		}
		return objectsOf(items)
	}
	for _, obj := range given {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err != nil {
			return nil, many, err
		}
		one := object{kind: text(fields["kind"]), fields: fields}
		if _, untyped := obj.(runtime.Unstructured); !untyped {
			one.goType = reflect.TypeOf(obj).Elem()
			one.kind, one.typed = one.goType.Name(), obj
		}
		objects = append(objects, one)
	}
	return objects, many, nil
}

func isList(obj runtime.Object) bool {
	if one, ok := obj.(*unstructured.Unstructured); ok && !strings.HasSuffix(one.GetKind(), "List") {
		return false // whatever fields it has
	}
	return meta.IsListType(obj)
}

// forObjects makes a matcher of a check on one object.
func forObjects(wish string, check func(object) (mismatches, error)) matcher {
	return matcher{wish: wish, eachMember: true, check: func(actual any) (mismatches, error) {
		objects, many, err := objectsOf(actual)
		if err != nil {
			return nil, err
		}
		var all mismatches
		for _, obj := range objects {
			found, err := check(obj)
			if err != nil {
				return nil, fmt.Errorf("%s %q: %w", obj.kind, obj.name(), err)
			}
			if many {
				found = below(obj.name()+": ", found)
			}
			all = append(all, found...)
		}
		return all, nil
	}}
}

func below(prefix string, found mismatches) mismatches {
	for i := range found {
		found[i].Path = prefix + found[i].Path
	}
	return found
}

// missing is the mismatch of a name that is not among those there are.
func missing(path, want, name string, there []string) mismatches {
	got := diff.Absent
	if near := suggest.Near(name, there); len(near) > 0 {
		got += "; near misses: " + strings.Join(near[:min(len(near), 3)], ", ")
	} else if len(there) > 0 && len(there) <= 10 {
		got += "; there are: " + strings.Join(there, ", ")
	}
	return mismatches{{Path: path, Want: want, Got: got}}
}

// find returns the entry of a list that has the name at the given path, and all names.
func find(list []object, name string, path ...string) (entry object, names []string, ok bool) {
	for _, item := range list {
		if names = append(names, text(item.get(path...))); names[len(names)-1] == name {
			entry, ok = item, true
		}
	}
	return entry, names, ok
}
