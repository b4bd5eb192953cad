package rendercases

import (
	"errors"
	"fmt"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/ha"
)

type haInputs struct {
	v1alpha1.HighAvailability
	Manifests []map[string]any `json:"manifests"`
}

type haExpected struct {
	Manifests []map[string]any `json:"manifests"`
	Error     string           `json:"error"`
}

var haClasses = map[string]error{"invalid": ha.ErrInvalid, "malformed": ha.ErrMalformed, "unknown-workload": ha.ErrUnknownWorkload}

func runHA(data []byte) error {
	c, err := decode[haInputs, haExpected](data)
	if err != nil {
		return err
	}
	in, want := c.Inputs, c.Expected
	if err := expectsOne(want.Manifests != nil, want.Error); err != nil {
		return err
	}
	settings := in.HighAvailability
	var manifests []unstructured.Unstructured
	for _, object := range in.Manifests {
		manifests = append(manifests, unstructured.Unstructured{Object: object})
	}

	got, failure := ha.Transform(manifests, settings)
	if err := errors.Join(checkClass(failure, want.Error, haClasses), unchanged(data, in)); err != nil || want.Error != "" {
		return err
	}
	again, err := ha.Transform(got, settings)
	return errors.Join(err,
		same("manifests", generic(want.Manifests), contents(got), equalQuantities),
		same("transforming again", contents(got), contents(again)))
}

func contents(manifests []unstructured.Unstructured) any {
	objects := []map[string]any{}
	for _, u := range manifests {
		objects = append(objects, u.Object)
	}
	return generic(objects)
}

// equalQuantities lets a limit or request be spelt in any way: 0.5 is 500m.
var equalQuantities = cmp.FilterPath(func(path cmp.Path) bool {
	parent := path.Index(-3).String() // the step to the map, before a type assertion and the resource's name
	return parent == `["limits"]` || parent == `["requests"]`
}, cmp.FilterValues(func(a, b any) bool {
	x, errX := resource.ParseQuantity(fmt.Sprint(a))
	y, errY := resource.ParseQuantity(fmt.Sprint(b))
	return errX == nil && errY == nil && x.Equal(y)
}, cmp.Ignore()))
