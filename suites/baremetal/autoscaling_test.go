package baremetal_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("An autoscaled group", func() {
	It("takes machines and frees them again, within its bounds", func(ctx context.Context) {
		c := changing(fillers.WithWorkerNodeAutoScalingConfig(1, 3), fillers.WithWorkerHardware(4))
		cluster := framework.Get[*anywhere.Cluster](c.Trial, "prod")
		spec := cluster.Should(match.BeReady()).Spec
		Expect(c.FreeMachines()).To(ConsistOf("worker-2", "worker-3", "worker-4"))

		By("growing to its maximum, with no change to the Cluster's spec")
		c.Update(fillers.WithAutoscaledSize("md-0", 3))
		c.Node("worker-3").Should(match.BeReady())
		c.Machine("worker-3").Should(machinematch.HaveAction("stream image to disk"))
		cluster.Should(match.BeReady(), HaveField("Spec", spec))
		Expect(c.FreeMachines()).To(ConsistOf("worker-4"))

		By("going no further, though a machine is free")
		Expect(c.TryUpdate(ctx, fillers.WithAutoscaledSize("md-0", 4))).To(match.BreakRule("autoscale-size"))
		Expect(c.TryUpdate(ctx, fillers.WithAutoscaledSize("md-0", 0))).To(match.BreakRule("autoscale-size"))

		By("shrinking to its minimum")
		c.Update(fillers.WithAutoscaledSize("md-0", 1))
		Expect(hostnames(c, "worker")).To(HaveLen(1))
		Expect(c.FreeMachines()).To(HaveLen(3))
		for _, hostname := range c.FreeMachines() {
			c.Node(hostname).ShouldBeAbsent()
			c.Machine(hostname).ShouldBeAbsent()
		}
	})
})
