package install

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/manifest"
)

// Bundle is what a manifest holds, before anything in it is taken for the operator.
type Bundle struct {
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// LeftOut names the objects that no cluster of ours could take, and Helm's hooks.
	LeftOut []string

	source  string    // the paths, for messages
	objects []*object // without the CRDs and what is left out
	omitted []*object
}

// object is one object of a manifest.
type object struct {
	*unstructured.Unstructured
	typed      runtime.Object // nil unless the kind is one of Kubernetes' own
	place      string
	namespaced bool
}

func (o *object) String() string { return fmt.Sprintf("%s %q", o.GetKind(), o.GetName()) }

// ReadBundle reads a manifest as [Read] does, but needs no Deployment in it.
func ReadBundle(paths []string, stdin io.Reader) (*Bundle, error) {
	documents, err := readPaths(paths, stdin)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, path := range paths {
		names = append(names, nameOf(path))
	}
	b := &Bundle{source: strings.Join(names, ", ")}
	var objects []*object
	for _, document := range documents {
		if isNoObject(document) {
			b.leaveOut("the document at " + document.Place)
			continue
		}
		o, err := decode(document)
		if err != nil {
			return nil, err
		}
		if crd, ok := o.typed.(*apiextensionsv1.CustomResourceDefinition); ok {
			b.CRDs = append(b.CRDs, crd)
		}
		objects = append(objects, o)
	}
	for _, o := range objects {
		if o.namespaced = b.isNamespaced(o); !o.namespaced {
			o.SetNamespace("")
		}
		if b.isLeftOut(o) {
			b.omitted = append(b.omitted, o)
			b.leaveOut(o.String())
		} else if err := b.add(o); err != nil {
			return nil, err
		}
	}
	b.CRDs = all[*apiextensionsv1.CustomResourceDefinition](b) // now without repeats
	b.objects = slices.DeleteFunc(b.objects, func(o *object) bool { return o.GroupVersionKind() == crdKind })
	return b, nil
}

func (b *Bundle) leaveOut(name string) {
	if !slices.Contains(b.LeftOut, name) {
		b.LeftOut = append(b.LeftOut, name)
	}
}

// isNoObject tells other data, such as a file of values or what Helm prints on pulling a chart.
func isNoObject(document manifest.Object) bool {
	for key := range document.Fields() {
		if slices.Contains([]string{"apiversion", "kind", "metadata"}, strings.ToLower(key)) {
			return false
		}
	}
	return true
}

func decode(document manifest.Object) (*object, error) {
	if version, _ := document.Fields()["apiVersion"].(string); strings.HasPrefix(version, "kustomize.config.k8s.io/") {
		return nil, errKustomization(document.Place, filepath.Dir(document.File))
	}
	obj, err := document.ToCreate()
	if err != nil {
		return nil, err
	}
	if strings.Contains(obj.GetName()+obj.GetNamespace(), "{{") {
		return nil, errTemplate(document.Place)
	}
	o := &object{Unstructured: obj, place: document.Place}
	if o.typed, err = newTyped(obj.GroupVersionKind()); err != nil {
		return nil, fmt.Errorf("%s: %w", o.place, err)
	}
	if o.typed == nil {
		return o, nil
	}
	if err := document.Decode(o.typed); err != nil { // its errors name the field
		return nil, err
	}
	reflect.ValueOf(o.typed).Elem().SetZero()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, o.typed); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", o.place, o, err)
	}
	return o, nil
}

// add keeps one of each object. If a repeat differs only in its metadata, the later one counts.
func (b *Bundle) add(o *object) error {
	i := slices.IndexFunc(b.objects, func(other *object) bool {
		return o.GetName() != "" && other.GetName() == o.GetName() && other.GetNamespace() == o.GetNamespace() && other.groupKind() == o.groupKind()
	})
	switch {
	case i < 0:
		b.objects = append(b.objects, o)
	case reflect.DeepEqual(content(b.objects[i]), content(o)):
		b.objects[i] = o
	default:
		return fmt.Errorf("%s: %s is also at %s, and the two differ; install only one of them", o.place, o, b.objects[i].place)
	}
	return nil
}

func content(o *object) map[string]any {
	fields := maps.Clone(o.Object)
	delete(fields, "metadata")
	return fields
}

func (o *object) groupKind() schema.GroupKind { return o.GroupVersionKind().GroupKind() }

// all returns the objects of one Go type.
func all[T runtime.Object](b *Bundle) (found []T) {
	for _, o := range b.objects {
		if typed, ok := o.typed.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}
