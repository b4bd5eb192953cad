package check_test

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/madeup"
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

// withOwners gives the machines that a fleet takes the owners that Tinkerbell would.
func withOwners(fleet []*clusters.Config) []*clusters.Config {
	owners := map[string]string{}
	for _, m := range check.ReviewFleet(nil, fleet) {
		for _, a := range m.Plan.Assignments {
			owners[a.Hostname] = path.Join(m.Next.Cluster.Name, a.Group, "x7k2q")
		}
	}
	for _, m := range fleet[0].Hardware {
		if owner := owners[m.Hostname]; owner != "" {
			m.Labels[hardware.OwnerLabel] = strings.ReplaceAll(owner, "/", "-")
		}
	}
	return fleet
}

func TestAMachineThatOneClusterReleasesLosesItsOwner(t *testing.T) {
	for name, inventory := range map[string][]hardware.Machine{
		"no inventory": nil, "a CSV": site(t, 7, 3)[0].Hardware, "the export": withOwners(site(t, 7, 3))[0].Hardware,
	} {
		next := site(t, 7, 3, version("1.35"))
		next[1], _ = fill.Apply(next[1], version("1.35"))
		next[0].Hardware, next[1].Hardware = inventory, inventory
		members := check.ReviewFleet(withOwners(site(t, 7, 3)), next)
		NewWithT(t).Expect(members).To(HaveEach(And(HaveField("Findings", BeEmpty()), HaveField("Plan.Rolling", HaveLen(2)))), name)
	}

	old, next := site(t, 6, 2)[1:], site(t, 6, 2)
	old[0].Cluster.Spec.WorkerNodeGroupConfigurations[0].Count = new(2)
	NewWithT(t).Expect(check.ReviewFleet(withOwners(old), next)).To(HaveEach(HaveField("Findings", BeEmpty())), "a new cluster")
}

func TestAFirstWorkloadClusterIsNoUpgradeOfItsManagementCluster(t *testing.T) {
	g := NewWithT(t)
	fleet := site(t, 6, 2)
	members := check.ReviewFleet(fleet[1:], fleet[:1])
	g.Expect(members).To(HaveExactElements(HaveField("Next", BeNil()), And(HaveField("Old", BeNil()), HaveField("Findings", BeEmpty()))))

	renamed := fleet[1].DeepCopy()
	renamed.Cluster.Name = "other"
	g.Expect(check.ReviewFleet(fleet[1:], []*clusters.Config{renamed})).To(HaveExactElements(HaveField("Old", Not(BeNil()))))
}

func TestAnAutoscaledGroupCannotCountOnWhatALaterClusterTakes(t *testing.T) {
	g := NewWithT(t)
	findings := func(workers int) finding.List {
		next := site(t, 6, workers)
		next[1], _ = fill.Apply(next[1], fillers.WithWorkerNodeAutoScalingConfig(1, 3))
		return check.ReviewFleet(nil, next)[0].Findings
	}
	g.Expect(findings(4)).To(BeEmpty())
	g.Expect(findings(3)).To(ConsistOf(MatchError(ContainSubstring("can get only 2 machines"))))
	g.Expect(findings(2)).To(ConsistOf(MatchError(ContainSubstring("can get only 1 machine"))))
}

func TestWithoutANewInventoryANewClusterDrawsOnTheOldOne(t *testing.T) {
	next := site(t, 0, 0)
	next[0].Hardware, next[1].Hardware = nil, nil
	members := check.ReviewFleet(site(t, 6, 1)[1:], next)
	NewWithT(t).Expect(members[1].Findings).To(ConsistOf(HaveField("Rule", "hw-count")))
}

func TestAFindingAboutARowIsReportedOnce(t *testing.T) {
	fleet := site(t, 6, 3)
	fleet[0].Hardware[len(fleet[0].Hardware)-1].Gateway = "192.0.2.1"
	members := check.ReviewFleet(nil, fleet)
	NewWithT(t).Expect(append(members[0].Findings, members[1].Findings...)).To(ConsistOf(HaveField("Rule", "csv-gateway-subnet")))
}

func TestAFleetMayHaveNilConfigs(t *testing.T) {
	NewWithT(t).Expect(check.ReviewFleet([]*clusters.Config{nil}, append(site(t, 6, 2), nil))).To(HaveLen(2))
}

func TestEachClusterTakesTheRowsOfItsOwnDirectoryFirst(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	var all []hardware.Machine
	for _, c := range site(t, 0, 0) {
		name, from := c.Cluster.Name, len(all)
		all = append(all, madeup.Machines(all, name, 6)...)
		for i, m := range all[from:] {
			m.Labels["type"] = []string{"control-plane", "worker"}[i/4]
		}
		c.Hardware = nil
		text, err := clusters.Marshal(c)
		g.Expect(errors.Join(err, os.Mkdir(filepath.Join(root, name), 0o700), os.WriteFile(filepath.Join(root, name, "cluster.yaml"), text, 0o600),
			hardware.WriteFile(filepath.Join(root, name, "hardware.csv"), all[from:]))).To(Succeed())
	}
	fleet, err := clusters.LoadFleet(root)
	g.Expect(err).NotTo(HaveOccurred())
	for _, members := range [][]check.Member{check.ReviewFleet(nil, fleet), check.ReviewFleet(fleet, fleet)} {
		g.Expect(hostnames(members[0])).To(HaveExactElements("hub-1", "hub-2", "hub-3", "hub-5"))
		g.Expect(hostnames(members[1])).To(HaveExactElements("apps-1", "apps-2", "apps-3", "apps-5"))
	}
	alone := check.Review(nil, fleet[0], check.ManagedBy(fleet[1]))
	g.Expect(hostnames(check.Member{Result: alone})).To(HaveEach(HavePrefix("apps-")))
}
