// Package steps reads the STEP files of seatrial verify, and finds their mistakes before a control plane starts.
//
// Each step is a whole desired state of the operator's own kinds, so a resource that a later step lacks is deleted.
// Any other object is a fixture, which stays once it has appeared, and which a later step may change.
package steps

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/served"
)

// Object is an object of a step, with its place.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int
}

// String is "Kind/name".
func (o Object) String() string { return o.GetKind() + "/" + o.GetName() }

// Place is "file:line".
func (o Object) Place() string { return fmt.Sprintf("%s:%d", o.File, o.Line) }

// is ignores the namespace, since all objects are moved to the trial's.
func (o Object) is(other Object) bool {
	return o.GetName() == other.GetName() && o.groupKind() == other.groupKind()
}

func (o Object) groupKind() schema.GroupKind { return o.GroupVersionKind().GroupKind() }

// Step is one desired state.
type Step struct {
	Path string
	// Subject has the objects that the operator is to act on. It is never empty.
	Subject []Object
	// Fixtures are all that have appeared so far, less the constant ones.
	Fixtures []Object
}

// History is all the steps.
type History struct {
	Steps []Step
	// Constant are the fixtures that are there from the first step on, and never change.
	Constant []Object
	// CRDs are those that the steps bring for their fixtures.
	CRDs []*apiextensionsv1.CustomResourceDefinition

	namespaces []string // those that the objects have in their files
}

// Read reads a file or a folder for each step. The CRDs are the operator's. If it has none, every object is the subject's.
func Read(paths []string, own []*apiextensionsv1.CustomResourceDefinition) (*History, error) {
	h := &History{}
	files := make([][]Object, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = h.read(path); err != nil {
			return nil, err
		}
	}
	var last Step
	for i, objects := range files {
		next := Step{Path: paths[i], Fixtures: slices.Clone(last.Fixtures)}
		for _, o := range objects {
			if err := check(o, slices.Concat(own, h.CRDs)); err != nil {
				return nil, fmt.Errorf("%s: %w", o.Place(), err)
			}
			switch j := slices.IndexFunc(next.Fixtures, o.is); {
			case o.GetKind() == "Namespace" && slices.Contains(h.namespaces, o.GetName()): // the trial's takes its place
			case len(own) == 0 || served.Definition(own, o.groupKind()) != nil:
				next.Subject = append(next.Subject, o)
			case j >= 0:
				next.Fixtures[j] = o
			default:
				next.Fixtures = append(next.Fixtures, o)
			}
		}
		if len(next.Subject) == 0 { // a file of fixtures leaves the subject as it is
			next.Subject = last.Subject
		}
		if last = next; len(next.Subject) > 0 {
			h.Steps = append(h.Steps, next)
		}
	}
	if len(h.Steps) == 0 {
		return nil, errNoSubject(paths, own)
	}
	h.findConstant()
	return h, nil
}

func (h *History) read(path string) (objects []Object, err error) {
	documents, err := manifest.ReadBelow(path)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		o := Object{File: document.File, Line: document.Line}
		if o.Unstructured, err = document.ToCreate(); err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(objects, o.is); {
		case o.GetName() == "":
			return nil, fmt.Errorf("%s: the %s needs a metadata.name, by which the next step knows it", o.Place(), o.GetKind())
		case i >= 0 && !reflect.DeepEqual(objects[i].Object, o.Object):
			return nil, fmt.Errorf("%s: %s is also at %s; a step has each object once, and all share one namespace", o.Place(), o, objects[i].Place())
		case i >= 0:
		case o.GroupVersionKind() == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"):
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := document.Decode(crd); err != nil {
				return nil, err
			}
			h.CRDs = append(h.CRDs, crd)
		default:
			objects = append(objects, o)
			if o.GetKind() != "Namespace" {
				h.namespaces = append(h.namespaces, cmp.Or(o.GetNamespace(), "default"))
			}
		}
	}
	return objects, nil
}

func errNoSubject(paths []string, own []*apiextensionsv1.CustomResourceDefinition) error {
	var kinds []string
	for _, crd := range own {
		kinds = append(kinds, crd.Spec.Names.Kind)
	}
	return fmt.Errorf("there is no object for the operator in %s; its kinds are: %s", strings.Join(paths, ", "), cmp.Or(strings.Join(kinds, ", "), "any but Namespace"))
}

func (h *History) findConstant() {
	for _, fixture := range h.Steps[0].Fixtures {
		changes := slices.ContainsFunc(h.Steps, func(s Step) bool {
			return !reflect.DeepEqual(s.Fixtures[slices.IndexFunc(s.Fixtures, fixture.is)].Object, fixture.Object)
		})
		if !changes {
			h.Constant = append(h.Constant, fixture)
		}
	}
	for i, step := range h.Steps {
		h.Steps[i].Fixtures = slices.DeleteFunc(step.Fixtures, func(o Object) bool { return slices.ContainsFunc(h.Constant, o.is) })
	}
}
