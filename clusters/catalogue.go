package clusters

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/served"
	"github.com/seatrial/seatrial/internal/suggest"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// builtInTypes has the Go types of Kubernetes' own kinds. The global scheme may have a suite's kinds too.
var builtInTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(apiextensionsv1.AddToScheme(scheme))
	return scheme.AllKnownTypes()
})

// catalogue knows the kinds that manifests may have: Kubernetes' own, and those of the CRDs among them.
type catalogue struct {
	defined []schema.GroupVersionKind
	shapes  map[schema.GroupVersionKind]func() *yamldoc.Shape
	doubts  map[schema.GroupVersionKind]error
}

// newCatalogue takes the CRDs from objects of any kind. Of two for one kind, the later counts.
func newCatalogue(objects []*unstructured.Unstructured) *catalogue {
	c := &catalogue{shapes: map[schema.GroupVersionKind]func() *yamldoc.Shape{}, doubts: map[schema.GroupVersionKind]error{}}
	for _, object := range objects {
		var crd apiextensionsv1.CustomResourceDefinition
		if object.GroupVersionKind() != crdKind || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd) != nil {
			continue // a CRD that does not decode has findings of its own
		}
		for _, version := range crd.Spec.Versions {
			if kind := (schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}); version.Served {
				c.defined = append(c.defined, kind)
				c.shapes[kind] = sync.OnceValue(func() *yamldoc.Shape {
					if version.Schema == nil {
						return unknownShape()
					}
					return yamldoc.ShapeOfResource(version.Schema.OpenAPIV3Schema)
				})
			}
		}
	}
	return c
}

var unknownShape = sync.OnceValue(func() *yamldoc.Shape { return yamldoc.ShapeOfResource(nil) })

func (c *catalogue) definesGroup(group string) bool {
	return slices.ContainsFunc(c.defined, func(kind schema.GroupVersionKind) bool { return kind.Group == group })
}

// shapeOf returns what is known of a kind. The error says that the kind is a slip for another, or is no longer served.
func (c *catalogue) shapeOf(kind schema.GroupVersionKind) (*yamldoc.Shape, error) {
	if shape := c.shapes[kind]; shape != nil {
		return shape(), nil
	}
	doubt, judged := c.doubts[kind]
	if !judged {
		doubt = c.doubt(kind)
		c.doubts[kind] = doubt
	}
	if goType := builtInTypes()[kind]; goType != nil && doubt == nil {
		return yamldoc.ShapeOf(goType), nil
	}
	return unknownShape(), doubt
}

var (
	anyKindName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,62}$`)
	versionName = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)
	// removed are the versions in which Kubernetes once served a kind that it still has, and for which there is no Go type.
	removed = []string{"apiextensions.k8s.io/v1beta1", "apiregistration.k8s.io/v1beta1", "autoscaling/v2beta1", "autoscaling/v2beta2"}
)

// doubt lets pass what may be a kind or a version of a newer Kubernetes, or a custom resource whose CRD is elsewhere.
func (c *catalogue) doubt(kind schema.GroupVersionKind) error {
	if slices.Contains(served.BuiltIn(), kind) {
		return nil
	}
	if !anyKindName.MatchString(kind.Kind) || len(kind.Group) > 253 {
		return errors.New("no kind can have this name or group; write it in plain letters and digits, as in Deployment")
	}
	if kind.Kind == "PodSecurityPolicy" && !strings.Contains(kind.Group, ".") {
		return fmt.Errorf("no supported Kubernetes has the kind %s; remove the document", kind.Kind)
	}
	// The group of a custom resource has a dot, and that of Kubernetes' oldest kinds has none.
	core := !strings.Contains(kind.Group, ".")
	gone := builtInTypes()[kind] != nil || slices.Contains(removed, kind.GroupVersion().String()) || !versionName.MatchString(kind.Version)
	var meant []schema.GroupVersionKind
	for i, known := range slices.Concat(served.BuiltIn(), c.defined) {
		custom := i >= len(served.BuiltIn())
		switch sameGroup := known.Group == kind.Group; {
		case known.Kind != kind.Kind:
			cutShort := sameGroup && core && strings.HasPrefix(known.Kind, kind.Kind)
			if cutShort || (sameGroup || core && !custom) && isSlipFor(kind.Kind, known.Kind) {
				meant = append(meant, known)
			}
		case sameGroup && (custom || core || gone), !sameGroup && (core || suggest.Slip(kind.Group, known.Group) || strings.HasPrefix(known.Group, kind.Group+".")):
			meant = append(meant, known)
		}
	}
	if len(meant) == 0 {
		return nil
	}
	return served.Check(kind, meant)
}
