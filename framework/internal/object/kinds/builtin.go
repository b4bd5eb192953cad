package kinds

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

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

// CheckBuiltIn returns an error unless a kind is one of Kubernetes' own, in a version that is served.
// The error gives the apiVersion or the kind that was probably meant.
func CheckBuiltIn(kind schema.GroupVersionKind) error {
	crd := schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	service := schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}
	served := []schema.GroupVersionKind{crd, service}
	for known := range BuiltInScheme().AllKnownTypes() {
		oldWebhook := strings.HasSuffix(known.Kind, "WebhookConfiguration") && known.Version != "v1"
		oldIngress := strings.HasPrefix(known.Kind, "Ingress") && known.Version != "v1"
		if !slices.Contains(retired, known.GroupVersion().String()) && !oldWebhook && !oldIngress && known.Version[0] == 'v' {
			served = append(served, known)
		}
	}
	return CheckAmong(kind, served)
}

// CheckAmong returns an error unless a kind is one of those that are known, and gives the near miss.
func CheckAmong(kind schema.GroupVersionKind, known []schema.GroupVersionKind) error {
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
	return fmt.Errorf("%s has no kind %s; did you mean apiVersion: %s?", kind.GroupVersion(), kind.Kind, versions[0])
}
