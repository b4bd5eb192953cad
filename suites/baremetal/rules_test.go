package baremetal_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("The rules", func() {
	evenControlPlane := []fillers.Filler{fillers.WithControlPlaneCount(2), fillers.WithControlPlaneHardware(2)}

	Context("on Apply", func() {
		It("refuse a config with all that is wrong, and name the fillers behind it", func(ctx context.Context) {
			_, err := framework.TryApply(ctx, trial(), clusters.New("prod"), fillers.WithWorkerNodeCount(3), fillers.WithTinkerbellServer("nowhere"))

			Expect(err).To(And(match.BreakRule("hw-count"), match.BreakRule("dc-ip")))
			Expect(err).To(MatchError(And(ContainSubstring("needs 3 machines with type=worker"), ContainSubstring("WithWorkerNodeCount (rules_test.go:"))))
		})

		It("can be waived one by one", func(ctx context.Context) {
			t := trial(framework.WaiveRules("cp-count"))
			_, err := framework.TryApply(ctx, t, clusters.New("prod"), append(evenControlPlane, fillers.WithTinkerbellServer("nowhere"))...)
			Expect(err).To(And(match.BreakRule("dc-ip"), Not(match.BreakRule("cp-count"))))

			c := framework.Apply(t, clusters.New("prod"), evenControlPlane...)
			Expect(hostnames(c, "control-plane")).To(HaveLen(2))
		})

		It("can be expected, and then must be broken", func(ctx context.Context) {
			outcome := func(fs ...fillers.Filler) error {
				t, err := env.Open(ctx, framework.ExpectRules("dc-ip"))
				Expect(err).NotTo(HaveOccurred())
				Expect(framework.TryApply(ctx, t, clusters.New("prod"), fs...)).NotTo(BeNil())
				return t.Close(ctx)
			}
			Expect(outcome(fillers.WithTinkerbellServer("nowhere"))).To(Succeed())
			Expect(outcome()).To(MatchError(ContainSubstring("dc-ip")))
		})
	})

	Context("on Update", func() {
		It("refuse an upgrade without spares, and change nothing", func(ctx context.Context) {
			c := prod()
			nodes := c.Nodes()

			Expect(c.TryUpdate(ctx, withVersion("1.35"))).To(match.BreakRule("up-surge"))
			Expect(c.Nodes()).To(Equal(nodes))
			c.ConfigMap("prod-machines").ShouldStay(HaveField("Data", HaveEach(ContainSubstring(`kubernetesVersion: "1.34"`))))
		})

		It("can be waived", func() {
			c := framework.Apply(trial(framework.WaiveRules("up-immutable-nodes"), framework.Needs(framework.NodeChanges)), clusters.New("prod"), withWorkers(1, 1))

			c.Update(fillers.WithWorkerNodeGroup("md-0", fillers.WithLabel("tier", "db")))
			c.Node(hostnames(c, "worker")[0]).Should(match.HaveLabel("tier", "db"))
		})

		It("can be expected", func() {
			c := framework.Apply(trial(framework.ExpectRules("up-k8s-skew"), framework.Needs(framework.NodeChanges)), clusters.New("prod"),
				fillers.WithInPlaceUpgradeStrategy())

			c.Update(withVersion("1.36"))
			Expect(c.Nodes()).To(HaveEach(HaveField("Version", "v1.36.0")))
		})
	})
})
