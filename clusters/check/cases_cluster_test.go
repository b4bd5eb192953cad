package check_test

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

var (
	noSchedule   = corev1.Taint{Key: "db", Effect: corev1.TaintEffectNoSchedule}
	noWorkers    = fillers.RemoveAllWorkerNodeGroups()
	inPlace      = fillers.WithInPlaceUpgradeStrategy()
	bottlerocket = fill.Chain(version("1.28"), fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Bottlerocket))
	hookImages   = fillers.WithHookImagesURLPath("http://10.0.0.9/hook")
)

func named(name string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { c.Cluster.Name, c.Cluster.Spec.ManagementCluster.Name = name, name })
}

func groupNames(names ...string) fillers.Filler {
	return fill.Chain(fillers.WithWorkerNodeGroup("md-1"), spec(func(s *anywhere.ClusterSpec) {
		for i, name := range names {
			s.WorkerNodeGroupConfigurations[i].Name = name
		}
	}))
}

func sans(names ...string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.ControlPlaneConfiguration.CertSANs = names })
}

func audit(policy string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.ControlPlaneConfiguration.AuditPolicyContent = policy })
}

func object(kind, name string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": anywhere.GroupVersion.String(), "kind": kind, "metadata": map[string]any{"name": name}, "spec": spec,
	}}
}

func others(objects ...*unstructured.Unstructured) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { c.Others = objects })
}

var packageController = spec(func(s *anywhere.ClusterSpec) {
	s.Packages = &anywhere.PackageConfiguration{Controller: &runtime.RawExtension{Raw: []byte(`{"tag":"a"}`)}}
})

