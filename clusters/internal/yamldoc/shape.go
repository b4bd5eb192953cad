package yamldoc

import (
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Shape is what an API server takes at some place of an object. It comes from a Go type or from the
// schema of a CRD, so that one walk can check both. A nil Shape takes anything.
type Shape struct {
	// goType decides which values fit. That of an object is a struct or a map.
	goType reflect.Type
	fields map[string]*Shape
	// entry is the shape of a list's items, or of a mapping's values under any other key than the fields.
	entry *Shape
	// mayGrow says that a Kubernetes that is newer than the Go type may have more fields here.
	mayGrow bool

	gather sync.Once
	names  sets.Set[string]
}

// open reports whether the shape of an object takes any key.
func (s *Shape) open() bool { return s.goType.Kind() == reflect.Map }

var (
	shapesMu sync.Mutex
	shapes   = map[reflect.Type]*Shape{}
)

// ShapeOf returns the shape of one of Kubernetes' own types.
func ShapeOf(t reflect.Type) *Shape {
	shapesMu.Lock()
	defer shapesMu.Unlock()
	return shapeOf(t)
}

func shapeOf(t reflect.Type) *Shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if known, ok := shapes[t]; ok || t == untyped {
		return known
	}
	s := &Shape{goType: t}
	shapes[t] = s // before its parts, as a schema holds schemas
	switch {
	case decodesItself(t):
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		s.entry = shapeOf(t.Elem())
	case t.Kind() == reflect.Struct:
		s.fields = map[string]*Shape{}
		// What else stands in these is a label or a resource that has slipped.
		s.mayGrow = t.Name() != "ObjectMeta" && t.Name() != "LabelSelector" && t.Name() != "ResourceRequirements"
		for name, field := range fieldsOf(t) {
			s.fields[name] = shapeOf(field.Type)
		}
		for _, name := range fieldsOfSomeVersions(t) {
			if _, known := s.fields[name]; !known {
				s.fields[name] = nil
			}
		}
	}
	return s
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(unmarshaler) || t == reflect.TypeFor[[]byte]()
}

// ShapeOfResource returns the shape of a custom resource. Without a schema, only its metadata is known.
func ShapeOfResource(schema *apiextensionsv1.JSONSchemaProps) *Shape {
	root := apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}
	if schema != nil {
		root = *schema
	}
	root.Type, root.XEmbeddedResource = "object", true
	return shapeOfSchema(&root)
}

var schemaTypes = map[string]reflect.Type{
	"object": reflect.TypeFor[struct{}](), "array": reflect.TypeFor[[]any](), "string": reflect.TypeFor[string](),
	"boolean": reflect.TypeFor[bool](), "integer": reflect.TypeFor[int64](), "number": reflect.TypeFor[float64](),
}

func shapeOfSchema(schema *apiextensionsv1.JSONSchemaProps) *Shape {
	if schema == nil || schemaTypes[schema.Type] == nil || schema.XIntOrString {
		return nil
	}
	s := &Shape{goType: schemaTypes[schema.Type]}
	preserves := schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields
	if schema.Items != nil && !preserves {
		s.entry = shapeOfSchema(schema.Items.Schema)
	}
	if schema.Type != "object" {
		return s
	}
	if more := schema.AdditionalProperties; more != nil && more.Allows {
		s.goType, s.entry = reflect.TypeFor[map[string]any](), shapeOfSchema(more.Schema)
	} else if preserves {
		s.goType = reflect.TypeFor[map[string]any]()
	}
	s.fields = make(map[string]*Shape, len(schema.Properties))
	for name, property := range schema.Properties {
		s.fields[name] = shapeOfSchema(&property)
	}
	if schema.XEmbeddedResource {
		text := ShapeOf(reflect.TypeFor[string]())
		s.fields["apiVersion"], s.fields["kind"], s.fields["metadata"] = text, text, ShapeOf(reflect.TypeFor[metav1.ObjectMeta]())
	}
	return s
}
