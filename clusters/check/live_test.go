package check_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// exported adds what eksctl and the API server add to a file.
var exported = fill.Set(func(c *clusters.Config) {
	objects := []metav1.Object{c.Cluster, c.Datacenter, c.AWSIam(), c.Flux(), c.MachineConfigs[0], c.MachineConfigs[1]}
	for _, o := range objects {
		o.SetNamespace("default")
		o.SetUID("0b0c")
		o.SetResourceVersion("4711")
		o.SetFinalizers([]string{"clusters.anywhere.eks.amazonaws.com/finalizer"})
		o.SetAnnotations(map[string]string{"anywhere.eks.amazonaws.com/management-components-version": "v0.23.4"})
	}
	s := &c.Cluster.Spec
	s.EksaVersion = new("v0.23.4")
	s.MachineHealthCheck = rawBlock("{nodeStartupTimeout: 20m0s, unhealthyMachineTimeout: 5m0s, maxUnhealthy: 100%}")
	s.ControlPlaneConfiguration.MachineHealthCheck, s.ControlPlaneConfiguration.Taints = rawBlock("maxUnhealthy: 100%"), nil
	group := &s.WorkerNodeGroupConfigurations[0]
	group.Name, group.Count, group.MachineHealthCheck, group.Taints = "md-0", new(1), rawBlock("maxUnhealthy: 40%"), nil
	s.ClusterNetwork.CNI, s.ClusterNetwork.CNIConfig = "", &anywhere.CNIConfig{Cilium: &anywhere.CiliumConfig{}}
	s.RegistryMirrorConfiguration.Port, s.RegistryMirrorConfiguration.CACertContent = "443", certificate
	c.AWSIam().Spec.Partition = "aws"
	flux := &c.Flux().Spec
	flux.Branch, flux.SystemNamespace, flux.ClusterConfigPath = "main", "flux-system", "clusters/prod"
	for _, m := range c.MachineConfigs {
		m.Spec.Users[0].SSHAuthorizedKeys[0] = otherKey
	}
})

func TestAnExportIsNoChangeFromItsFile(t *testing.T) {
	for _, os := range []fillers.Filler{fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Ubuntu), bottlerocket} {
		g := NewWithT(t)
		written := fill.Chain(os, noSpareWorker, fillers.WithControlPlaneHardware(3), key(otherKey+" me@example.com"), iam("us-east-1"), flux, taintedWith(),
			fillers.WithRegistryMirror("mirror.example.com", "", "", false, false), plugin("cilium", nil),
			spec(func(s *anywhere.ClusterSpec) {
				s.WorkerNodeGroupConfigurations[0].Name, s.WorkerNodeGroupConfigurations[0].Count = "", nil
			}))
		file, live := load(files(t, build(t, written))), load(files(t, build(t, written, exported)))
		for _, result := range []check.Result{check.Review(live, file), check.Review(file, live)} {
			g.Expect(result.Findings).To(BeEmpty())
			g.Expect(result.Plan.Changes).To(And(HaveLen(4), HaveEach(HaveField("Fate", check.Stays))))
		}
	}
}

func TestBottlerocketsOwnImageInAnExportRollsNothing(t *testing.T) {
	written := fill.Chain(bottlerocket, fillers.WithTinkerbellOSImageURL(""))
	live := build(t, written, fill.Set(func(c *clusters.Config) { c.Cluster.UID = "0b0c" }),
		fillers.WithAllMachineConfigs(fillers.WithMachineOSImageURL("https://anywhere-assets.eks.amazonaws.com/releases/bottlerocket-1-28.img.gz")))
	result := check.Review(live, build(t, written))
	NewWithT(t).Expect(result.Plan.Rolling).To(BeEmpty())
}

func TestAnExportOfTheClusterAlone(t *testing.T) {
	g, next := NewWithT(t), build(t, noSpareWorker)
	old := &clusters.Config{Cluster: next.Cluster, Hardware: next.Hardware}
	result := check.Review(old, next)
	g.Expect(ids(result.Findings)).To(Equal([]string{"up-old-incomplete"}))
	g.Expect(result.Plan.Changes).To(And(HaveLen(4), HaveEach(HaveField("Fate", check.Stays))))
}

