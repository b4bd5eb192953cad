package provision_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/fillers"
)

func settingsOf(t *testing.T, c *clusters.Config) map[string]string {
	t.Helper()
	data, err := provision.Settings(c)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return data
}

func healthCheck(text string) fillers.Filler {
	return set(func(c *clusters.Config) { c.Cluster.Spec.MachineHealthCheck = &runtime.RawExtension{Raw: []byte(text)} })
}

func TestSettings(t *testing.T) {
	const group = "workerNodeGroupConfigurations md-0 "
	for name, test := range map[string]struct {
		key    string
		config chain
		want   fields
	}{
		"a plain cluster": {"cluster.yaml", chain{fillers.WithManagementCluster("")}, fields{"": `
{name: lab, kubernetesVersion: "1.34", endpoint: {host: 10.128.0.10}, managementCluster: {name: lab}, datacenterRef: {kind: TinkerbellDatacenterConfig, name: lab}}`}},
		"the other fields of a cluster": {"cluster.yaml", chain{
			fillers.WithManagementCluster("hub"), fillers.WithEksaVersion("v0.24.1"), fillers.WithBundlesRef("b", "n", "v"), fillers.WithLicenseToken("t"),
			fillers.WithEtcdEncryptionFiller(&anywhere.KMS{Name: "k"}, []string{"secrets"}), healthCheck(`{"maxUnhealthy":2}`),
		}, fields{"managementCluster name": "hub", "eksaVersion": "v0.24.1", "bundlesRef name": "b", "licenseToken": `"[redacted]"`,
			"etcdEncryption 0 resources": "[secrets]", "machineHealthCheck": "{maxUnhealthy: 2}"}},
		"the network's defaults": {"network.yaml", chain{mirror, set(func(c *clusters.Config) {
			c.Cluster.Spec.ClusterNetwork.CNI, c.Cluster.Spec.ClusterNetwork.CNIConfig = "cilium", nil
		})}, fields{"": `{pods: {cidrBlocks: [192.168.0.0/16]}, services: {cidrBlocks: [10.96.0.0/12]}, nodes: {cidrMaskSize: 24}, cniConfig: {cilium: {}},
registryMirrorConfiguration: {endpoint: harbor.lab, port: "443"}}`}},
		"Cilium": {"network.yaml", chain{fillers.WithCiliumRoutingMode("direct"), fillers.WithCiliumHelmValues(map[string]any{"mtu": 9000})},
			fields{"cniConfig cilium": "{routingMode: direct, helmValues: {mtu: 9000}}"}},
		"the load balancer": {"datacenter.yaml", chain{set(func(c *clusters.Config) { c.Datacenter.Spec.LoadBalancerInterface = "bond0" })}, fields{"loadBalancerInterface": "bond0"}},
		"the roles": {"groups.yaml", chain{
			fillers.WithControlPlaneMaxSurge(0), fillers.WithExternalEtcdTopology(3), fillers.WithWorkerNodeGroup("md-0", fillers.WithCount(0), fillers.WithAutoScaling(0, 5)),
			fillers.WithWorkerMachineConfig("md-0", fillers.WithHardwareAffinity("rack=7")),
		}, fields{
			"controlPlaneConfiguration upgradeRolloutStrategy rollingUpdate": "{maxSurge: 0}", "controlPlaneConfiguration hardwareSelector": "{type: control-plane}",
			group + "count": "0", group + "autoscalingConfiguration maxCount": "5", group + "kubernetesVersion": `"1.34"`, group + "upgradeRolloutStrategy rollingUpdate maxSurge": "1",
			group + "hardwareAffinity required 0 labelSelector matchLabels": `{rack: "7"}`, "externalEtcdConfiguration count": "3"}},
		"AWS IAM": {"identity.yaml", chain{iam, fillers.WithAWSIamConfig("aws", fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("arn", "admin", nil)))},
			fields{"identityProviderRefs": "[{kind: AWSIamConfig, name: aws}]", "awsIam awsRegion": "eu-north-1", "awsIam partition": "aws", "awsIam mapRoles 0 username": "admin"}},
		"Flux": {"gitops.yaml", chain{fillers.WithManagementCluster("hub"), fillers.WithFluxConfig("git", fillers.WithGenericGitProvider(fillers.WithGitRepositoryUrl("ssh://git@git.lab/fleet")))},
			fields{"gitOpsRef name": "git", "flux": `{systemNamespace: flux-system, branch: main, clusterConfigPath: clusters/hub, git: {repositoryUrl: "ssh://git@git.lab/fleet"}}`}},
		"packages": {"packages.yaml", chain{fillers.WithPackagesDisabled()}, fields{"": "{disable: true}"}},
	} {
		t.Run(name, func(t *testing.T) { test.want.check(t, settingsOf(t, configWith(t, test.config...))[test.key]) })
	}
}

func TestSettingsDependOnlyOnWhatAnAPIServerKeeps(t *testing.T) {
	stated := configWith(t, iam, fillers.WithLicenseToken("real"), healthCheck(`{"b": 1.0, "a": 2}`))
	stored := configWith(t, iam, fillers.WithLicenseToken("placeholder"), healthCheck(`{"a":2,"b":1}`), fillers.WithClusterNamespace("trial-1"))
	stored.Hardware, stored.Cluster.ResourceVersion = nil, "7"
	NewWithT(t).Expect(settingsOf(t, stored)).To(Equal(settingsOf(t, stated)))
}

func TestSettingsNameABlockThatCannotBeRead(t *testing.T) {
	_, err := provision.Settings(configWith(t, healthCheck(`"soon"`)))
	NewWithT(t).Expect(err).To(MatchError("machineHealthCheck of Cluster lab: it must be a map of fields"))
}
