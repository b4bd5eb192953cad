package cluster_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
)

// The specs share one control plane. The first run fetches its binaries.
var env = suite.New(envtest.Backend(), controllers.Builtin())

func TestClusters(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Clusters")
}

var files = fillers.FromFiles("../cluster.yaml", "../hardware.csv")

// Each version meets each size. SEATRIAL_AXIS_SIZE=small runs fewer cases, and SEATRIAL_AXIS_VERSION=1.35 tries a new version.
var variants = matrix.New("variants",
	matrix.OpenAxis("version", withVersion, "1.33", "1.34"),
	matrix.Axis("size",
		matrix.Value("small", fillers.WithControlPlaneCount(1), fillers.WithWorkerNodeCount(1)),
		matrix.Value("large", fillers.WithControlPlaneCount(3), fillers.WithWorkerNodeCount(2)),
	),
)

var machines = map[string]int{"small": 2, "large": 5}

func withVersion(version anywhere.KubernetesVersion) fillers.Filler {
	return fill.Chain(
		fillers.WithKubernetesVersion(version),
		fillers.WithTinkerbellOSImageURL("https://images.example.com/ubuntu-kube-"+string(version)+".gz"),
	)
}

var _ = suite.DescribeMatrix("A cluster", variants, func(c matrix.Case[clusters.Config]) {
	trial := env.Trial(GinkgoTB(), framework.Needs(framework.Pods))
	cluster := framework.Apply(trial, &clusters.Config{}, files, c.Filler(), fillers.WithEtcdCluster("store", fillers.WithEtcdReplicas(1)))

	By("taking its machines")
	cluster.ConfigMap("starter-machines").Should(HaveField("Data", HaveLen(machines[c.Value("size")])))
	cluster.Node("cp-1").Should(HaveField("Status.NodeInfo.KubeletVersion", HavePrefix("v"+c.Value("version")+".")))

	By("running etcd on a worker")
	cluster.StatefulSet("store").Should(match.BeReady())
	cluster.StatefulSet("store").Pods().Should(match.RunOnNodesWith("type=worker"))
})