func TestOwnersSayWhichMachinesRun(t *testing.T) {
	small := fill.Chain(fillers.WithControlPlaneCount(1), fillers.WithWorkerHardware(4))
	for name, test := range map[string]struct {
		config fillers.Filler
		owners map[string]string
		want   string
	}{
		"by role": {small, map[string]string{"control-plane-3": "prod-x7k2q", "worker-2": "prod-md-0-5wqzt-b4hn9"}, "control-plane-3 worker-2:md-0"},
		"an older release": {
			small, map[string]string{"control-plane-3": "prod-control-plane-template-1700000000000-x7k2q", "worker-2": "prod-md-0-1700000000000-b4hn9"},
			"control-plane-3 worker-2:md-0",
		},
		"another cluster's": {small, map[string]string{"control-plane-1": "prod-2-x7k2q", "worker-1": "prod-2-md-0-5wqzt-b4hn9"}, "control-plane-2 worker-2:md-0"},
		"a group named like another cluster": {
			fill.Chain(small, groupNames("2"), fillers.RemoveWorkerNodeGroup("md-1")), map[string]string{"control-plane-1": "prod-2-x7k2q"}, "control-plane-2 worker-1:2",
		},
		"md and md-0": {
			fill.Chain(small, fillers.WithWorkerNodeGroup("md")), map[string]string{"worker-3": "prod-md-5wqzt-b4hn9", "worker-4": "prod-md-0-b4hn9"},
			"control-plane-1 worker-4:md-0 worker-3:md",
		},
		"more than the count": {small, map[string]string{"worker-2": "prod-md-0-5wqzt-b4hn9", "worker-3": "prod-md-0-5wqzt-c4hn9"}, "control-plane-1 worker-2:md-0"},
		"the autoscaler has grown it": {
			fill.Chain(small, fillers.WithWorkerNodeAutoScalingConfig(1, 4)), map[string]string{"worker-2": "prod-md-0-5wqzt-b4hn9", "worker-3": "prod-md-0-5wqzt-c4hn9"},
			"control-plane-1 worker-2:md-0 worker-3:md-0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, live := NewWithT(t), test.config
			for hostname, owner := range test.owners {
				live = fill.Chain(live, ownedBy(hostname, owner))
			}
			// The new CSV lists the same machines, and knows nothing of their owners.
			result := check.Review(build(t, live), build(t, test.config))
			g.Expect(ids(result.Findings)).To(Equal([]string{"cp-count"}))
			g.Expect(fates(result.Plan)).To(BeEmpty())
			var got []string
			for _, a := range result.Plan.Assignments {
				got = append(got, strings.TrimSuffix(a.Hostname+":"+a.Group, ":"))
			}
			g.Expect(strings.Join(got, " ")).To(Equal(test.want))
			for _, s := range result.Plan.Spares {
				g.Expect(slices.ContainsFunc(s.Hostnames, func(h string) bool { return test.owners[h] != "" })).To(BeFalse(), "an owned machine is spare")
			}
		})
	}
}

func TestACSVOnlyAddsToALiveInventory(t *testing.T) {
	g := NewWithT(t)
	live := ownedBy("worker-1", "prod-md-0-5wqzt-b4hn9")
	next := build(t, morePods, fillers.RemoveHardware("worker-1"), fillers.RemoveHardware("worker-2"))
	result := check.Review(build(t, live), next)
	g.Expect(result.Findings).To(BeEmpty())
	g.Expect(fates(result.Plan)).To(Equal("worker-2 joins kubeletConfiguration, worker-1 leaves kubeletConfiguration"))

	result = check.Review(build(t, live, ownedBy("worker-2", "hub-md-0-5wqzt-b4hn9")), build(t, morePods))
	g.Expect(ids(result.Findings)).To(Equal([]string{"up-surge"}))
	g.Expect(result.Plan.Taken).To(Equal([]string{"worker-2"}))
}
