package check_test

import (
	"fmt"
	"math"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func clusterMetadata(change func(*metav1.ObjectMeta)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Cluster.ObjectMeta) })
}

func templateMetadata(change func(*metav1.ObjectMeta)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Templates[0].ObjectMeta) })
}

func datacenterNamed(name string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { c.Cluster.Spec.DatacenterRef.Name, c.Datacenter.Name = name, name })
}

func controlPlaneTaints(taints ...corev1.Taint) fillers.Filler {
	return fillers.WithControlPlaneTaints(taints)
}

func numbered(format string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

func secondUser(keys []string) fillers.Filler {
	return workerConfig(func(m *machineSpec) {
		m.Users = append(m.Users, anywhere.UserConfiguration{Name: "ops", SSHAuthorizedKeys: keys})
	})
}

func firstUser(name string) fillers.Filler {
	return workerConfig(func(m *machineSpec) { m.Users[0].Name = name })
}

var (
	templateInUse = fill.Chain(template(), workers(fillers.WithTemplateRef("custom")))
	oidcInUse     = fill.Chain(oidcConfig("sso"), fillers.WithOIDCIdentityProviderRef("sso"))
)

var nameCases = []ruleCase{
	trips("cluster-name", "lower case", named("Prod")),
	trips("cluster-name", "no hyphen at the end", named("prod-")),
	trips("cluster-name", `"Hub"`, fillers.WithManagementCluster("Hub")),
	trips("worker-name", "MachineDeployment", groupNames("gpu_pool")),
	trips("worker-name", "MachineDeployment", groupNames("GPU")),
	trips("worker-name", "MachineDeployment", groupNames("-a")),
	trips("worker-name", "64 characters", groupNames(strings.Repeat("a", 59))),
	trips("worker-name", "same name as the control plane's", groupNames("control-plane")).mildly(),
	holds("worker-name", groupNames(strings.Repeat("a", 58), "1.a")),
	trips("object-name", `TinkerbellDatacenterConfig named "DC"`, datacenterNamed("DC")),
	trips("object-name", "has no name", datacenterNamed("")),
	trips("object-name", `TinkerbellMachineConfig named "a_b"`, fill.Set(func(c *clusters.Config) {
		c.MachineConfig("prod").Name, c.Cluster.Spec.WorkerNodeGroupConfigurations[0].MachineGroupRef.Name = "a_b", "a_b"
	})),
	trips("object-name", `TinkerbellTemplateConfig named "Unused"`, template(), templateMetadata(func(m *metav1.ObjectMeta) { m.Name = "Unused" })),
	trips("object-name", `OIDCConfig named "SSO"`, oidcConfig("SSO"), fillers.WithOIDCIdentityProviderRef("SSO")),
	trips("object-name", "namespace", fillers.WithClusterNamespace("a.b")),
	trips("object-name", "namespace", template(), templateMetadata(func(m *metav1.ObjectMeta) { m.Namespace = "A" })),
	holds("object-name", datacenterNamed("dc.example.com"), oidcConfig("Unused")),
	trips("object-metadata", "label key", clusterMetadata(func(m *metav1.ObjectMeta) { m.Labels = map[string]string{"a b": "c"} })),
	trips("object-metadata", "label value", template(), templateMetadata(func(m *metav1.ObjectMeta) { m.Labels = map[string]string{"a": "b c"} })),
	trips("object-metadata", "annotation key", clusterMetadata(func(m *metav1.ObjectMeta) { m.Annotations = map[string]string{"a b": "c"} })),
	trips("object-metadata", "256 KiB", clusterMetadata(func(m *metav1.ObjectMeta) { m.Annotations = map[string]string{"a": strings.Repeat("b", 256<<10)} })),
	trips("object-metadata", "finalizers", clusterMetadata(func(m *metav1.ObjectMeta) { m.Finalizers = []string{"a b"} })),
	trips("object-metadata", "generateName", clusterMetadata(func(m *metav1.ObjectMeta) { m.GenerateName = "A_" })),
	trips("object-metadata", "ownerReferences", clusterMetadata(func(m *metav1.ObjectMeta) { m.OwnerReferences = []metav1.OwnerReference{{Name: "a"}} })),
	holds("object-metadata", clusterMetadata(func(m *metav1.ObjectMeta) {
		m.Labels, m.Annotations = map[string]string{"example.com/a": ""}, map[string]string{"Example.com/A": "any text"}
	})),

	trips("ref-namespace", `OIDCConfig "sso" has the namespace "default"`, oidcInUse, fill.Set(func(c *clusters.Config) { c.OIDCConfigs[0].Namespace = "default" })),
	trips("ref-namespace", `GitOpsConfig "a" has the namespace "b"`, fillers.WithGitOpsRef("a", "GitOpsConfig"), gitOpsDocument(),
		fill.Set(func(c *clusters.Config) { c.Others[0].SetNamespace("b") })),
	trips("ref-template", `"custom" has the namespace "b"`, templateInUse, templateMetadata(func(m *metav1.ObjectMeta) { m.Namespace = "b" })),
	holds("ref-template", templateInUse, templateMetadata(func(m *metav1.ObjectMeta) { m.Namespace = "default" })),
	holds("ref-template", template(), templateMetadata(func(m *metav1.ObjectMeta) { m.Namespace = "b" })),
	trips("ref-template", "no name", workerConfig(func(m *machineSpec) { m.TemplateRef.Kind = anywhere.TinkerbellTemplateConfigKind })),
	holds("ref-template", templateInUse, workerConfig(func(m *machineSpec) { m.TemplateRef.Kind = "" })),
	trips("ref-companion", "apiVersion", fillers.WithGitOpsRef("a", "GitOpsConfig"), gitOpsDocument(),
		fill.Set(func(c *clusters.Config) { c.Others[0].SetAPIVersion("anywhere.eks.amazonaws.com/v1") })),
}

func gitOpsDocument() fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		c.Others = append(c.Others, object("GitOpsConfig", "a", map[string]any{"flux": map[string]any{"github": map[string]any{"owner": "a", "repository": "b"}}}))
	})
}

