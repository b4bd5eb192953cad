package fillers_test

import (
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// furnish gives the base of the table one of each part that fillers go into, and spare machines.
func furnish() fillers.Filler {
	return fill.Chain(fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2), dex, iam, flux, furnishWorkloads())
}

// These go inside the fillers that only choose what other fillers are applied to.
var (
	ntp           = fillers.WithNTPServers("ntp.example.com")
	moreManifests = fillers.WithManifests(configMap("more"))
)

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func clusterRows(t *testing.T) []row {
	t.Helper()
	var (
		kubelet  = &unstructured.Unstructured{Object: map[string]any{"maxPods": int64(50)}}
		taint    = corev1.Taint{Key: "dedicated", Effect: corev1.TaintEffectPreferNoSchedule}
		proxy    = fillers.WithProxyConfig("http://proxy.example.com:3128", "http://proxy.example.com:3128", nil)
		mirror   = fillers.WithRegistryMirror("mirror.example.com", "443", "", false, false)
		git      = fillers.WithFluxConfig("flux", fillers.WithGenericGitProvider())
		etcd     = fill.Chain(fillers.WithExternalEtcdTopology(1), fillers.WithExternalEtcdHardware(3))
		noRefs   = edit(func(c *clusters.Config) { c.Cluster.Spec.IdentityProviderRefs, c.Cluster.Spec.GitOpsRef = nil, nil })
		oidcFile = tempFile(t, "oidc.yaml", `{apiVersion: anywhere.eks.amazonaws.com/v1alpha1, kind: OIDCConfig, metadata: {name: dex},
  spec: {clientId: other, issuerUrl: "https://dex.example.com"}}`)
	)
	return []row{
		at(fillers.FromFiles(oidcFile)),
		at(fillers.WithKubernetesVersion("1.35")),
		at(fillers.WithClusterNamespace("edge")),
		at(fillers.WithManagementCluster("hub")),
		at(fillers.WithLicenseToken("token")),
		at(fillers.WithEksaVersion("v0.24.1")),
		at(fillers.WithBundlesRef("bundles-1", "eksa-system", anywhere.GroupVersion.String())),
		at(fillers.WithPodIamFiller("https://issuer.example.com")),
		at(fillers.WithEtcdEncryptionFiller(&anywhere.KMS{Name: "kms"}, []string{"secrets"})),
		at(fillers.WithPackagesDisabled()),
		at(fillers.WithInPlaceUpgradeStrategy()),

		at(fillers.WithOIDCConfig("dex")).after(noRefs),
		at(fillers.WithOIDCIdentityProviderRef("dex")).after(noRefs),
		at(fillers.RemoveOIDCConfig("dex")),
		at(fillers.WithOIDCClientId("other")),
		at(fillers.WithOIDCIssuerUrl("https://other.example.com")),
		at(fillers.WithOIDCUsernameClaim("email")),
		at(fillers.WithOIDCUsernamePrefix("oidc:")),
		at(fillers.WithOIDCGroupsClaim("groups")),
		at(fillers.WithOIDCGroupsPrefix("oidc:")),
		at(fillers.WithOIDCRequiredClaims("access", "true")),

		at(fillers.WithAWSIamConfig("iam")).after(noRefs),
		at(fillers.WithAWSIamIdentityProviderRef("iam")).after(noRefs),
		at(fillers.RemoveAWSIamConfig("iam")),
		at(fillers.WithAWSIamAWSRegion("eu-west-1")),
		at(fillers.WithAWSIamPartition("aws-cn")),
		at(fillers.WithAWSIamBackendMode("CRD")),
		at(fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("arn:aws:iam::111122223333:role/dev", "dev", nil))),
		at(fillers.WithAWSIamMapUsers(fillers.AddAWSIamUser("arn:aws:iam::111122223333:user/kim", "kim", nil))),
		at(fillers.RemoveAWSIamMapping("arn:aws:iam::111122223333:role/admin")),

		at(fillers.WithFluxConfig("flux")).after(noRefs),
		at(fillers.WithGitOpsRef("flux", anywhere.FluxConfigKind)).after(noRefs),
		at(fillers.RemoveFluxConfig("flux")),
		at(fillers.WithBranch("release")),
		at(fillers.WithClusterConfigPath("sites/edge")),
		at(fillers.WithSystemNamespace("gitops")),
		at(fillers.WithGithubProvider()).after(git),
		at(fillers.WithGithubOwner("other")),
		at(fillers.WithGithubRepository("other")),
		at(fillers.WithPersonalGithubRepository(true)),
		at(fillers.WithGenericGitProvider()),
		at(fillers.WithGitRepositoryUrl("ssh://git@git.example.com/clusters.git")).after(git),

		at(fillers.WithControlPlaneCount(3)).after(fillers.WithControlPlaneHardware(3)),
		at(fillers.WithControlPlaneEndpointIP("10.128.0.20")),
		at(fillers.WithControlPlaneLabel("zone", "a")),
		at(fillers.WithControlPlaneTaints([]corev1.Taint{taint})),
		at(fillers.WithControlPlaneMaxSurge(0)),
		at(fillers.WithControlPlaneKubeletConfig(kubelet)),
		at(fillers.WithControlPlaneCertSANs("api.example.com")),
		at(fillers.WithoutControlPlaneLoadBalancer()),
		at(fillers.WithAuditPolicy("{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata}]}")),
		at(fillers.WithSkipAdmissionForSystemResources(true)),
		at(fillers.WithAPIServerExtraArg("service-account-issuer", "https://issuer.example.com")),
		at(fillers.WithControlPlaneAPIServerExtraArgs()),
		at(fillers.RemoveAllAPIServerExtraArgs()).after(fillers.WithControlPlaneAPIServerExtraArgs()),

		at(fillers.WithWorkerNodeGroup("md-1")),
		at(fillers.WithWorkerNodeCount(2)),
		at(fillers.WithWorkerNodeAutoScalingConfig(1, 2)),
		at(fillers.WithAutoscaledSize("md-0", 2)).after(fillers.WithWorkerNodeAutoScalingConfig(1, 2)),
		at(fillers.WithWorkerNodeKubeletConfig(kubelet)),
		at(fillers.WithWorkerKubernetesVersion("md-0", "1.33")),
		at(fillers.RemoveWorkerNodeGroup("md-0")),
		at(fillers.RemoveAllWorkerNodeGroups()),
		at(fillers.WithCount(2)),
		at(fillers.WithAutoScaling(1, 2)),
		at(fillers.WithKubeletConfig(kubelet)),
		at(fillers.WithLabel("tier", "db")),
		at(fillers.WithTaint(taint)),
		at(fillers.WithNoTaints()).after(fillers.WithWorkerNodeGroup("md-0", fillers.WithTaint(taint))),
		at(fillers.WithMachineGroupRef("prod-cp", anywhere.TinkerbellMachineConfigKind)),
		at(fillers.WithRollingUpdate(0, 1)),

		at(fillers.WithExternalEtcdTopology(3)).after(fillers.WithExternalEtcdHardware(3)),
		at(fillers.WithExternalEtcdMachineRef(anywhere.TinkerbellMachineConfigKind)).after(fillers.WithExternalEtcdHardware(1)),
		at(fillers.WithEtcdCountIfExternal(3)).after(etcd),
		at(fillers.WithStackedEtcdTopology()).after(etcd),
		at(fillers.WithTinkerbellEtcdMachineConfig(ntp)).after(etcd),

		at(fillers.WithPodCidr("172.16.0.0/16")),
		at(fillers.WithServiceCidr("172.20.0.0/16")),
		at(fillers.WithNodeCidrMaskSize(25)),
		at(fillers.WithResolvConf("/etc/resolv.kubelet.conf")),
		at(fillers.WithCiliumPolicyEnforcementMode("always")),
		at(fillers.WithCiliumEgressMasqueradeInterfaces("eth0")),
		at(fillers.WithCiliumRoutingMode("direct")),
		at(fillers.WithCiliumNativeRoutingCidr("192.168.0.0/16")),
		at(fillers.WithCiliumHelmValues(map[string]any{"debug": map[string]any{"enabled": true}})),
		at(fillers.WithCiliumSkipUpgrade()),
		at(fillers.WithProxyConfig("http://proxy.example.com:3128", "http://proxy.example.com:3128", nil)),
		at(fillers.RemoveProxyConfig()).after(proxy),
		at(fillers.WithRegistryMirror("mirror.example.com", "443", "", false, false)),
		at(fillers.RemoveRegistryMirror()).after(mirror),

		at(fillers.WithTinkerbellServer("10.128.0.21")),
		at(fillers.WithTinkerbellOSImageURL(otherImage)),
		at(fillers.WithHookImagesURLPath("https://images.example.com/hook")),
		at(fillers.WithHookIsoURLPath("https://images.example.com/hook.iso")).after(fillers.WithHookIsoBoot()),
		at(fillers.WithHookIsoBoot()),
		at(fillers.WithHookNetboot()).after(fillers.WithHookIsoBoot()),
	}
}
