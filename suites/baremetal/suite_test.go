// Package baremetal_test takes bare-metal configs through creation and upgrades on a real control plane.
package baremetal_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/suite"
)

var env = suite.New(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin())

func TestBareMetal(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bare metal")
}

// go test -short leaves the specs that are labelled "nightly" to the full run.
var _ = BeforeEach(func() {
	if testing.Short() && slices.Contains(CurrentSpecReport().Labels(), "nightly") {
		Skip("left out by -short")
	}
})

type subject = framework.Subject[clusters.Config]

// trial opens a trial whose Nodes are the config's machines.
func trial(opts ...framework.Option) *framework.Trial {
	GinkgoHelper()
	return env.Trial(GinkgoTB(), append(opts, framework.Needs(framework.NodeLayout, framework.Pods))...)
}

// prod applies a cluster with one control-plane machine and one worker, changed by the fillers.
func prod(fs ...fillers.Filler) *subject {
	GinkgoHelper()
	return framework.Apply(trial(), clusters.New("prod"), fs...)
}

// changing is prod for a spec whose updates add or remove machines.
func changing(fs ...fillers.Filler) *subject {
	GinkgoHelper()
	return framework.Apply(trial(framework.Needs(framework.NodeChanges)), clusters.New("prod"), fs...)
}

// withSpares gives each role of prod the one spare machine that a rolling update takes.
func withSpares() fillers.Filler {
	return fill.Chain(fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2))
}

func withWorkers(count, spares int) fillers.Filler {
	return fill.Chain(fillers.WithWorkerNodeCount(count), fillers.WithWorkerHardware(count+spares))
}

func withExternalEtcd(count, spares int) fillers.Filler {
	return fill.Chain(fillers.WithExternalEtcdTopology(count), fillers.WithExternalEtcdHardware(count+spares))
}

// withStore adds the etcd cluster "store". Where images cannot be pulled, the environment names one that is at hand.
func withStore(fs ...fillers.EtcdFiller) fillers.Filler {
	return fillers.WithEtcdCluster("store",
		fill.FromEnvOr("E2E_ETCD_IMAGE", etcd.DefaultImage, fillers.WithEtcdImage),
		fill.FromEnvOr("E2E_ETCD_PROBE_PATH", "/readyz", fillers.WithEtcdProbePath),
		fill.Chain(fs...),
	)
}

func withVersion(version anywhere.KubernetesVersion) fillers.Filler {
	return fill.Chain(
		fillers.WithKubernetesVersion(version),
		fillers.WithTinkerbellOSImageURL("https://images.example.com/ubuntu-kube-"+string(version)+".gz"),
	)
}

func store(c *subject) framework.Handle[*v1alpha1.EtcdCluster] {
	return framework.Get[*v1alpha1.EtcdCluster](c.Trial, "store")
}

// hostnames returns the machines that have a role.
func hostnames(c *subject, role string) (names []string) {
	for _, machine := range c.Config().Assignments {
		if machine.Role == role {
			names = append(names, machine.Hostname)
		}
	}
	return names
}

func runOnRole(role string) OmegaMatcher {
	return match.RunOnNodesWith("node-role.kubernetes.io/" + role)
}

var haveQuorum = match.HaveReadyReplicas(BeNumerically(">=", 2))
