package baremetal_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("A management cluster", func() {
	// hub brings the whole pool: a machine of each role for itself and for two workload clusters, and one spare.
	var hub *subject
	BeforeEach(func() {
		hub = framework.Apply(trial(framework.Needs(framework.NodeChanges)), clusters.New("hub"),
			fillers.WithControlPlaneHardware(4), fillers.WithWorkerHardware(4))
	})
	managed := fillers.WithManagementCluster("hub")
	onNodes := func(version string, hostnames ...string) OmegaMatcher {
		var each []any
		for _, hostname := range hostnames {
			each = append(each, And(HaveField("Hostname", hostname), HaveField("Version", version)))
		}
		return ConsistOf(each...)
	}
	haveEndpoint := func(address string) OmegaMatcher {
		return machinematch.HaveFile("/etc/kubernetes/manifests/kube-vip.yaml", ContainSubstring(address))
	}

	It("takes two workload clusters through create, upgrade and delete, on one pool", func(ctx context.Context) {
		By("giving each cluster its own machines and endpoint")
		east := framework.Apply(hub.Trial, clusters.New("east"), managed, fillers.WithControlPlaneEndpointIP("10.128.0.21"))
		west := framework.Apply(hub.Trial, clusters.New("west"), managed, fillers.WithControlPlaneEndpointIP("10.128.0.22"))
		for _, name := range []string{"hub", "east", "west"} {
			framework.Get[*anywhere.Cluster](hub.Trial, name).Should(match.BeReady())
		}
		west.ConfigMap("west-settings").Should(match.HaveFile("cluster.yaml", filematch.YAML("managementCluster.name", "hub")))
		Expect(hub.Nodes()).To(onNodes("v1.34.0", "control-plane-1", "worker-1"))
		Expect(east.Nodes()).To(onNodes("v1.34.0", "control-plane-2", "worker-2"))
		Expect(west.Nodes()).To(onNodes("v1.34.0", "control-plane-3", "worker-3"))
		east.Machine("control-plane-2").Should(haveEndpoint("10.128.0.21"))
		west.Machine("control-plane-3").Should(haveEndpoint("10.128.0.22"))
		Expect(hub.FreeMachines()).To(ConsistOf("control-plane-4", "worker-4"))

		By("upgrading one onto the spares, and leaving the others alone")
		east.Update(withVersion("1.35"))
		Expect(east.Nodes()).To(onNodes("v1.35.0", "control-plane-4", "worker-4"))
		Expect(west.Nodes()).To(onNodes("v1.34.0", "control-plane-3", "worker-3"))
		Expect(hub.FreeMachines()).To(ConsistOf("control-plane-2", "worker-2"))

		By("upgrading the other onto the machines that the first has left")
		west.Update(withVersion("1.35"))
		Expect(west.Nodes()).To(onNodes("v1.35.0", "control-plane-2", "worker-2"))
		west.Machine("control-plane-2").Should(haveEndpoint("10.128.0.22"))
		east.Machine("control-plane-2").ShouldBeAbsent()

		By("letting one grow only when the other has gone")
		Expect(west.TryUpdate(ctx, fillers.WithWorkerNodeCount(3))).To(match.BreakRule("up-scale-count"))
		east.Delete()
		west.Update(fillers.WithWorkerNodeCount(3))
		Expect(hostnames(west, "worker")).To(ConsistOf("worker-2", "worker-3", "worker-4"))

		By("having the machines free again")
		west.Delete()
		Expect(hub.FreeMachines()).To(ConsistOf("control-plane-2", "control-plane-3", "control-plane-4", "worker-2", "worker-3", "worker-4"))
		framework.List[*corev1.Node](hub.Trial, "").Should(HaveLen(2))
	})

	It("refuses a workload cluster with another Tinkerbell stack, or with its own endpoint", func(ctx context.Context) {
		Expect(framework.TryApply(ctx, hub.Trial, clusters.New("east"), managed, fillers.WithTinkerbellServer("10.128.0.99"))).
			Error().To(match.BreakRule("workload-ip"))
		Expect(framework.TryApply(ctx, hub.Trial, clusters.New("east"), managed, fillers.WithControlPlaneEndpointIP(hub.Config().Cluster.EndpointHost()))).
			Error().To(match.BreakRule("fleet-endpoint"))
		Expect(hub.FreeMachines()).To(HaveLen(6))
	})
})
