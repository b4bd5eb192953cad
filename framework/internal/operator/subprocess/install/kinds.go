package install

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/internal/served"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// newTyped returns an empty object of one of Kubernetes' own kinds, and nil for any other kind.
func newTyped(kind schema.GroupVersionKind) (runtime.Object, error) {
	switch {
	case kind == crdKind:
		return new(apiextensionsv1.CustomResourceDefinition), nil
	case kind.Kind == "PodSecurityPolicy", kind.Group == "apiregistration.k8s.io", kinds.IsCustom(kind):
		return nil, nil
	}
	if err := served.Check(kind, served.BuiltIn()); err != nil {
		return nil, err
	}
	return kinds.BuiltInScheme().New(kind)
}

func (b *Bundle) isNamespaced(o *object) bool {
	if crd := served.Definition(b.CRDs, o.groupKind()); crd != nil {
		return crd.Spec.Scope != apiextensionsv1.ClusterScoped
	}
	if kinds.IsCustom(o.GroupVersionKind()) { // only its CRD could tell for sure
		return o.GetNamespace() != "" || !strings.HasPrefix(o.GetKind(), "Cluster") && !strings.HasSuffix(o.GetKind(), "Class")
	}
	return !served.IsClusterScoped(o.GetKind())
}

// addOnGroups are the API groups of cert-manager and of monitoring stacks, with their subgroups.
var addOnGroups = []string{
	"cert-manager.io", "certmanager.k8s.io",
	"monitoring.coreos.com", "monitoring.googleapis.com", "monitoring.grafana.com", "monitoring.rhobs",
	"azmonitoring.coreos.com", "operator.victoriametrics.com", "integreatly.org",
}

func (b *Bundle) isLeftOut(o *object) bool {
	kind := o.groupKind()
	switch {
	case kind == crdKind.GroupKind():
		return false
	case isPassingHook(o), kind.Kind == "PodSecurityPolicy":
		return true
	case kind.Kind == "APIService": // with nothing behind it, it would break discovery for the whole cluster
		service, _, _ := unstructured.NestedMap(o.Object, "spec", "service")
		return service != nil
	}
	return served.Definition(b.CRDs, kind) == nil && slices.ContainsFunc(addOnGroups, func(group string) bool {
		return strings.HasSuffix("."+kind.Group, "."+group)
	})
}

// isPassingHook reports whether an object is a Helm hook that is no lasting part of an installation.
// Charts also make hooks of Secrets and webhook configurations, only to have them created first or last.
func isPassingHook(o *object) bool {
	hook, ok := o.GetAnnotations()["helm.sh/hook"]
	return ok && (!strings.Contains(hook, "install") || o.GetKind() == "Job" || o.GetKind() == "Pod" ||
		strings.Contains(o.GetAnnotations()["helm.sh/hook-delete-policy"], "hook-succeeded"))
}
