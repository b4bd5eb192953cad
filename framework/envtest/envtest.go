// Package envtest is the backend that needs no container engine. It runs a real etcd, API server,
// controller manager and scheduler, and simulates the kubelet and the volume provisioner. Workloads
// roll out, garbage is collected, and affinity, taints and capacity count, but no container runs.
// Pass [Backend] to [framework.NewEnv] to use it.
//
// It needs no set-up. The binaries come from the first of these:
//
//  1. the directory SEATRIAL_ASSETS;
//  2. the directory KUBEBUILDER_ASSETS;
//  3. a cache, which the first use fills with the version SEATRIAL_K8S_VERSION, by default 1.34.
//
// The control plane ends with the process, however that ends. With SEATRIAL_WARM=true, a run uses
// one that stays up between runs instead: see [Up], [Planes] and [Down].
package envtest

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
)

// As with controller-runtime's envtest, a client that a test makes with the default scheme can read and write CRDs.
func init() { utilruntime.Must(apiextensionsv1.AddToScheme(scheme.Scheme)) }

// Backend lets a suite run on a real control plane with simulated nodes. SEATRIAL_BACKEND knows it as "envtest".
func Backend() framework.EnvOption { return option(simulated.Backend{}) }

// Bare takes the place of [Backend] for a suite that writes the status of workloads itself, as on
// stock envtest. Only etcd and the API server run, so no pod is made and no garbage is collected.
// It never uses a warm control plane.
func Bare() framework.EnvOption { return option(simulated.Backend{Bare: true}) }

func option(backend simulated.Backend) framework.EnvOption {
	return func(env *setup.Env) error {
		env.Backends = append(env.Backends, backend)
		return nil
	}
}