var clusterCases = []ruleCase{
	trips("cluster-name", "not a letter", named("1st")),
	trips("cluster-name", "36 characters", named(strings.Repeat("a", 36))),
	holds("cluster-name", named(strings.Repeat("a", 35))),
	trips("cp-endpoint", "no endpoint", spec(func(s *anywhere.ClusterSpec) { s.ControlPlaneConfiguration.Endpoint = nil })),
	holds("cp-endpoint", fillers.WithControlPlaneEndpointIP("api.example.com")),
	trips("cp-count", "odd", fillers.WithControlPlaneCount(2)),
	trips("cp-count", "at least one", fillers.WithControlPlaneCount(-1)),
	trips("cp-count", "no failure", fillers.WithControlPlaneCount(1)).mildly(),
	trips("cp-count", "7 machines", fillers.WithControlPlaneCount(7), fillers.WithControlPlaneHardware(7)).mildly(),
	holds("cp-count", fillers.WithControlPlaneCount(5), fillers.WithControlPlaneHardware(5)),
	trips("etcd-external", "external etcd", fillers.WithExternalEtcdTopology(3), fillers.WithExternalEtcdHardware(3)),
	holds("etcd-external", fillers.WithExternalEtcdTopology(3), fillers.WithStackedEtcdTopology()),
	trips("worker-name", "group 2 has no name", groupNames("a", "")),
	trips("worker-name", `named "md-0"`, groupNames("", "md-0")),
	holds("worker-name", groupNames("", "md-1")),
	trips("worker-count", "-1", fillers.WithWorkerNodeCount(-1), fillers.WithWorkerNodeAutoScalingConfig(0, 2)),
	holds("worker-count", fillers.WithWorkerNodeCount(0)).besides("worker-none"),
	trips("worker-autoscale", "minCount of -1", fillers.WithWorkerNodeGroup("b", fillers.WithAutoScaling(-1, 2))),
	trips("worker-autoscale", "above its maxCount", fillers.WithWorkerNodeAutoScalingConfig(2, 1)),
	trips("worker-autoscale", "range of 2 to 3", fillers.WithWorkerNodeAutoScalingConfig(2, 3)),
	holds("worker-autoscale", fillers.WithWorkerNodeAutoScalingConfig(1, 50)).besides("hw-autoscale"),
	trips("worker-taints", "every worker group", md0(fillers.WithTaint(noSchedule))),
	holds("worker-taints", md0(fillers.WithTaint(noSchedule)), fillers.WithWorkerNodeGroup("b")),
	holds("worker-taints", md0(fillers.WithTaint(noSchedule)), fillers.WithManagementCluster("hub")),
	holds("worker-taints", md0(fillers.WithTaint(corev1.Taint{Key: "db", Effect: corev1.TaintEffectPreferNoSchedule}))),
	trips("single-node", "no worker groups", noWorkers),
	holds("single-node", noWorkers, fillers.WithWorkerNodeCount(1)),
	trips("single-node-taints", "tainted", noWorkers, fillers.WithControlPlaneTaints([]corev1.Taint{noSchedule})).besides("single-node"),
	holds("single-node-taints", noWorkers, fillers.WithControlPlaneTaints([]corev1.Taint{})).besides("single-node"),
	trips("single-node-version", "1.21", noWorkers, version("1.21")).besides("single-node"),
	holds("single-node-version", noWorkers, version("1.22")).besides("single-node"),
	trips("node-labels", "label key", fillers.WithControlPlaneLabel("a b", "c")),
	trips("node-labels", "label value", md0(fillers.WithLabel("example.com/a", "-"))),
	holds("node-labels", md0(fillers.WithLabel("example.com/a", ""))),
	trips("node-taints", "db:noschedule", md0(fillers.WithTaint(corev1.Taint{Key: "db", Effect: "noschedule"}))),
	trips("node-taints", "a b", fillers.WithControlPlaneTaints([]corev1.Taint{{Key: "a b", Effect: corev1.TaintEffectNoExecute}})),
	holds("node-taints", fillers.WithControlPlaneTaints([]corev1.Taint{noSchedule})),
	trips("cert-sans", "localhost", sans("a.example.com", "localhost")),
	holds("cert-sans", sans("*.example.com", "10.0.0.1", "fd00::1")),

	trips("k8s-version", "missing", fillers.WithKubernetesVersion("")),
	trips("k8s-version", "form 1.N", fillers.WithKubernetesVersion("v1.34.2")),
	trips("k8s-version", "outside", version("1.37")).mildly(),
	holds("k8s-version", version("1.36")),
	trips("k8s-1-20", "1.20", version("1.20")),
	trips("k8s-1-20", "1.20", versions("1.21", "1.20")).mildly(),
	holds("k8s-1-20", version("1.19")),
	trips("worker-skew", "3 minor versions behind", versions("1.34", "1.31")),
	trips("worker-skew", "ahead", versions("1.34", "1.35")),
	holds("worker-skew", versions("1.34", "1.32")),
	trips("eksa-version", "semantic", fillers.WithEksaVersion("latest")),
	trips("eksa-version", "both", fillers.WithEksaVersion("v0.24.1"), fillers.WithBundlesRef("b", "n", "v")),
	holds("eksa-version", fillers.WithEksaVersion("v0.0.0-dev+build.1")),

	trips("rollout-cp", "maxSurge is 2", fillers.WithControlPlaneMaxSurge(2)),
	trips("rollout-cp", "without a rollingUpdate", fillers.WithControlPlaneMaxSurge(1),
		spec(func(s *anywhere.ClusterSpec) { s.ControlPlaneConfiguration.UpgradeRolloutStrategy.RollingUpdate = nil })),
	trips("rollout-cp", "neither", fillers.WithControlPlaneMaxSurge(1)).inYAML("type: RollingUpdate", "type: Recreate"),
	holds("rollout-cp", fillers.WithControlPlaneMaxSurge(0)),
	trips("rollout-worker", "both 0", md0(fillers.WithRollingUpdate(0, 0))),
	trips("rollout-worker", "negative", md0(fillers.WithRollingUpdate(1, -1))),
	trips("rollout-worker", "takes no rollingUpdate", inPlace, md0(fillers.WithRollingUpdate(1, 0))).inYAML("type: RollingUpdate", "type: InPlace"),
	holds("rollout-worker", md0(fillers.WithRollingUpdate(0, 1))),
	trips("rollout-mixed", "group b", inPlace, fillers.WithWorkerNodeGroup("b")),
	holds("rollout-mixed", fillers.WithWorkerNodeGroup("b"), inPlace),
	trips("inplace-os", "Bottlerocket", bottlerocket, inPlace),
	holds("inplace-os", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat), inPlace),
	trips("inplace-autoscale", "autoscaled", fillers.WithWorkerNodeAutoScalingConfig(1, 2), inPlace),
	holds("inplace-autoscale", inPlace),

	trips("etcd-encryption", "etcdEncryption", fillers.WithEtcdEncryptionFiller(&anywhere.KMS{Name: "k"}, []string{"secrets"})),
	holds("etcd-encryption").inYAML("spec:\n", "spec:\n  etcdEncryption:\n"),
	trips("cluster-extras", "FluxConfig or GitOpsConfig", fillers.WithGitOpsRef("a", "Argo")),
	trips("cluster-extras", "OIDCConfig or AWSIamConfig", fillers.WithOIDCIdentityProviderRef("")),
	trips("cluster-extras", "serviceAccountIssuer", fillers.WithPodIamFiller("")),
	trips("cluster-extras", "packages.controller", packageController, fillers.WithManagementCluster("hub")),
	trips("cluster-extras", "md-0 is not a KubeletConfiguration", fillers.WithWorkerNodeKubeletConfig(object("Pod", "a", nil))),
	trips("cluster-extras", "audit", audit("rules: all")),
	trips("cluster-extras", "API_SERVER_EXTRA_ARGS_ENABLED", fillers.WithControlPlaneAPIServerExtraArgs()).mildly(),
	holds("cluster-extras", packageController, fillers.WithPodIamFiller("https://example.com"), audit(soundPolicy), kubeletWith("maxPods: 50")),

	trips("ref-datacenter", "the datacenter is", spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef.Name = "other" })),
	trips("ref-datacenter", "no datacenterRef", spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef = anywhere.Ref{} })),
	trips("ref-datacenter", "instead of", spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef.Kind = "Tinkerbell" })),
	trips("ref-datacenter", "the config has no", fill.Set(func(c *clusters.Config) { c.Datacenter = nil })),
	trips("ref-datacenter", "only bare metal", fill.Set(func(c *clusters.Config) {
		c.Cluster.Spec.DatacenterRef.Kind, c.Datacenter, c.MachineConfigs = "VSphereDatacenterConfig", nil, nil
	})),
	holds("ref-datacenter", fill.Set(func(c *clusters.Config) { c.Cluster.Spec.DatacenterRef.Name, c.Datacenter.Name = "dc", "dc" })),
	trips("ref-machine", "did you mean prod", md0(fillers.WithMachineGroupRef("prd", anywhere.TinkerbellMachineConfigKind))),
	holds("ref-machine", md0(fillers.WithMachineGroupRef("prod-cp", anywhere.TinkerbellMachineConfigKind))),
	trips("ref-namespace", `the Cluster "default"`, fill.Set(func(c *clusters.Config) { c.Cluster.Namespace = "default" })),
	holds("ref-namespace", fillers.WithClusterNamespace("a"), template("")),
	trips("ref-template", "did you mean custom", template(""), fillers.WithAllMachineConfigs(fillers.WithTemplateRef("costom"))),
	holds("ref-template", template(""), fillers.WithAllMachineConfigs(fillers.WithTemplateRef("custom"))),
	trips("ref-companion", "no AWSIamConfig", fillers.WithAWSIamIdentityProviderRef("a"), oidcConfig("a")),
	holds("ref-companion", fillers.WithGitOpsRef("a", "FluxConfig"), fluxConfig("a")),
	holds("ref-companion", usedGitOps("flux: {github: {owner: a, repository: a}}")),
}

