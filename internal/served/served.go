// Package served knows which kinds an API server serves, so that a slip in a file is found before one is started.
package served

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/suggest"
)

// IsClusterScoped reports whether one of Kubernetes' own kinds lives in no namespace.
func IsClusterScoped(kind string) bool { return slices.Contains(clusterScoped, kind) }

var clusterScoped = strings.Fields(`
	APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle
	CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress IngressClass MutatingAdmissionPolicy
	MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PodSecurityPolicy
	PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass StorageVersion
	StorageVersionMigration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
	VolumeAttachment VolumeAttributesClass`)

// retired are the versions that client-go still has types for, but no supported Kubernetes serves.
var retired = strings.Fields(`
	apps/v1beta1 apps/v1beta2 autoscaling/v2beta1 autoscaling/v2beta2 batch/v1beta1 discovery.k8s.io/v1beta1
	extensions/v1beta1 policy/v1beta1 rbac.authorization.k8s.io/v1alpha1 rbac.authorization.k8s.io/v1beta1
	scheduling.k8s.io/v1beta1`)

// BuiltIn returns Kubernetes' own kinds, in the versions that are served. Do not change the list.
var BuiltIn = sync.OnceValue(func() []schema.GroupVersionKind {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	kinds := []schema.GroupVersionKind{
		{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"},
		{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
	}
	for kind, goType := range scheme.AllKnownTypes() {
		_, isObject := goType.FieldByName("ObjectMeta")
		old := kind.Version != "v1" && (strings.HasSuffix(kind.Kind, "WebhookConfiguration") || strings.HasPrefix(kind.Kind, "Ingress"))
		if isObject && !old && !slices.Contains(retired, kind.GroupVersion().String()) {
			kinds = append(kinds, kind)
		}
	}
	return slices.Clip(kinds)
})

// Check returns an error unless a kind is one of those that are known, and gives the near miss.
func Check(kind schema.GroupVersionKind, known []schema.GroupVersionKind) error {
	if slices.Contains(known, kind) {
		return nil
	}
	var names, versions []string
	for _, other := range known {
		names = append(names, other.Kind)
		if other.Kind == kind.Kind {
			versions = append(versions, other.GroupVersion().String())
		}
	}
	if len(versions) == 0 {
		return fmt.Errorf("unknown kind %s in %s%s", kind.Kind, kind.GroupVersion(), suggest.Hint(kind.Kind, names))
	}
	slices.Sort(versions)
	return VersionError{kind, versions[0]}
}

// VersionError says that a kind is served under another apiVersion.
type VersionError struct {
	kind  schema.GroupVersionKind
	meant string
}

func (e VersionError) Error() string {
	return fmt.Sprintf("%s has no kind %s; did you mean apiVersion: %s?", e.kind.GroupVersion(), e.kind.Kind, e.meant)
}
