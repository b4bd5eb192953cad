package fill

import (
	"errors"
	"fmt"
	"reflect"
)

// Ensure returns what an optional field points to, after giving it a zero value if it is nil. Calls can be nested:
//
//	fill.Set(func(p *corev1.Pod) { fill.Ensure(&p.Spec.SecurityContext).RunAsUser = &id })
func Ensure[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

// Entry applies fillers to the entry of a list that has the name, and first appends one with that name if there is none.
// An entry is a struct with a string field Name, such as a container or a Kubernetes object.
// It is an error if two entries have the name.
func Entry[T, E any](list func(*T) *[]E, name string, fs ...Filler[E]) Filler[T] {
	return each(callSite("fill.Entry"), func(target *T) ([]*E, error) {
		entry, err := entryOf(list(target), name)
		return []*E{entry}, err
	}, fs)
}

func entryOf[E any](list *[]E, name string) (found *E, err error) {
	if list == nil {
		return nil, errors.New("the function for the list has returned nil")
	}
	if name == "" {
		return nil, errors.New("the name of the entry is empty")
	}
	var fresh E
	freshName, err := nameOf(&fresh)
	if err != nil {
		return nil, err
	}
	for i := range *list {
		if own, err := nameOf(&(*list)[i]); err != nil || own.String() != name {
			continue
		}
		if found != nil {
			return nil, errAmbiguous(name)
		}
		found = &(*list)[i]
	}
	if found != nil {
		return found, nil
	}
	freshName.SetString(name)
	*list = append(*list, fresh)
	return &(*list)[len(*list)-1], nil
}

func errAmbiguous(name string) error { return fmt.Errorf("more than one entry has the name %q", name) }

// nameOf returns the field Name of an entry, which may be that of an embedded struct.
func nameOf[E any](entry *E) (reflect.Value, error) {
	v := reflect.ValueOf(entry).Elem()
	if v.Kind() == reflect.Struct {
		if field, ok := v.Type().FieldByName("Name"); ok && field.Type.Kind() == reflect.String {
			if name, err := v.FieldByIndexErr(field.Index); err == nil && name.CanSet() {
				return name, nil
			}
		}
	}
	return reflect.Value{}, fmt.Errorf("a %s is not a struct with a string field Name; pick the entry with fill.Each", v.Type())
}
