package tinkerbell

import (
	"maps"
	"slices"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// host is an entry of the ConfigMap of machines.
type host struct{ Role, Group, Address, OS, KubernetesVersion, Image, BootMode string }

// expectMachines wants the machines of each pool and no spare, each with its role, version and settings.
func expectMachines(cluster state, w want) {
	g, c := NewWithT(cluster.T), cluster.Case
	addresses := map[string]string{}
	for _, machine := range cluster.Config().Hardware {
		addresses[machine.Hostname] = machine.IPAddress
	}
	total, taken := 0, map[string]int{}
	for _, n := range w.counts {
		total += n
	}
	hosts := cluster.ConfigMap("prod-machines").Should(HaveField("Data", HaveLen(total))).Data
	g.Expect(cluster.Nodes()).To(HaveLen(total))
	g.Expect(inUse(cluster.Config())).To(ConsistOf(slices.Collect(maps.Keys(hosts))), "the assignments, which expectMoves goes by")
	for hostname, entry := range hosts {
		node := cluster.Node(hostname).Should()
		label := node.Labels["type"]
		taken[label]++
		g.Expect(pools).To(HaveKey(label))
		pool := pools[label]

		g.Expect(node.Labels).To(HaveKey("node-role.kubernetes.io/" + pool.role))
		if pool.taint == "" || c.Value("topology") == "single-node" {
			g.Expect(node.Spec.Taints).To(BeEmpty(), hostname)
		} else {
			g.Expect(node.Spec.Taints).To(ConsistOf(HaveField("Key", pool.taint)), hostname)
		}

		version := versionOf(c, w.minors)
		if pool.role == "worker" {
			version = versionOf(c, w.workerMinors)
		}
		if w.minors != 0 { // only a backend that can upgrade gives its Nodes the config's version
			cluster.Node(hostname).Should(HaveField("Status.NodeInfo.KubeletVersion", "v"+string(version)+".0"))
		}
		var got host
		g.Expect(yaml.Unmarshal([]byte(entry), &got)).To(Succeed())
		g.Expect(got).To(BeComparableTo(host{
			Role: pool.role, Group: pool.group, Address: addresses[hostname],
			OS: c.Value("os"), KubernetesVersion: string(version), Image: imageURL(c.Value("os"), version), BootMode: c.Value("boot"),
		}), hostname)
		cluster.Machine(hostname).Should(wantOfMachine(c, pool.role, version)...)
	}
	g.Expect(taken).To(Equal(w.counts))
}

// expectMoves compares the machines with those before the latest update. One that has left must be free.
func expectMoves(cluster state, w want) {
	g := NewWithT(cluster.T)
	if cluster.Previous == nil {
		g.Expect(w.noneLeft || w.someLeft || w.noneJoined).To(BeFalse(), "the step compares machines, but no update comes before it")
		return
	}
	before, now := inUse(cluster.Previous), inUse(cluster.Config())
	left := slices.DeleteFunc(slices.Clone(before), func(hostname string) bool { return slices.Contains(now, hostname) })
	if w.noneLeft {
		g.Expect(left).To(BeEmpty(), "the machines that have left")
	}
	if w.someLeft {
		g.Expect(left).NotTo(BeEmpty(), "the machines that have left")
	}
	if w.noneJoined {
		g.Expect(before).To(ContainElements(now), "the machines before the update")
	}
	expectFree(cluster, left)
}

func inUse(config *clusters.Config) (hostnames []string) {
	for _, machine := range config.Assignments {
		hostnames = append(hostnames, machine.Hostname)
	}
	return hostnames
}

func expectFree(cluster state, hostnames []string) {
	for _, hostname := range hostnames {
		cluster.Node(hostname).ShouldBeAbsent()
		cluster.Machine(hostname).ShouldBeAbsent()
		NewWithT(cluster.T).Expect(cluster.FreeMachines()).To(ContainElement(hostname))
	}
}

// allIsFree wants nothing left of a deleted cluster.
func allIsFree(cluster state) {
	framework.Get[*anywhere.Cluster](cluster.Trial, "prod").ShouldBeAbsent()
	cluster.ConfigMap("prod-machines").ShouldBeAbsent()
	cluster.StatefulSet("store").ShouldBeAbsent()
	cluster.StatefulSet("prod-etcd").ShouldBeAbsent()
	cluster.Deployment("controller").ShouldBeAbsent()
	framework.List[*corev1.Node](cluster.Trial, "").Should(BeEmpty())
	var all []string
	for _, machine := range cluster.Previous.Hardware {
		all = append(all, machine.Hostname)
	}
	NewWithT(cluster.T).Expect(all).NotTo(BeEmpty(), "the hardware before the deletion")
	expectFree(cluster, all)
}

// expectWorkloads wants etcd and the platform's controller ready, on the machines that take workloads.
func expectWorkloads(cluster state, w want) {
	members, replicas, home := 3, 1, "worker"
	if cluster.Case.Value("topology") == "single-node" {
		members, home = 1, "control-plane"
	}

	store := expectEtcd(cluster, "store", members, home)
	budget := framework.Get[*policyv1.PodDisruptionBudget](cluster.Trial, "store")
	if w.ha {
		replicas = 3
		store.Should(match.RunOnDistinctNodes())
		budget.Should(HaveField("Status.DisruptionsAllowed", BeEquivalentTo(1)))
	} else {
		budget.ShouldBeAbsent()
	}

	if w.counts["etcd"] > 0 {
		expectEtcd(cluster, "prod-etcd", 3, "etcd").Should(match.RunOnDistinctNodes())
	} else {
		cluster.StatefulSet("prod-etcd").ShouldBeAbsent()
	}

	controller := cluster.Deployment("controller")
	controller.Should(match.BeReady())
	controller.Pods().Should(HaveLen(replicas), match.RunOnNodesWith("type="+home))
}

func expectEtcd(cluster state, name string, members int, machineType string) framework.Selection[framework.Pod] {
	cluster.T.Helper()
	cluster.StatefulSet(name).Should(match.BeReady())
	cluster.ConfigMap(name + "-cluster-state").Should(match.HaveData("ETCD_INITIAL_CLUSTER_STATE", "existing"))
	pods := cluster.StatefulSet(name).Pods()
	pods.Should(HaveLen(members), match.RunOnNodesWith("type="+machineType))
	return pods
}
