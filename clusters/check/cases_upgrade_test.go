package check_test

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

var (
	noSpareWorker = fillers.WithWorkerHardware(1)
	follow        = fillers.WithWorkerKubernetesVersion("md-0", "")
	release       = fillers.WithEksaVersion("v0.23.4")
	bundles       = fillers.WithBundlesRef("bundles-1", "eksa-system", "v1")
	secondGroup   = fill.Chain(fillers.WithWorkerNodeGroup("b"), fillers.WithWorkerHardware(4))
	flux          = fill.Chain(fillers.WithGitOpsRef("a", "FluxConfig"), fluxConfig("a"), fluxConfig("b"))
	key           = fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines
)

func iam(region string) fillers.Filler {
	return fill.Chain(fillers.WithAWSIamIdentityProviderRef("a"), iamConfig("a", region))
}

func proxy(noProxy ...string) fillers.Filler { return fillers.WithProxyConfig("p:1", "p:1", noProxy) }

var upgradeCases = []ruleCase{
	trips("up-k8s-skew", "2 minor versions", version("1.36")).from(),
	trips("up-k8s-skew", "goes down", version("1.33")).from(),
	trips("up-k8s-skew", "md-0 goes down from Kubernetes 1.34", versions("1.34", "1.33")).from(),
	trips("up-k8s-skew", "md-0 goes from Kubernetes 1.32", versions("1.34", "1.34")).from(versions("1.34", "1.32")),
	holds("up-k8s-skew", version("1.35")).from(),
	holds("up-k8s-skew", versions("1.35", "1.34")).from(),
	trips("up-worker-skew", "3 minor versions behind", versions("1.35", "1.32")).from(versions("1.34", "1.32")),
	trips("up-worker-skew", "ahead", versions("1.34", "1.35")).from(),
	trips("up-worker-skew", "while the cluster's rises", follow, version("1.35")).from(versions("1.34", "1.34")),
	trips("up-worker-skew", "jump from 1.32 to 1.34", follow, version("1.34")).from(versions("1.34", "1.32")),
	holds("up-worker-skew", follow, version("1.34")).from(versions("1.34", "1.33")),
	trips("up-eksa-version", "to v0.25.0", fillers.WithEksaVersion("v0.25.0")).from(release),
	trips("up-eksa-version", "to v0.22.9", fillers.WithEksaVersion("v0.22.9")).from(release),
	trips("up-eksa-version", "to v1.23.4", fillers.WithEksaVersion("v1.23.4")).from(release),
	trips("up-eksa-version", "cannot be checked", release).from(fillers.WithEksaVersion("latest")).mildly(),
	holds("up-eksa-version", fillers.WithEksaVersion("")).from(release, noSpareWorker),
	holds("up-eksa-version", fillers.WithEksaVersion(""), bundles).from(release, noSpareWorker),
	holds("up-eksa-version", fillers.WithBundlesRef("", "", "")).from(bundles, noSpareWorker),
	holds("up-eksa-version", fillers.WithEksaVersion("v0.19.0-dev+build.1")).from(release),
	holds("up-eksa-version", fillers.WithEksaVersion("v0.24.0")).from(release),
	holds("up-eksa-version", fillers.WithEksaVersion("v0.23.1")).from(release),
	holds("up-eksa-version", fillers.WithBundlesRef("", "", ""), release).from(bundles),
	trips("up-surge", "md-0 needs 1 spare", version("1.35")).from(noSpareWorker),
	trips("up-surge", "md-0 needs 1 spare", fillers.WithTinkerbellOSImageURL(image("1.34-b"))).from(noSpareWorker),
	trips("up-surge", "md-0 needs 1 spare", fillers.WithEksaVersion("v0.24.0")).from(noSpareWorker, release),
	trips("up-surge", "competes with", version("1.35")).from(secondGroup, fillers.WithWorkerHardware(3)).mildly(),
	holds("up-surge", version("1.35")).from(noSpareWorker, inPlace),
	holds("up-surge", version("1.35")).from(noSpareWorker, md0(fillers.WithRollingUpdate(0, 1))),
	holds("up-surge", versions("1.35", "1.34")).from(noSpareWorker, versions("1.34", "1.34")),
	trips("up-scale-count", "2 more machines", fillers.WithWorkerNodeCount(3)).from(),
	trips("up-scale-count", "2 more machines", fillers.WithWorkerNodeCount(3)).from(inPlace),
	trips("up-scale-count", "group b", fillers.WithWorkerNodeGroup("b")).from(noSpareWorker),
	holds("up-scale-count", fillers.WithWorkerNodeCount(2)).from(),
	holds("up-scale-count", fillers.WithWorkerNodeCount(0)).from(noSpareWorker).besides("worker-none"),
	trips("up-scale-roll", "from a count of 1 to 0 while a Kubernetes version", version("1.35"), fillers.WithWorkerNodeCount(0)).from().besides("worker-none"),
	trips("up-scale-roll", "added while the datacenter's", fillers.WithTinkerbellOSImageURL(image("1.34-b")), secondGroup).from(),
	trips("up-scale-roll", "added while the EKS Anywhere release", fillers.WithEksaVersion("v0.24.0"), secondGroup).from(release),
	trips("up-scale-roll", "b is removed", version("1.35"), fillers.RemoveWorkerNodeGroup("b")).from(secondGroup),
	holds("up-scale-roll", fillers.WithEksaVersion("v0.24.0"), fillers.RemoveWorkerNodeGroup("b")).from(release, secondGroup),
	trips("up-new-rows", "will not use worker-3", fillers.WithWorkerHardware(3)).from(),
	holds("up-new-rows", fillers.WithWorkerHardware(3), fillers.WithWorkerNodeCount(3)).from(),
	holds("up-new-rows", fillers.WithWorkerHardware(2), version("1.35")).from(noSpareWorker),
	trips("up-ssh-key", "no user", noUsers).from(),
	holds("up-ssh-key", workers(fillers.WithSSHAuthorizedKeyForTinkerbellMachineConfig(otherKey))).from(noUsers),

	trips("up-immutable-cluster", `name cannot change from "prod" to "next"`, named("next")).from(),
	trips("up-immutable-cluster", "namespace", fillers.WithClusterNamespace("a")).from(),
	trips("up-immutable-cluster", "management cluster", fillers.WithManagementCluster("hub")).from(),
	trips("up-immutable-cluster", "datacenterRef", spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef.Name = "a" })).from().besides("ref-datacenter"),
	trips("up-immutable-cluster", "endpoint.host", fillers.WithControlPlaneEndpointIP("10.128.0.12")).from(),
	trips("up-immutable-cluster", "pods", fillers.WithPodCidr("172.16.0.0/16")).from(),
	trips("up-immutable-cluster", "services", fillers.WithServiceCidr("172.16.0.0/16")).from(),
	trips("up-immutable-cluster", "dns", spec(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.DNS.ResolvConf = &anywhere.ResolvConf{Path: "/a"} })).from(),
	trips("up-immutable-cluster", "cidrMaskSize", mask(25)).from(),
	trips("up-immutable-cluster", "CNI", plugin("cilium", nil)).from(plugin("kindnetd", nil)),
	trips("up-immutable-cluster", "proxyConfiguration", proxy("a")).from(hookImages, proxy()),
	trips("up-immutable-cluster", "etcd", fillers.WithStackedEtcdTopology()).from(fillers.WithExternalEtcdTopology(1), fillers.WithExternalEtcdHardware(1)),
	trips("up-immutable-cluster", "gitOpsRef", fillers.WithGitOpsRef("b", "FluxConfig")).from(flux),
	trips("up-immutable-cluster", `awsRegion of the AWSIamConfig "a" cannot change`, iam("b")).from(iam("a")),
	holds("up-immutable-cluster", spec(func(s *anywhere.ClusterSpec) { s.IdentityProviderRefs = nil })).from(iam("a")),
	holds("up-immutable-cluster", flux, plugin("cilium", nil), proxy("b", "a")).from(hookImages, proxy("a", "b")),
	trips("up-immutable-nodes", "labels of worker group md-0", md0(fillers.WithLabel("a", "b"))).from(),
	trips("up-immutable-nodes", "taints of the control plane", fillers.WithControlPlaneTaints([]corev1.Taint{noSchedule})).from(),
	trips("up-immutable-nodes", "machine config of", md0(fillers.WithMachineGroupRef("prod-cp", anywhere.TinkerbellMachineConfigKind))).from(),
	holds("up-immutable-nodes", fillers.WithWorkerNodeGroup("b", fillers.WithLabel("a", "b")), groupNames("")).from(fillers.WithWorkerHardware(3)),
	trips("up-immutable-dc", "tinkerbellIP", fillers.WithTinkerbellServer("10.128.0.12")).from(),
	trips("up-immutable-dc", "only together", hookImages).from(),
	trips("up-immutable-dc", "hookImagesURLPath", hookImages, version("1.35")).from().mildly(),
	trips("up-immutable-dc", "skipLoadBalancerDeployment",
		datacenter(func(d *anywhere.TinkerbellDatacenterConfigSpec) { d.SkipLoadBalancerDeployment = true })).from().mildly(),
	holds("up-immutable-dc", fillers.WithHookIsoBoot()).from(hookImages),
	trips("up-immutable-mc", "osFamily", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat)).from(),
	trips("up-immutable-mc", "SSH key", key(otherKey)).from(),
	trips("up-immutable-mc", "first user", workerConfig(func(m *machineSpec) { m.Users[0].Name = "root" })).from(),
	trips("up-immutable-mc", "number of users", workerConfig(func(m *machineSpec) {
		m.Users = append(m.Users, anywhere.UserConfiguration{Name: "b", SSHAuthorizedKeys: []string{otherKey}})
	})).from(),
	trips("up-immutable-mc", "number of SSH keys", workerConfig(func(m *machineSpec) { m.Users[0].SSHAuthorizedKeys = []string{otherKey, "b"} })).from(key(otherKey)),
	holds("up-immutable-mc", key(otherKey+" new-comment"), workers(fillers.WithHardwareAffinity("type=worker"))).from(key(otherKey)),
}
