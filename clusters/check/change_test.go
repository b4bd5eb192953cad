package check_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// fates tells what becomes of the machines that do not stay, with the last name in the path of each cause.
func fates(plan check.Plan) string {
	var all []string
	for _, c := range plan.Changes {
		text := fmt.Sprint(c.Hostname, " ", c.Fate)
		for _, cause := range c.Causes {
			text += " " + cause.Path[strings.LastIndex(cause.Path, ".")+1:]
		}
		if c.Fate != check.Stays || len(c.Causes) > 0 {
			all = append(all, text)
		}
	}
	return strings.Join(all, ", ")
}

func TestEachMachineHasAFateAndItsCauses(t *testing.T) {
	var (
		two        = fill.Chain(fillers.WithWorkerNodeCount(2), fillers.WithWorkerHardware(3))
		single     = fill.Chain(fillers.WithControlPlaneCount(1), inPlace)
		autoscaled = fill.Chain(fillers.WithWorkerNodeAutoScalingConfig(1, 3), fillers.WithWorkerHardware(3))
		size       = func(n int) fillers.Filler { return fillers.WithAutoscaledSize("md-0", n) }
		bounds     = fillers.WithWorkerNodeAutoScalingConfig
	)
	for name, test := range map[string]struct {
		from, change fillers.Filler
		want         string
	}{
		"nothing":          {two, fillers.WithCiliumRoutingMode("overlay"), ""},
		"a roll":           {two, morePods, "worker-3 joins kubeletConfiguration, worker-1 reimaged kubeletConfiguration, worker-2 leaves kubeletConfiguration"},
		"no spare":         {noSpareWorker, fill.Chain(morePods, ntp("a")), "worker-1 waits kubeletConfiguration hostOSConfiguration"},
		"in place":         {single, version("1.35"), "control-plane-1 upgraded kubernetesVersion osImageURL, worker-1 upgraded kubernetesVersion osImageURL"},
		"more":             {two, fillers.WithWorkerNodeCount(3), "worker-3 joins count"},
		"fewer":            {two, fillers.WithWorkerNodeCount(1), "worker-2 leaves count"},
		"a group for one":  {dbGroup, fill.Chain(fillers.RemoveWorkerNodeGroup("db"), fillers.WithWorkerNodeGroup("b")), "worker-2 joins workerNodeGroupConfigurations[b], db-1 leaves workerNodeGroupConfigurations"},
		"a freed spare":    {fillers.WithWorkerNodeCount(2), fill.Chain(morePods, fillers.WithWorkerNodeCount(1)), "worker-2 reimaged kubeletConfiguration, worker-1 leaves kubeletConfiguration"},
		"the autoscaler":   {autoscaled, size(2), "worker-2 joins autoscaledSizes[md-0]"},
		"a lower maxCount": {fill.Chain(autoscaled, size(3)), bounds(1, 2), "worker-3 leaves maxCount"},
		"new labels with a new selector": {
			two, fill.Chain(twoRacks, fillers.WithHardwareLabel("worker-3", "rack", "a"), workers(fillers.WithHardwareAffinity("rack"))),
			"worker-3 joins hardwareAffinity, worker-1 reimaged hardwareAffinity, worker-2 leaves hardwareAffinity",
		},
		"a version that two fields raise": {
			fill.Chain(single, anyVersionImage), fill.Chain(fillers.WithKubernetesVersion("1.35"), fillers.WithWorkerKubernetesVersion("md-0", "1.35")),
			"control-plane-1 upgraded kubernetesVersion, worker-1 upgraded kubernetesVersion kubernetesVersion",
		},
		"a version that a group is kept from": {
			single, fill.Chain(fillers.WithKubernetesVersion("1.35"), fillers.WithWorkerKubernetesVersion("md-0", "1.34"), anyVersionImage),
			"control-plane-1 upgraded kubernetesVersion osImageURL, worker-1 upgraded osImageURL",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := check.Review(build(t, test.from), build(t, test.from, test.change)).Plan
			NewWithT(t).Expect(fates(plan)).To(Equal(test.want))
		})
	}
}

func TestACauseHasItsLine(t *testing.T) {
	g := NewWithT(t)
	yaml, csv := files(t, build(t, groupNames(""), morePods, ntp("a")))
	result := check.Review(build(t), load(yaml, csv))
	g.Expect(result.Plan.Rolling).To(HaveLen(1))
	var lines []string
	for _, cause := range result.Plan.Rolling[0].Causes {
		g.Expect(cause.File).To(Equal("cluster.yaml"))
		lines = append(lines, strings.Trim(strings.Split(yaml, "\n")[cause.Line-1], " -"))
	}
	g.Expect(lines).To(Equal([]string{"kubeletConfiguration:", "hostOSConfiguration:"}))
}

func TestManyChangedFieldsAreNamedByTheirBlock(t *testing.T) {
	args := func(value string) fillers.Filler {
		return spec(func(s *anywhere.ClusterSpec) {
			s.ControlPlaneConfiguration.APIServerExtraArgs = map[string]string{}
			for i := range 200 {
				s.ControlPlaneConfiguration.APIServerExtraArgs[fmt.Sprint("arg-", i)] = value
			}
		})
	}
	_, causes := rolling(check.Review(build(t, args("a")), build(t, args("b"))).Plan)
	NewWithT(t).Expect(causes).To(Equal([]string{"cluster.spec.controlPlaneConfiguration.apiServerExtraArgs"}))
}

func TestAnAutoscaledSizeMayChangeInARoll(t *testing.T) {
	autoscaled := fill.Chain(fillers.WithWorkerNodeAutoScalingConfig(1, 3), fillers.WithWorkerHardware(3))
	found := check.Upgrade(build(t, autoscaled), build(t, autoscaled, version("1.35"), fillers.WithAutoscaledSize("md-0", 2)))
	NewWithT(t).Expect(found).To(BeEmpty())
}

func TestAssignmentsWithoutARevision(t *testing.T) {
	g, old := NewWithT(t), build(t)
	old.Assignments, _ = check.Assign(nil, old)
	for i := range old.Assignments {
		old.Assignments[i].Revision = ""
	}
	g.Expect(check.Review(old, build(t)).Plan.Rolling).To(BeEmpty())
	g.Expect(fates(check.Review(old, build(t, morePods)).Plan)).To(Equal("worker-2 joins kubeletConfiguration, worker-1 leaves kubeletConfiguration"))
}

func TestWithoutANewInventoryTheOldOneServes(t *testing.T) {
	g := NewWithT(t)
	old, next := build(t, noSpareWorker), build(t, morePods, fill.Set(func(c *clusters.Config) { c.Hardware = nil }))
	result := check.Review(old, next)
	g.Expect(ids(result.Findings)).To(Equal([]string{"up-surge"}))
	g.Expect(result.Plan.HardwareKnown).To(BeTrue())

	old.Hardware = nil
	result = check.Review(old, next)
	g.Expect(result.Findings).To(BeEmpty())
	g.Expect(result.Plan.HardwareKnown).To(BeFalse())
	g.Expect(result.Plan.Rolling).To(HaveLen(1))
}
