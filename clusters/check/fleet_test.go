package check_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// site returns the workload cluster apps and its management cluster hub, in that order, with one inventory.
func site(t *testing.T, controlPlanes, workers int, toApps ...fillers.Filler) []*clusters.Config {
	t.Helper()
	hub := neighbour("hub", unassigned, fillers.WithControlPlaneCount(3), fillers.WithControlPlaneHardware(controlPlanes), fillers.WithWorkerHardware(workers))
	apps := neighbour("apps", unassigned, underHub, ownEndpoint, fillers.WithControlPlaneCount(3), fill.Chain(toApps...))
	apps.Hardware = hub.Hardware
	return []*clusters.Config{apps, hub}
}

func hostnames(m check.Member) (names []string) {
	for _, a := range m.Plan.Assignments {
		names = append(names, a.Hostname)
	}
	return names
}

func TestTheClustersOfAFleetShareOutOnePool(t *testing.T) {
	g := NewWithT(t)
	members := check.ReviewFleet(nil, site(t, 6, 3))
	g.Expect(members).To(HaveExactElements(HaveField("Next.Cluster.Name", "hub"), HaveField("Next.Cluster.Name", "apps")))
	g.Expect(members).To(HaveEach(HaveField("Findings", BeEmpty())))
	g.Expect(hostnames(members[0])).To(HaveExactElements("control-plane-1", "control-plane-2", "control-plane-3", "worker-1"))
	g.Expect(hostnames(members[1])).To(HaveExactElements("control-plane-4", "control-plane-5", "control-plane-6", "worker-2"))
	g.Expect(members[0].Plan.Spares).To(HaveExactElements(HaveField("Hostnames", BeEmpty()), HaveField("Hostnames", ConsistOf("worker-3"))))

	members = check.ReviewFleet(nil, site(t, 6, 1))
	g.Expect(members[0].Findings).To(BeEmpty())
	g.Expect(members[1].Findings).To(ConsistOf(MatchError(And(ContainSubstring("[hw-count]"), ContainSubstring("in use by hub: worker-1")))))
}

func TestARunningClusterKeepsItsMachinesUntilItsTurn(t *testing.T) {
	g := NewWithT(t)
	next := site(t, 6, 2)
	next[1].Cluster.Spec.WorkerNodeGroupConfigurations[0].Count = new(2)
	members := check.ReviewFleet(site(t, 6, 2), next)
	g.Expect(members[0].Findings).To(ConsistOf(MatchError(And(ContainSubstring("[up-scale-count]"), ContainSubstring("in use by apps: worker-2")))))
	g.Expect(members[1].Findings).To(BeEmpty())
}

func TestClustersRollOntoOneSpareInTurn(t *testing.T) {
	g := NewWithT(t)
	upgraded := func(controlPlanes, workers int) []*clusters.Config {
		next := site(t, controlPlanes, workers, version("1.35"))
		next[1], _ = fill.Apply(next[1], version("1.35"))
		return next
	}
	members := check.ReviewFleet(site(t, 7, 3), upgraded(7, 3))
	g.Expect(members).To(HaveEach(And(HaveField("Findings", BeEmpty()), HaveField("Plan.Rolling", HaveLen(2)))))
	g.Expect(hostnames(members[0])).NotTo(ContainElement(BeElementOf(hostnames(members[1]))))

	members = check.ReviewFleet(site(t, 7, 2), upgraded(7, 2))
	g.Expect(members).To(HaveEach(HaveField("Findings", ConsistOf(And(HaveField("Rule", "up-surge"), MatchError(ContainSubstring("in use by")))))))
}

func TestAClusterThatOnlyTheOldFilesHaveKeepsItsMachines(t *testing.T) {
	g := NewWithT(t)
	members := check.ReviewFleet(site(t, 6, 2), site(t, 6, 2, fillers.WithWorkerNodeCount(2))[:1])
	g.Expect(members[0].Next).To(BeNil())
	g.Expect(hostnames(members[0])).To(ContainElement("worker-1"))
	g.Expect(members[1].Findings).To(ConsistOf(HaveField("Rule", "up-scale-count")))
}

func TestANewRowThatALaterClusterTakesIsNotCalledUnused(t *testing.T) {
	members := check.ReviewFleet(site(t, 6, 2), site(t, 6, 3, fillers.WithWorkerNodeCount(2)))
	NewWithT(t).Expect(members).To(HaveEach(HaveField("Findings", BeEmpty())))
}

func TestAMachineThatAnExportShowsToBeOwnedIsNotFree(t *testing.T) {
	g := NewWithT(t)
	live := site(t, 6, 2)[1]
	live.Hardware = append(live.DeepCopy().Hardware, theirWorker)
	for i, m := range live.Hardware {
		if m.Hostname == "worker-2" {
			live.Hardware[i].Labels[hardware.OwnerLabel] = "another-md-0-abcde"
		}
	}
	members := check.ReviewFleet([]*clusters.Config{live}, site(t, 6, 2))
	g.Expect(hostnames(members[1])).To(And(ContainElement("hub-1"), Not(ContainElement("worker-2"))))

	result := check.Review(nil, site(t, 6, 2)[0], check.ManagedBy(live))
	g.Expect(hostnames(check.Member{Result: result})).To(And(ContainElement("hub-1"), Not(ContainElement("worker-2"))))
}

func TestMadeUpClustersDoNotClashOverWhatWasMadeUp(t *testing.T) {
	g := NewWithT(t)
	apps, err := fill.Apply(clusters.New("apps"), underHub)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(check.Create(apps, check.ManagedBy(clusters.New("hub"))).Err()).To(Succeed())
}
