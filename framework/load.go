package framework

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/manifest"
)

// Load reads the one object of a YAML or JSON file, to be a subject that needs no Go type.
// It drops the status, and whatever else a cluster adds to an export.
func Load(path string) (*unstructured.Unstructured, error) {
	objects, err := LoadAll(path)
	if err != nil {
		return nil, err
	}
	if len(objects) > 1 {
		names := convert(objects, func(obj Object) string {
			return fmt.Sprintf("%s %q", obj.GetObjectKind().GroupVersionKind().Kind, obj.GetName())
		})
		return nil, fmt.Errorf("%s holds several objects (%s); read them with framework.LoadAll", path, strings.Join(names, ", "))
	}
	return objects[0].(*unstructured.Unstructured), nil
}

// MustLoad is [Load] for a package variable. It panics on an error.
//
//	var sample = framework.MustLoad("../config/samples/memcached.yaml")
func MustLoad(path string) *unstructured.Unstructured {
	obj, err := Load(path)
	if err != nil {
		panic(err)
	}
	return obj
}

// LoadAll reads all the objects of files, and of folders at any depth, as for [WithObjects].
// Each is an *unstructured.Unstructured, as from [Load]. A path that holds none is an error.
func LoadAll(paths ...string) (objects []Object, err error) {
	for _, path := range paths {
		documents, err := manifest.ReadBelow(path)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			obj, err := document.ToCreate()
			if err != nil {
				return nil, err
			}
			objects = append(objects, obj)
		}
	}
	return objects, nil
}

// Live names the object that a subject consists of, in the cluster. Its waits fail if the subject has several.
func (s *Subject[T]) Live() Handle[*unstructured.Unstructured] {
	plan := s.subject.Current().Plan
	objects := plan.Objects[plan.Fixtures:]
	if len(objects) != 1 {
		return Handle[*unstructured.Unstructured]{trial: s.Trial, resolve: func() (string, error) {
			return "", fmt.Errorf("the subject has %d objects, so Live cannot tell which is meant; name it with Get or GetUnstructured", len(objects))
		}}
	}
	kind, _ := s.engine.Env.KindOf(objects[0]) // it was known when the object was applied
	return GetUnstructured(s.Trial, kind, objects[0].GetName())
}
