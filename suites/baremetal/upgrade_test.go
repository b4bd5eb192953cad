package baremetal_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("An upgrade", func() {
	// running applies a cluster with three workers and a spare for each role, and waits for its etcd cluster.
	running := func(fs ...fillers.Filler) *subject {
		GinkgoHelper()
		c := framework.Apply(trial(framework.Needs(framework.NodeChanges)), clusters.New("prod"),
			append([]fillers.Filler{fillers.WithControlPlaneHardware(2), withWorkers(3, 1), withStore(fillers.WithEtcdEmptyDir(""))}, fs...)...)
		store(c).Should(match.BeReady())
		return c
	}
	twoAtATime := fillers.WithWorkerNodeGroup("md-0", fillers.WithRollingUpdate(0, 2))
	onVersion := func(version string) OmegaMatcher { return HaveEach(HaveField("Node.Version", version)) }

	It("replaces every machine while etcd keeps its quorum", func() {
		c := running(withStore(fillers.WithEtcdAntiAffinity(), fillers.WithEtcdBudget()))
		c.StatefulSet("store").Pods().Should(onVersion("v1.34.0"))
		oldControlPlane := hostnames(c, "control-plane")

		c.StatefulSet("store").ShouldStayDuring(func() { c.Update(withVersion("1.35")) }, haveQuorum)

		c.StatefulSet("store").Should(match.BeReady())
		c.StatefulSet("store").Pods().Should(onVersion("v1.35.0"), match.RunOnDistinctNodes())
		framework.List[*corev1.Node](c.Trial, "").Should(HaveLen(4), HaveEach(HaveField("Status.NodeInfo.KubeletVersion", "v1.35.0")))
		c.Node(oldControlPlane[0]).ShouldBeAbsent()
		c.ConfigMap("prod-machines").Should(HaveField("Data", HaveEach(ContainSubstring("ubuntu-kube-1.35.gz"))))
	})

	It("costs etcd its quorum when two machines go at once and there is no budget", Label("nightly"), func() {
		c := running(twoAtATime, withStore(fillers.WithEtcdAntiAffinity()))

		fewest := int32(3)
		noteFewest := Satisfy(func(set *appsv1.StatefulSet) bool {
			fewest = min(fewest, set.Status.ReadyReplicas)
			return true
		})
		c.StatefulSet("store").ShouldStayDuring(func() { c.Update(withVersion("1.35")) }, noteFewest)
		Expect(fewest).To(BeNumerically("<", 2))
	})

	It("is blocked by a budget that spares no member", func(ctx context.Context) {
		c := running(withStore(fillers.WithEtcdMaxUnavailable("0")))

		c.StatefulSet("store").ShouldStayDuring(func() {
			Expect(c.TryUpdate(ctx, withVersion("1.35"))).To(MatchError(And(
				ContainSubstring("cannot be drained"), ContainSubstring("budget store needs 3 healthy pods"),
			)))
		}, match.BeReady())
	})

	It("is blocked by an anti-affinity rule that leaves an evicted member nowhere to go", Label("nightly"), func(ctx context.Context) {
		c := running(twoAtATime, withStore(fillers.WithEtcdAntiAffinity(), fillers.WithEtcdBudget()))

		c.StatefulSet("store").ShouldStayDuring(func() {
			Expect(c.TryUpdate(ctx, withVersion("1.35"))).To(MatchError(And(
				ContainSubstring("cannot be drained"), ContainSubstring("didn't match pod anti-affinity rules"),
			)))
		}, haveQuorum)
	})

	It("goes through at the same pace without that rule", Label("nightly"), func() {
		c := running(twoAtATime, withStore(fillers.WithEtcdBudget()))

		c.StatefulSet("store").ShouldStayDuring(func() { c.Update(withVersion("1.35")) }, haveQuorum)
		c.StatefulSet("store").Pods().Should(onVersion("v1.35.0"))
	})

	It("moves no pod when it is in place", func() {
		c := running(fillers.WithInPlaceUpgradeStrategy())
		before := c.Pod("store-0").Should()

		c.StatefulSet("store").ShouldStayDuring(func() { c.Update(withVersion("1.35")) }, match.BeReady())
		c.StatefulSet("store").Pods().Should(onVersion("v1.35.0"))
		c.Pod("store-0").Should(HaveField("UID", before.UID))
	})

	It("moves external etcd to its new machines one member at a time", Label("nightly"), func() {
		c := framework.Apply(trial(framework.WaiveRules("etcd-external"), framework.Needs(framework.NodeChanges)), clusters.New("prod"),
			withExternalEtcd(3, 1), fillers.WithControlPlaneHardware(2), withWorkers(1, 1))
		members := c.StatefulSet("prod-etcd")
		members.Should(match.BeReady())

		members.ShouldStayDuring(func() { c.Update(withVersion("1.35")) }, haveQuorum)
		members.Pods().Should(onVersion("v1.35.0"), runOnRole("etcd"))
	})
})

var _ = Describe("Scaling", func() {
	It("keeps the machines in use, and makes room for a member that was waiting", func() {
		c := framework.Apply(trial(framework.Needs(framework.NodeChanges)), clusters.New("prod"),
			withWorkers(2, 1), withStore(fillers.WithEtcdAntiAffinity()))
		c.StatefulSet("store").ShouldNot(match.BeReady())
		before := hostnames(c, "worker")

		c.Update(fillers.WithWorkerNodeCount(3))
		c.StatefulSet("store").Should(match.BeReady())
		Expect(hostnames(c, "worker")).To(And(HaveLen(3), ContainElements(before)))
	})

	It("drains the machines of a group that goes", func() {
		// The control plane rolls when the last group goes, as it then loses its taint.
		c := changing(fillers.WithControlPlaneHardware(2), withStore(fillers.WithEtcdEmptyDir(""), fillers.WithEtcdBudget()))
		c.StatefulSet("store").Pods().Should(runOnRole("worker"))
		store(c).Should(match.BeReady())

		c.StatefulSet("store").ShouldStayDuring(func() { c.Update(fillers.RemoveAllWorkerNodeGroups()) }, haveQuorum)
		c.StatefulSet("store").Pods().Should(runOnRole("control-plane"))
		Expect(c.Nodes()).To(HaveLen(1))
	})
})
