package fillers_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func apply(t *testing.T, fs ...fillers.Filler) *clusters.Config {
	t.Helper()
	config, err := fill.Apply(clusters.New("prod"), fs...)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func refuse(t *testing.T, want string, fs ...fillers.Filler) {
	t.Helper()
	_, err := fill.Apply(clusters.New("prod"), fs...)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "panic") {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func expectValid(t *testing.T, config *clusters.Config) {
	t.Helper()
	if err := check.Create(config).Err(); err != nil {
		t.Error(err)
	}
}

func edit(change func(*clusters.Config)) fillers.Filler { return fill.Set(change) }

// effect is all that a filler writes, after the fillers given to clusters.New("prod").
type effect struct {
	filler fillers.Filler
	writes []string
	given  []fillers.Filler
}

func writes(f fillers.Filler, want ...string) effect { return effect{filler: f, writes: want} }

func (e effect) after(fs ...fillers.Filler) effect { e.given = fs; return e }

var shorten = strings.NewReplacer(
	"cluster.spec.controlPlaneConfiguration", "cp", "cluster.spec.workerNodeGroupConfigurations", "groups", "cluster.spec.clusterNetwork", "net",
	"cluster.spec.externalEtcdConfiguration", "etcd", "cluster.spec.", "", "datacenter.spec", "dc", "machineConfigs", "mc", `"`, "",
)

func effects() []effect {
	const kind = anywhere.TinkerbellMachineConfigKind
	var (
		taint   = corev1.Taint{Key: "db", Effect: corev1.TaintEffectNoSchedule}
		kubelet = &unstructured.Unstructured{Object: map[string]any{"maxPods": 50}}
		etcd    = fillers.WithExternalEtcdTopology(3)
		gpu     = fillers.WithCustomTinkerbellMachineConfig("gpu")
		none    = fillers.RemoveAllWorkerNodeGroups()
		md0     = func(fs ...fillers.GroupFiller) fillers.Filler { return fillers.WithWorkerNodeGroup("md-0", fs...) }
		// renamed has refs and names that do not follow the convention.
		renamed = edit(func(c *clusters.Config) {
			c.MachineConfigs[0].Name, c.Cluster.Spec.ControlPlaneConfiguration.MachineGroupRef.Name = "a", "a"
			c.MachineConfigs[1].Name, c.Cluster.Spec.WorkerNodeGroupConfigurations[0].MachineGroupRef.Name = "b", "b"
		})
		template = func(version string) fillers.Filler {
			return fillers.WithTinkerbellTemplateConfig(&anywhere.TinkerbellTemplateConfig{
				ObjectMeta: metav1.ObjectMeta{Name: "t"}, Spec: anywhere.TinkerbellTemplateConfigSpec{Template: anywhere.Workflow{Version: version}},
			})
		}
	)
	return []effect{
		writes(fillers.WithKubernetesVersion("1.30"), "kubernetesVersion=1.30"),
		writes(fillers.WithClusterNamespace("n"), "cluster.metadata.namespace=n", "datacenter.metadata.namespace=n",
			"mc[prod-cp].metadata.namespace=n", "mc[prod].metadata.namespace=n", "templates[t].metadata.namespace=n").after(template("1")),
		writes(fillers.WithClusterNamespace("n"), "others[1].metadata.namespace=[redacted]").after(fillers.WithClusterNamespace("n"), edit(func(c *clusters.Config) {
			c.Others = []*unstructured.Unstructured{{Object: map[string]any{"apiVersion": "v1"}}, {Object: map[string]any{"apiVersion": anywhere.GroupVersion.String()}}}
		})),
		writes(fillers.WithManagementCluster("hub"), "managementCluster.name=hub"),
		writes(fillers.WithLicenseToken("x"), "licenseToken=[redacted]"),
		writes(fillers.WithEksaVersion("v1"), "eksaVersion=v1"),
		writes(fillers.WithEksaVersion(""), "eksaVersion=(removed)").after(fillers.WithEksaVersion("v1")),
		writes(fillers.WithBundlesRef("b", "n", "v"), "bundlesRef.apiVersion=v", "bundlesRef.name=b", "bundlesRef.namespace=n"),
		writes(fillers.WithGitOpsRef("g", "FluxConfig"), "gitOpsRef.kind=FluxConfig", "gitOpsRef.name=g"),
		writes(fillers.WithOIDCIdentityProviderRef("o"), "identityProviderRefs[o].kind=OIDCConfig", "identityProviderRefs[o].name=o"),
		writes(fillers.WithAWSIamIdentityProviderRef("a"), "identityProviderRefs[a].kind=AWSIamConfig", "identityProviderRefs[a].name=a"),
		writes(fillers.WithPodIamFiller("u"), "podIamConfig.serviceAccountIssuer=u"),
		writes(fillers.WithEtcdEncryptionFiller(&anywhere.KMS{Name: "k"}, []string{"secrets"}),
			"etcdEncryption[0].providers[0].kms.name=k", "etcdEncryption[0].resources[0]=secrets"),
		writes(fillers.WithPackagesDisabled(), "packages.disable=true"),
		writes(fillers.WithInPlaceUpgradeStrategy(), "cp.upgradeRolloutStrategy.type=InPlace", "groups[md-0].upgradeRolloutStrategy.type=InPlace"),

		writes(fillers.WithControlPlaneCount(3), "cp.count=3"),
		writes(fillers.WithControlPlaneEndpointIP("h"), "cp.endpoint.host=h").
			after(edit(func(c *clusters.Config) { c.Cluster.Spec.ControlPlaneConfiguration.Endpoint = nil })),
		writes(fillers.WithControlPlaneLabel("a", "b"), "cp.labels[a]=b"),
		writes(fillers.WithControlPlaneTaints([]corev1.Taint{}), "cp.taints=[]"),
		writes(fillers.WithControlPlaneMaxSurge(0), "cp.upgradeRolloutStrategy.type=RollingUpdate", "cp.upgradeRolloutStrategy.rollingUpdate={}"),
		writes(fillers.WithControlPlaneKubeletConfig(kubelet), "cp.kubeletConfiguration.kind=KubeletConfiguration", "cp.kubeletConfiguration.maxPods=50"),
		writes(fillers.WithSkipAdmissionForSystemResources(false), "cp.skipAdmissionForSystemResources=false"),
		writes(fillers.WithControlPlaneAPIServerExtraArgs(), "cp.apiServerExtraArgs[service-account-jwks-uri]=https://[fd00::1]/openid/v1/jwks").
			after(fillers.WithControlPlaneEndpointIP("fd00::1")),
		writes(fillers.RemoveAllAPIServerExtraArgs(), "cp.apiServerExtraArgs=(removed)").after(fillers.WithControlPlaneAPIServerExtraArgs()),

		writes(fillers.WithPodCidr("a, b"), "net.pods.cidrBlocks[0]=a", "net.pods.cidrBlocks[1]=b"),
		writes(fillers.WithServiceCidr("a,b"), "net.services.cidrBlocks[0]=a", "net.services.cidrBlocks[1]=b"),
		writes(fillers.WithCiliumPolicyEnforcementMode("never"), "net.cniConfig.cilium.policyEnforcementMode=never").
			after(edit(func(c *clusters.Config) { c.Cluster.Spec.ClusterNetwork.CNIConfig.Cilium = nil })),
		writes(fillers.WithCiliumSkipUpgrade(), "net.cni=", "net.cniConfig.cilium.skipUpgrade=true").
			after(edit(func(c *clusters.Config) { c.Cluster.Spec.ClusterNetwork = anywhere.ClusterNetwork{CNI: "cilium"} })),
		writes(fillers.WithCiliumEgressMasqueradeInterfaces("eth0"), "net.cniConfig.cilium.egressMasqueradeInterfaces=eth0"),
		writes(fillers.WithCiliumRoutingMode("direct"), "net.cniConfig.cilium.routingMode=direct"),
		writes(fillers.WithCiliumNativeRoutingCidr("c"), "net.cniConfig.cilium.ipv4NativeRoutingCIDR=c"),
		writes(fillers.WithCiliumHelmValues(map[string]any{"debug": true}), "net.cniConfig.cilium.helmValues.debug=true"),
		writes(fillers.WithProxyConfig("a", "b", []string{"c"}), "proxyConfiguration.httpProxy=a", "proxyConfiguration.httpsProxy=b", "proxyConfiguration.noProxy[0]=c"),
		writes(fillers.WithRegistryMirror("e", "1", "ca", true, false), "registryMirrorConfiguration.endpoint=e", "registryMirrorConfiguration.port=1",
			"registryMirrorConfiguration.caCertContent=ca", "registryMirrorConfiguration.authenticate=true", "registryMirrorConfiguration.insecureSkipVerify=false").
			after(fillers.WithRegistryMirror("", "", "", false, true, anywhere.OCINamespace{Registry: "stays"})),

		writes(fillers.WithWorkerNodeCount(0), "groups[md-0].count=0"),
		writes(fillers.WithWorkerNodeCount(2), "groups[md-0].name=md-0", "groups[md-0].count=2", "groups[md-0].machineGroupRef.kind="+kind, "groups[md-0].machineGroupRef.name=prod").after(none),
		writes(fillers.WithWorkerNodeAutoScalingConfig(1, 2), "groups[md-0].autoscalingConfiguration.minCount=1", "groups[md-0].autoscalingConfiguration.maxCount=2"),
		writes(fillers.WithWorkerNodeKubeletConfig(kubelet), "groups[md-0].kubeletConfiguration.kind=KubeletConfiguration", "groups[md-0].kubeletConfiguration.maxPods=50"),
		writes(fillers.WithWorkerKubernetesVersion("md-0", "1.33"), "groups[0].kubernetesVersion=1.33").
			after(edit(func(c *clusters.Config) { c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Name = "" })),
		writes(fillers.WithWorkerNodeGroup("x"), "groups[x].name=x", "groups[x].machineGroupRef.kind="+kind, "groups[x].machineGroupRef.name=b").after(renamed),
		writes(fillers.WithWorkerNodeGroup("gpu"), "groups[gpu].name=gpu", "groups[gpu].machineGroupRef.kind="+kind, "groups[gpu].machineGroupRef.name=gpu").after(gpu),
		writes(md0(fillers.WithCount(4), fillers.WithLabel("a", "b"), fillers.WithMachineGroupRef("m", kind)),
			"groups[md-0].count=4", "groups[md-0].labels[a]=b", "groups[md-0].machineGroupRef.name=m"),
		writes(fillers.WithWorkerNodeGroup("x", fillers.WithMachineGroupRef("gpu", kind)), "groups[x].name=x", "groups[x].machineGroupRef.kind="+kind,
			"groups[x].machineGroupRef.name=gpu").after(gpu, fillers.RemoveTinkerbellWorkerMachineConfig()),
		writes(md0(fillers.WithTaint(taint)), "groups[md-0].taints[0].key=db", "groups[md-0].taints[0].effect=NoSchedule"),
		writes(md0(fillers.WithNoTaints()), "groups[md-0].taints=(removed)").after(md0(fillers.WithTaint(taint))),
		writes(md0(fillers.WithRollingUpdate(2, 1)), "groups[md-0].upgradeRolloutStrategy.type=RollingUpdate",
			"groups[md-0].upgradeRolloutStrategy.rollingUpdate.maxSurge=2", "groups[md-0].upgradeRolloutStrategy.rollingUpdate.maxUnavailable=1"),
		writes(fillers.WithWorkerNodeKubeletConfig(nil), "groups[md-0].kubeletConfiguration=(removed)").after(fillers.WithWorkerNodeKubeletConfig(kubelet)),
		writes(fillers.RemoveAllWorkerNodeGroups(), "groups=(removed)"),

		writes(fillers.WithExternalEtcdTopology(5), "etcd.count=5", "etcd.machineGroupRef.kind="+kind, "etcd.machineGroupRef.name=prod-etcd").
			after(fillers.WithTinkerbellEtcdMachineConfig()),
		writes(fillers.WithExternalEtcdMachineRef("K"), "etcd.count=1", "etcd.machineGroupRef.kind=K", "etcd.machineGroupRef.name=prod-etcd").
			after(fillers.WithTinkerbellEtcdMachineConfig()),
		writes(fillers.WithEtcdCountIfExternal(5), "etcd.count=5").after(etcd),
		writes(fillers.WithEtcdCountIfExternal(5)),
		writes(fillers.WithStackedEtcdTopology(), "etcd=(removed)").after(etcd),
		writes(fillers.WithTinkerbellEtcdMachineConfig(fillers.WithTemplateRef("t")),
			"mc[prod-etcd].spec.templateRef.kind=TinkerbellTemplateConfig", "mc[prod-etcd].spec.templateRef.name=t").after(etcd),

		writes(fillers.WithTinkerbellServer("ip"), "dc.tinkerbellIP=ip"),
		writes(fillers.WithTinkerbellOSImageURL("u"), "dc.osImageURL=u", "mc[prod].spec.osImageURL=").
			after(fillers.WithMachineConfig("prod", fillers.WithMachineOSImageURL("m"))),
		writes(fillers.WithHookImagesURLPath("u"), "dc.hookImagesURLPath=u"),
		writes(fillers.WithHookIsoURLPath("u"), "dc.hookIsoURL=u", "dc.isoBoot=true"),
		writes(fillers.WithHookIsoBoot(), "dc.isoBoot=true"),
		writes(fillers.WithHookNetboot(), "dc.hookIsoURL=", "dc.isoBoot=false").after(fillers.WithHookIsoURLPath("u")),

		writes(fillers.WithTinkerbellCPMachineConfigOSImageURL("u", anywhere.RedHat),
			"dc.osImageURL=", "mc[a].spec.osFamily=redhat", "mc[a].spec.osImageURL=u", "mc[b].spec.osImageURL=d").after(renamed, fillers.WithTinkerbellOSImageURL("d")),
		writes(fillers.WithTinkerbellWorkerMachineConfigOSImageURL("u", anywhere.Ubuntu),
			"dc.osImageURL=", "mc[a].spec.osImageURL=d", "mc[b].spec.osImageURL=u").after(renamed, fillers.WithTinkerbellOSImageURL("d")),
		writes(fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat), "mc[prod-cp].spec.osFamily=redhat", "mc[prod].spec.osFamily=redhat"),
		writes(fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines("k"), "mc[prod-cp].spec.users[me].sshAuthorizedKeys[0]=k",
			"mc[prod].spec.users[ec2-user].name=ec2-user", "mc[prod].spec.users[ec2-user].sshAuthorizedKeys[0]=k").
			after(edit(func(c *clusters.Config) {
				c.MachineConfigs[0].Spec.Users[0].Name, c.MachineConfigs[1].Spec.Users = "me", nil
			})),
		writes(fillers.WithHardwareSelectorLabels(), "mc[a].spec.hardwareAffinity=(removed)", "mc[a].spec.hardwareSelector[type]=control-plane",
			"mc[b].spec.hardwareAffinity=(removed)", "mc[b].spec.hardwareSelector[type]=worker").after(renamed, fillers.WithAllMachineConfigs(fillers.WithHardwareAffinity("x"))),
		writes(fillers.WithHardwareSelectorLabels()).after(fillers.RemoveTinkerbellWorkerMachineConfig()),
		writes(fillers.WithCustomTinkerbellMachineConfig("gpu", fillers.WithHardwareSelector("type", "x")), "mc[gpu].spec.hardwareSelector[type]=x").after(gpu),
		writes(fillers.WithControlPlaneMachineConfig(fillers.WithHardwareAffinity("a=b,c!=d", "e")), "mc[a].spec.hardwareSelector=(removed)",
			"mc[a].spec.hardwareAffinity.required[0].labelSelector.matchLabels[a]=b",
			"mc[a].spec.hardwareAffinity.required[0].labelSelector.matchExpressions[0].key=c",
			"mc[a].spec.hardwareAffinity.required[0].labelSelector.matchExpressions[0].operator=NotIn",
			"mc[a].spec.hardwareAffinity.required[0].labelSelector.matchExpressions[0].values[0]=d",
			"mc[a].spec.hardwareAffinity.required[1].labelSelector.matchExpressions[0].key=e",
			"mc[a].spec.hardwareAffinity.required[1].labelSelector.matchExpressions[0].operator=Exists").after(renamed),
		writes(fillers.WithWorkerMachineConfig("md-0", fillers.WithPreferredHardware(5, "a=b")), "mc[b].spec.hardwareSelector=(removed)",
			"mc[b].spec.hardwareAffinity.required[0].labelSelector.matchLabels[type]=worker", "mc[b].spec.hardwareAffinity.preferred[0].weight=5",
			"mc[b].spec.hardwareAffinity.preferred[0].hardwareAffinityTerm.labelSelector.matchLabels[a]=b").after(renamed),
		writes(template("2"), "templates[t].spec.template.version=2").after(template("1")),

		writes(fillers.WithHardwareLabel("worker-1", "a", "b"), "hardware[worker-1].labels[a]=b"),
		writes(fillers.WithHardware(hardware.Machine{Hostname: "x", BMCPassword: "p"}), "hardware[x].hostname=x", "hardware[x].bmc_password=[redacted]"),
		writes(fillers.WithoutBMCCredentials(), "hardware[worker-1].bmc_username=", "hardware[worker-1].bmc_password=[redacted]").after(fillers.RemoveHardware("control-plane-1")),
		writes(fillers.WithoutBMC(), "hardware[worker-1].bmc_ip=").after(fillers.WithControlPlaneHardware(0), fillers.WithoutBMCCredentials()),
	}
}

func TestEffects(t *testing.T) {
	for _, e := range effects() {
		t.Run(e.filler.Origin().Name, func(t *testing.T) {
			once, trace, err := fill.Trace(apply(t, e.given...), e.filler)
			var got []string
			for _, w := range trace {
				got = append(got, shorten.Replace(w.Path+"="+w.Value))
				if filepath.Base(w.By.File) != "fillers_test.go" || !strings.HasPrefix(w.By.Name, "With") && !strings.HasPrefix(w.By.Name, "Remove") {
					t.Errorf("credited to %s", w.By)
				}
			}
			if diff := cmp.Diff(e.writes, got); err != nil || diff != "" {
				t.Fatal(err, diff)
			}
			if _, again, err := fill.Trace(once, e.filler); err != nil || len(again) > 0 {
				t.Errorf("a second use gave %v, %v", again, err)
			}
		})
	}
}

func TestNothingPanicsOnAConfigWithGaps(t *testing.T) {
	for _, base := range []*clusters.Config{{}, {Cluster: &anywhere.Cluster{}}, {Cluster: &anywhere.Cluster{}, Datacenter: &anywhere.TinkerbellDatacenterConfig{}}} {
		all := []fillers.Filler{fillers.WithWorkerHardware(1), fillers.RemoveTinkerbellWorkerMachineConfig(), fillers.FromTinkerbellEnv(fillers.RedHat9)}
		for _, e := range effects() {
			all = append(all, e.filler)
		}
		for _, f := range all {
			if _, err := fill.Apply(base, f); err != nil && strings.Contains(err.Error(), "panic") {
				t.Error(err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	shared := fillers.WithWorkerNodeGroup("md-0", fillers.WithMachineGroupRef("prod-cp", anywhere.TinkerbellMachineConfigKind))
	empty := edit(func(c *clusters.Config) { *c = clusters.Config{} })
	refuse(t, `no worker group "md-1": the config has md-0; did you mean md-0?`, fillers.RemoveWorkerNodeGroup("md-1"))
	refuse(t, `no worker group "x"`, fillers.WithWorkerKubernetesVersion("x", "1.33"))
	refuse(t, `no worker group "x": the config has none`, fillers.RemoveAllWorkerNodeGroups(), fillers.WithWorkerMachineConfig("x"))
	refuse(t, `no worker group "x"`, fillers.WithAutoscaledSize("x", 1))
	refuse(t, `no cert bundle "x"`, fillers.WithAllMachineConfigs(fillers.RemoveCertBundle("x")))
	refuse(t, `no machine config "x": the config has prod-cp, prod`, fillers.WithMachineConfig("x"))
	refuse(t, `no machine config "x"`, fillers.WithWorkerNodeGroup("md-0", fillers.WithMachineGroupRef("x", "")), fillers.WithWorkerHardware(1))
	refuse(t, "worker-19 and 11 more", fillers.WithWorkerHardware(30), fillers.RemoveHardware("x"))
	refuse(t, "needs a name", fillers.WithWorkerNodeGroup(""))
	refuse(t, "needs a name", fillers.WithCustomTinkerbellMachineConfig(""))
	refuse(t, "share the machine config", shared, fillers.RemoveTinkerbellWorkerMachineConfig())
	refuse(t, "share the machine config", shared, fillers.WithHardwareSelectorLabels())
	refuse(t, "key is empty", fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines(" "))
	refuse(t, "no machine configs", empty, fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Ubuntu))
	refuse(t, "no Cluster", empty, fillers.WithControlPlaneCount(1))
	refuse(t, "no TinkerbellDatacenterConfig", empty, fillers.WithHookIsoBoot())
	refuse(t, "no hardware", empty, fillers.WithoutBMC())
	refuse(t, "no endpoint", fillers.WithControlPlaneEndpointIP(""), fillers.WithControlPlaneAPIServerExtraArgs())
	refuse(t, "kindnetd", edit(func(c *clusters.Config) { c.Cluster.Spec.ClusterNetwork = anywhere.ClusterNetwork{CNI: "kindnetd"} }), fillers.WithCiliumSkipUpgrade())
	refuse(t, "unsupported type", fillers.WithCiliumHelmValues(map[string]any{"a": make(chan int)}))
	refuse(t, "nil or has no name", fillers.WithTinkerbellTemplateConfig(nil))
	refuse(t, `selector "a in b"`, fillers.WithAllMachineConfigs(fillers.WithHardwareAffinity("a in b")))
	refuse(t, "compare numbers", fillers.WithAllMachineConfigs(fillers.WithPreferredHardware(1, "a>1")))
	refuse(t, "cannot supply -1", fillers.WithWorkerHardware(-1))
	refuse(t, "no labels", fillers.WithLabeledHardware(1, nil))
	refuse(t, "selects nothing", fillers.WithAllMachineConfigs(fillers.WithHardwareAffinity("a,!a")), fillers.WithWorkerHardware(1))
	refuse(t, "no files", fillers.FromFiles())
	refuse(t, "absent.yaml", fillers.FromFiles("absent.yaml"))
}

func TestNewMachineConfigsTakeAfterTheControlPlane(t *testing.T) {
	config := apply(t,
		fillers.WithClusterNamespace("n"),
		fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat),
		fillers.WithTinkerbellCPMachineConfigOSImageURL("http://a/rhel-1-34.gz", anywhere.RedHat),
		fillers.RemoveTinkerbellWorkerMachineConfig(),
		fillers.WithCustomTinkerbellMachineConfig("gpu"),
		fillers.WithWorkerNodeGroup("gpu", fillers.WithCount(2)),
		fillers.WithCustomLabelHardware(2, "gpu"),
	)
	expectValid(t, config)
	cp, gpu := config.MachineConfig("prod-cp"), config.MachineConfig("gpu")
	if len(config.MachineConfigs) != 2 || len(config.Cluster.WorkerGroups()) != 1 || !cmp.Equal(cp.Spec.Users, gpu.Spec.Users) || &cp.Spec.Users[0] == &gpu.Spec.Users[0] {
		t.Errorf("got %+v", config.MachineConfigs)
	}
	expectValid(t, apply(t, fillers.RemoveAllWorkerNodeGroups(), fillers.RemoveTinkerbellWorkerMachineConfig(), fillers.WithWorkerNodeAutoScalingConfig(1, 3)))
}

func TestRemoveWorkerNodeGroupLeavesTheRest(t *testing.T) {
	config := apply(t, fillers.WithWorkerNodeGroup("b"), fillers.RemoveWorkerNodeGroup("md-0"))
	if groups := config.Cluster.WorkerGroups(); len(groups) != 1 || groups[0].Name != "b" {
		t.Errorf("got %+v", groups)
	}
	expectValid(t, config)
}

func TestARemovedGroupTakesItsAutoscaledSizeAlong(t *testing.T) {
	sized := fill.Chain(fillers.WithCustomTinkerbellMachineConfig("gpu"), fillers.WithWorkerNodeGroup("gpu"),
		fillers.WithAutoscaledSize("md-0", 2), fillers.WithAutoscaledSize("gpu", 3))
	for _, c := range []struct {
		remove fillers.Filler
		want   map[string]int
	}{
		{fillers.RemoveWorkerNodeGroup("gpu"), map[string]int{"md-0": 2}},
		{fillers.RemoveTinkerbellWorkerMachineConfig(), map[string]int{"gpu": 3}},
		{fillers.RemoveAllWorkerNodeGroups(), nil},
	} {
		if got := apply(t, sized, c.remove).AutoscaledSizes; !maps.Equal(got, c.want) {
			t.Errorf("%s has left %v, want %v", c.remove.Origin(), got, c.want)
		}
	}
}

func TestFromFilesKeepsLinesUntilAFillerWrites(t *testing.T) {
	config := apply(t, fillers.FromFiles("../clusters/testdata/cluster.yaml", "../clusters/testdata/hardware.csv"), fillers.WithTinkerbellServer("10.9.9.9"))
	if file, line := config.Position("cluster.spec.kubernetesVersion"); filepath.Base(file) != "cluster.yaml" || line == 0 {
		t.Errorf("the version is at %s:%d", file, line)
	}
	if file, _ := config.Position("datacenter.spec.tinkerbellIP"); file != "" {
		t.Errorf("what a filler set is credited to %s", file)
	}
	expectValid(t, config)
}