func mask(size int) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.Nodes = &anywhere.Nodes{CIDRMaskSize: &size} })
}

func plugin(old string, config *anywhere.CNIConfig) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.CNI, s.ClusterNetwork.CNIConfig = old, config })
}

func mirror(port string, registries ...string) fillers.Filler {
	var namespaces []anywhere.OCINamespace
	for _, registry := range registries {
		namespaces = append(namespaces, anywhere.OCINamespace{Registry: registry, Namespace: "a"})
	}
	return fillers.WithRegistryMirror("mirror.example.com", port, "", false, true, namespaces...)
}

const curated = "783794618700.dkr.ecr."

var networkCases = []ruleCase{
	trips("cidr-blocks", "pods have 2", fillers.WithPodCidr("172.16.0.0/16,172.17.0.0/16")),
	trips("cidr-blocks", "services have 0", fillers.WithServiceCidr("")),
	trips("cidr-blocks", "CIDR form", fillers.WithPodCidr("192.168.0.0")),
	holds("cidr-blocks", fillers.WithPodCidr("172.16.0.1/16")),
	trips("cidr-mask", "no room", fillers.WithPodCidr("192.168.0.0/24")),
	trips("cidr-mask", "more than 16 bits", fillers.WithPodCidr("11.0.0.0/8"), mask(25)),
	holds("cidr-mask", fillers.WithPodCidr("11.0.0.0/8")),
	holds("cidr-mask", mask(17)),
	trips("cidr-overlap", "overlaps that of pods", fillers.WithServiceCidr("192.168.4.0/24")),
	trips("cidr-overlap", "holds tinkerbellIP", fillers.WithTinkerbellServer("10.96.0.5")),
	trips("cidr-overlap", "and 2 more", fillers.WithServiceCidr("10.128.1.0/24")),
	holds("cidr-overlap", fillers.WithServiceCidr("192.169.0.0/16")),
	trips("cni", "not configured", plugin("", nil)),
	trips("cni", "kindnetd", plugin("kindnetd", nil)),
	trips("cni", "calico", plugin("calico", nil)),
	trips("cni", "both set", plugin("cilium", &anywhere.CNIConfig{Cilium: &anywhere.CiliumConfig{}})),
	trips("cni", "sometimes", fillers.WithCiliumPolicyEnforcementMode("sometimes")),
	trips("cni", "skipUpgrade", fillers.WithCiliumPolicyEnforcementMode("always"), fillers.WithCiliumSkipUpgrade()),
	trips("cni", "direct routing", fillers.WithCiliumRoutingMode("direct")),
	holds("cni", plugin("cilium-enterprise", nil)),
	holds("cni", fillers.WithCiliumRoutingMode("direct"), fillers.WithCiliumNativeRoutingCidr("192.168.0.0/16")),
	trips("proxy", "httpsProxy is missing", hookImages, fillers.WithProxyConfig("p:1", "", nil)),
	trips("proxy", "httpProxy is neither", hookImages, fillers.WithProxyConfig("http://p", "p:1", nil)),
	trips("proxy", "httpsProxy is neither", hookImages, fillers.WithProxyConfig("p:1", "p:65536", nil)),
	holds("proxy", hookImages, fillers.WithProxyConfig("10.0.0.9:3128", "https://u:p@proxy.example.com:65535", nil)),
	trips("proxy-hook", "hookImagesURLPath", fillers.WithProxyConfig("p:1", "p:1", nil)),
	holds("proxy-hook", fillers.WithProxyConfig("p:1", "p:1", nil), hookImages),
	trips("mirror", "no endpoint", fillers.WithRegistryMirror("", "443", "", false, false)),
	trips("mirror", "port", mirror("0")),
	trips("mirror", "no registry", mirror("443", "")),
	trips("mirror", "entry 2", mirror("443", curated+"a.amazonaws.com", curated+"b.amazonaws.com")),
	trips("mirror", "insecureSkipVerify", mirror("443"), bottlerocket),
	holds("mirror", mirror("", "a.example.com", curated+"a.amazonaws.com")),

	trips("dc-ip", "missing", fillers.WithTinkerbellServer("")),
	trips("dc-ip", "not an IP", fillers.WithTinkerbellServer("10.0.0.256")),
	holds("dc-ip", fillers.WithTinkerbellServer("fd00::1")),
	trips("ip-clash", "both fd00::1", fillers.WithTinkerbellServer("fd00::1"), fillers.WithControlPlaneEndpointIP("FD00:0::1")),
	holds("ip-clash", fillers.WithTinkerbellServer("10.128.0.100")),
	trips("url-syntax", "osImageURL", fillers.WithTinkerbellOSImageURL("ubuntu.gz")),
	trips("url-syntax", "osImageURL", fillers.WithTinkerbellWorkerMachineConfigOSImageURL("ubuntu.gz", anywhere.Ubuntu)),
	trips("url-syntax", "hookImagesURLPath", fillers.WithHookImagesURLPath("hook")),
	trips("url-syntax", "hookIsoURL", fillers.WithHookIsoURLPath("hook")),
	holds("url-syntax", hookImages),
	trips("iso-boot", "isoBoot is not", datacenter(func(d *anywhere.TinkerbellDatacenterConfigSpec) { d.HookIsoURL = "http://a/b.iso" })),
	holds("iso-boot", fillers.WithHookIsoBoot()),
	trips("iso-extension", ".iso", fillers.WithHookIsoURLPath("http://a/b.iso?c")),
	holds("iso-extension", fillers.WithHookIsoURLPath("http://a/b.iso")),
}