// consumerCases are values that are well formed, and that the kubelet, kubeadm or Cluster API refuses.
var consumerCases = []ruleCase{
	trips("node-labels", "kubelet may not", md0(fillers.WithLabel("node-role.kubernetes.io/worker", ""))),
	trips("node-labels", "kubelet may not", fillers.WithControlPlaneLabel("k8s.io/a", "b")),
	holds("node-labels", md0(fillers.WithLabel("topology.kubernetes.io/zone", "a"), fillers.WithLabel("node.kubernetes.io/a", "b"), fillers.WithLabel("x-k8s.io/a", "b"))),
	trips("node-taints", "twice", controlPlaneTaints(noSchedule, corev1.Taint{Key: "db", Value: "a", Effect: corev1.TaintEffectNoSchedule})),
	trips("node-taints", "timeAdded", controlPlaneTaints(corev1.Taint{Key: "db", Effect: corev1.TaintEffectNoExecute, TimeAdded: &metav1.Time{Time: time.Unix(1, 0)}})),
	holds("node-taints", controlPlaneTaints(noSchedule, corev1.Taint{Key: "db", Effect: corev1.TaintEffectNoExecute})),
	trips("worker-none", "count 0", fillers.WithWorkerNodeCount(0)),
	trips("worker-none", "count 0", fillers.WithWorkerNodeCount(0), fillers.WithControlPlaneTaints([]corev1.Taint{})),
	holds("worker-none", fillers.WithWorkerNodeCount(0), controlPlaneTaints(corev1.Taint{Key: "db", Effect: corev1.TaintEffectPreferNoSchedule})),
	holds("worker-none", fillers.WithWorkerNodeCount(0), fillers.WithWorkerNodeGroup("b")),
	holds("worker-none", fillers.WithWorkerNodeCount(0), fillers.WithWorkerNodeAutoScalingConfig(0, 2), fillers.WithManagementCluster("hub")),
	trips("cp-endpoint", "no scheme, port", fillers.WithControlPlaneEndpointIP("10.128.0.10:6443")),
	trips("cp-endpoint", "neither", fillers.WithControlPlaneEndpointIP("10.128.0.256")),
	trips("cp-endpoint", "neither", fillers.WithControlPlaneEndpointIP("0.0.0.0")),
	trips("cp-endpoint", "lower case", fillers.WithControlPlaneEndpointIP("API.example.com")),
	trips("cert-sans", "https://a.example.com", sans("https://a.example.com")),
	trips("cert-sans", "API.example.com", sans("API.example.com")),
	trips("cp-endpoint", "remove the spaces", fillers.WithControlPlaneEndpointIP(" 10.128.0.10 ")).mildly(),
	trips("cert-sans", "remove the spaces", sans("a.example.com ")).mildly(),
	trips("cert-sans", "neither", sans(" 10.0.0.1")),
	trips("node-taints", "remove the spaces", controlPlaneTaints(corev1.Taint{Key: "a", Value: "b ", Effect: corev1.TaintEffectNoSchedule})).mildly(),
	holds("cidr-blocks", fillers.WithPodCidr("172.16.0.0/016")),
	trips("ref-machine", `the kind ""`, md0(fillers.WithMachineGroupRef("prod-cp", ""))).mildly(),
	trips("ref-machine", `the kind ""`, md0(fillers.WithMachineGroupRef("prod", ""))),
	trips("cert-sans", "101 entries", sans(numbered("a%d.example.com", 101)...)),
	trips("cidr-services", "/12 to /28", fillers.WithServiceCidr("10.96.0.0/11")),
	trips("cidr-services", "/12 to /28", fillers.WithServiceCidr("10.96.0.0/29")),
	trips("cidr-services", "/108 to /124", fillers.WithServiceCidr("fd00::/64")),
	holds("cidr-services", fillers.WithServiceCidr("10.96.0.0/28")),
	trips("cidr-mask", "whatever cidrMaskSize says", fillers.WithPodCidr("192.168.0.0/25"), mask(28)).mildly(),
	trips("cni", "CIDR form", fillers.WithCiliumRoutingMode("direct"), fillers.WithCiliumNativeRoutingCidr("192.168.0.0")),
	trips("cni", "takes for overlay", fillers.WithCiliumRoutingMode("native")).mildly(),
	trips("rollout-cp", "fewer than three", fillers.WithControlPlaneCount(1), fillers.WithControlPlaneMaxSurge(0)).besides("cp-count"),
	trips("rollout-worker", "32 bits", md0(fillers.WithRollingUpdate(math.MaxInt32+1, 0))),
	trips("k8s-version", "no release", version("1.17")),
	trips("eksa-version", "semantic", fillers.WithEksaVersion(" v0.24.1")),
	trips("mc-selection", "label value", workerConfig(func(m *machineSpec) { m.HardwareSelector["type"] = "a b" })),
	trips("mc-user-fields", "first user", firstUser("")),
	trips("mc-user-fields", "user 2", secondUser(nil)),
	holds("mc-user-fields", secondUser([]string{})),
	trips("image-version", "default image is for 1.28", bottlerocket, noImage,
		fillers.WithWorkerNodeGroup("b"), fillers.WithWorkerKubernetesVersion("b", "1.27")),
	holds("image-version", bottlerocket, noImage, fillers.WithWorkerKubernetesVersion("md-0", "1.27")),
	trips("csv-nameserver-ip", "nameserver 2 of control-plane-1", firstRow(func(m *hardware.Machine) { m.Nameservers = []string{"10.0.0.2", "110.0.0.2.1"} })),
	holds("csv-nameserver-ip", firstRow(func(m *hardware.Machine) { m.Nameservers = []string{"10.0.0.2", "fd00::2"} })),

	trips("hw-overlap", "another of its terms (rack=a)", fillers.WithHardwareLabel("worker-1", "rack", "a"), workers(fillers.WithHardwareAffinity("type=worker", "rack=a"))),
	trips("hw-overlap", "compete for control-plane-1", workers(fillers.WithHardwareSelector("ssd", "")), fillers.WithHardwareLabel("control-plane-1", "ssd", "")),
}

