package golden

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/opentrials"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// input is what the matcher was given.
type input struct {
	objects objects
	types   []reflect.Type // of each object; nil where it is not known
	secrets secrets
}

func read(actual any) (input, error) {
	given, _, err := kinds.Objects(actual)
	if err != nil {
		return input{}, err
	}
	in := input{secrets: secrets{tagged: sets.New[string](), known: new(redact.Redactor)}}
	for _, obj := range given {
		u, err := untyped(obj)
		if err == nil {
			err = in.secrets.findTagged(obj, u)
		}
		if err != nil {
			return input{}, err
		}
		goType := reflect.TypeOf(obj)
		if _, is := obj.(runtime.Unstructured); is {
			goType = kinds.BuiltInScheme().AllKnownTypes()[u.GroupVersionKind()]
		}
		in.objects, in.types = append(in.objects, u), append(in.types, goType)
	}
	return in, in.secrets.learn(given, in.objects)
}

// untyped fills in the kind, which a typed object need not carry.
func untyped(obj runtime.Object) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	// An object written by hand may hold Go types, such as a map[string]string, in which nothing would be replaced.
	u := &unstructured.Unstructured{}
	text, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(text, &u.Object)
	}
	if err != nil || u.GetKind() != "" {
		return u, err
	}
	if kinds, _, err := kinds.BuiltInScheme().ObjectKinds(obj); err == nil {
		u.SetGroupVersionKind(kinds[0])
	} else {
		u.SetKind(reflect.TypeOf(obj).Elem().Name())
	}
	return u, nil
}

// snapshot returns the objects as a file has them, but for their secrets. A UUID or a time that the stored file spells out stays as it is.
func (in input) snapshot(stored file, status bool) (objects, error) {
	quoted, own := normalize.QuotedIn(stored.objects), normalize.OwnUIDs(in.objects)
	var err error
	live := sync.OnceValue(func() (uids sets.Set[string]) {
		uids, err = opentrials.UIDs(in.objects)
		return uids
	})
	varies := normalize.Varies{
		UUID: func(uuid string, inData bool) bool {
			if inData {
				return !quoted.UUIDsInData.Has(uuid) && (own.Has(uuid) || live().Has(uuid))
			}
			return !quoted.UUIDs.Has(uuid) && (stored.loose || own.Has(uuid) || live().Has(uuid))
		},
		Time: func(text string) bool {
			return !quoted.Times.Has(text) && (stored.loose || normalize.FromThisRun(text))
		},
	}
	out := make(objects, len(in.objects))
	for i, obj := range in.objects {
		obj = obj.DeepCopy()
		if !status {
			delete(obj.Object, "status")
		}
		out[i] = normalize.Object(obj, varies)
		keepChosen(obj, out[i], stored, varies)
	}
	slices.SortStableFunc(out, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(strings.Compare(a.GetKind(), b.GetKind()), strings.Compare(a.GetName(), b.GetName()), strings.Compare(a.GetNamespace(), b.GetNamespace()))
	})
	return dropSupplied(out, stored), err
}
