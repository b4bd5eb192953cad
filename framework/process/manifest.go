package process

import (
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
)

// Manifest is what can be installed of an install manifest when nothing runs its operator.
type Manifest struct {
	// CRDs have no conversion webhook.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Objects are the others, in an order in which they can be created. All their namespaces are among them,
	// and a placeholder for each certificate that a workload mounts and nothing would issue.
	Objects []*unstructured.Unstructured
	// LeftOut names the webhooks, Helm's hooks, and the objects of cert-manager and of monitoring stacks.
	LeftOut []string
}

// ReadManifest reads the paths as [Install] does, but needs no Deployment in them.
func ReadManifest(paths ...string) (Manifest, error) {
	bundle, err := install.ReadBundle(paths, os.Stdin)
	if err != nil {
		return Manifest{}, err
	}
	return Manifest(bundle.Plain()), nil
}
