package check_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/madeup"
)

func TestReviewHandsOnThePlanThatItJudged(t *testing.T) {
	running := clusters.New("small")
	running.Assignments, _ = check.Assign(nil, running)
	for name, test := range map[string]struct {
		change func(*clusters.Config)
		waived []string
		broken string
		hosts  []string
	}{
		"a group grows": {change: func(c *clusters.Config) {
			c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Count = new(2)
			c.Hardware = append(c.Hardware, madeup.Machines(c.Hardware, hardware.Worker, 1)...)
		}, hosts: []string{"control-plane-1", "worker-1", "worker-2"}},
		"a shortage leaves what can be had": {change: func(c *clusters.Config) {
			c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Count = new(2)
		}, broken: "up-scale-count", hosts: []string{"control-plane-1", "worker-1"}},
		"machines keep their roles without an inventory": {change: func(c *clusters.Config) {
			c.Hardware = nil
		}, hosts: []string{"control-plane-1", "worker-1"}},
		"a broken selector takes nothing": {change: func(c *clusters.Config) {
			c.MachineConfigs[1].Spec.HardwareSelector = nil
		}, broken: "mc-selection", hosts: []string{"control-plane-1"}},
		"a waived selector counts": {change: func(c *clusters.Config) {
			c.MachineConfigs[1].Spec.HardwareSelector = nil
		}, waived: []string{"mc-selection"}, broken: "mc-selection", hosts: []string{"control-plane-1", "worker-1"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, next := NewWithT(t), running.DeepCopy()
			test.change(next)
			result := check.Review(running, next, check.Waiving(test.waived...))
			var hosts []string
			for _, a := range result.Plan.Assignments {
				hosts = append(hosts, a.Hostname)
			}
			g.Expect(hosts).To(Equal(test.hosts))
			if test.broken == "" {
				g.Expect(result.Findings.Errors()).To(BeEmpty())
			} else {
				g.Expect(result.Findings.Errors()).To(ContainElement(HaveField("Rule", test.broken)))
			}
		})
	}
}