// selecting has md-0 select a label that worker-1 has.
func selecting(key, value string) fillers.Filler {
	return fill.Chain(fillers.WithHardwareLabel("worker-1", key, value), workers(fillers.WithHardwareSelector(key, value)))
}

func rackAffinity(rack string, terms ...string) fillers.Filler {
	return fill.Chain(fillers.WithHardwareLabel("worker-1", "rack", rack), workers(fillers.WithHardwareAffinity(terms...)))
}

func resolver(path string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.DNS.ResolvConf = &anywhere.ResolvConf{Path: path} })
}

func longLabels(n int) fillers.Filler {
	var labels []fillers.GroupFiller
	for _, key := range numbered("a%02d", n) {
		labels = append(labels, fillers.WithLabel(key, strings.Repeat("b", 59)))
	}
	return md0(labels...)
}

var unquotedCases = []ruleCase{
	trips("capi-unquoted", `"1.10" into YAML without quotes, where it becomes "1.1"`, selecting("rack", "1.10")),
	trips("capi-unquoted", `becomes "1"`, selecting("rack", "01")),
	trips("capi-unquoted", `becomes "1"`, selecting("rack", "01"), fillers.WithWorkerNodeCount(0)).mildly().besides("worker-none"),
	trips("capi-unquoted", `key "yes"`, selecting("yes", "a")),
	trips("capi-unquoted", `becomes ""`, rackAffinity("null", "rack=null")),
	trips("capi-unquoted", `"01"`, rackAffinity("01", "rack in (01,02)")),
	trips("capi-unquoted", `"01"`, rackAffinity("a", "rack in (01,a)")).mildly(),
	trips("capi-unquoted", `"01"`, rackAffinity("a", "rack in (01,02)", "rack=a")).mildly(),
	trips("capi-unquoted", `"01"`, rackAffinity("a", "rack=a,row notin (01)")).mildly(),
	trips("capi-unquoted", `"on"`, workers(fillers.WithPreferredHardware(1, "ssd=on"))).mildly(),
	trips("capi-unquoted", "the Cluster's name", named("off")),
	trips("capi-unquoted", "the taint's value", controlPlaneTaints(corev1.Taint{Key: "db", Value: "yes", Effect: corev1.TaintEffectNoSchedule})).mildly(),
	trips("capi-unquoted", "the taint's key", controlPlaneTaints(corev1.Taint{Key: "null", Effect: corev1.TaintEffectNoSchedule})),
	trips("capi-unquoted", "the user's name", firstUser("007")).mildly(),
	holds("capi-unquoted", selecting("rack", "1.5"), controlPlaneTaints(corev1.Taint{Key: "db", Value: "true", Effect: corev1.TaintEffectNoSchedule})),
	holds("capi-unquoted", selecting("rack", "")),
	trips("capi-yaml", "endpoint.host", fillers.WithControlPlaneEndpointIP("fd00::")),
	trips("capi-yaml", "the block of pods", fillers.WithPodCidr("::/48"), mask(64)),
	trips("capi-yaml", "first user", firstUser("@ops")),
	trips("capi-yaml", "first user", firstUser("null")),
	trips("capi-yaml", "resolvConf", resolver(`/etc/a"b`)),
	holds("capi-yaml", resolver("/etc/a: b"), fillers.WithControlPlaneEndpointIP("fd00::1")),
	trips("capi-limits", "labels of worker group md-0", longLabels(17)),
	trips("capi-limits", "first user", firstUser(strings.Repeat("a", 257))),
	holds("capi-limits", longLabels(16)),
}
