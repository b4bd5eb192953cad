package kinds

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
)

// Objects reads what a matcher is given: an object, or a slice of them that is not empty.
// Typed objects come back as copies; of a framework.Pod, that is the pod.
func Objects(actual any) (objects []runtime.Object, many bool, err error) {
	value := reflect.ValueOf(actual)
	if value.Kind() != reflect.Slice {
		obj, err := object(value)
		return []runtime.Object{obj}, false, err
	}
	if value.Len() == 0 {
		return nil, true, errors.New("the list is empty, so there is nothing to match")
	}
	objects = make([]runtime.Object, value.Len())
	for i := range objects {
		if objects[i], err = object(value.Index(i)); err != nil {
			return nil, true, err
		}
	}
	return objects, true, nil
}

func object(value reflect.Value) (runtime.Object, error) {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errors.New("the matcher needs a Kubernetes object, and got nil")
	}
	if value.Kind() == reflect.Struct { // such as an item of a typed list
		pointer := reflect.New(value.Type())
		pointer.Elem().Set(value)
		value = pointer
	}
	obj, ok := reflect.TypeAssert[runtime.Object](value)
	if !ok {
		return nil, fmt.Errorf("the matcher needs a Kubernetes object, and got a %s", reflect.Indirect(value).Type())
	}
	if _, untyped := obj.(runtime.Unstructured); untyped {
		return obj, nil // one written by hand may hold an int, on which DeepCopy panics
	}
	return obj.DeepCopyObject(), nil
}
