package anywhere

import (
	"embed"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/internal/crds"
)

// GroupVersion is the API group and version of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "anywhere.eks.amazonaws.com", Version: "v1alpha1"}

// The kinds, as documents and refs name them.
const (
	ClusterKind                    = "Cluster"
	TinkerbellDatacenterConfigKind = "TinkerbellDatacenterConfig"
	TinkerbellMachineConfigKind    = "TinkerbellMachineConfig"
	TinkerbellTemplateConfigKind   = "TinkerbellTemplateConfig"
	OIDCConfigKind                 = "OIDCConfig"
	AWSIamConfigKind               = "AWSIamConfig"
	FluxConfigKind                 = "FluxConfig"
)

// AddToScheme registers the kinds and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Cluster{}, &ClusterList{},
		&TinkerbellDatacenterConfig{}, &TinkerbellDatacenterConfigList{},
		&TinkerbellMachineConfig{}, &TinkerbellMachineConfigList{},
		&TinkerbellTemplateConfig{}, &TinkerbellTemplateConfigList{},
		&OIDCConfig{}, &OIDCConfigList{},
		&AWSIamConfig{}, &AWSIamConfigList{},
		&FluxConfig{}, &FluxConfigList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

//go:embed crds/*.yaml
var manifests embed.FS

// CRDs returns fresh copies of the definitions of the kinds.
func CRDs() []*apiextensionsv1.CustomResourceDefinition { return crds.MustDecode(manifests) }

// Ref names another document of the same config. The zero Ref refers to nothing.
type Ref struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
}
