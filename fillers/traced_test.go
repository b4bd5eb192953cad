package fillers_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// call is a filler of any type, with the line on which the test has built it.
type call struct {
	filler interface{ Origin() fill.Origin }
	file   string
	line   int
}

func at(filler interface{ Origin() fill.Origin }) call {
	_, file, line, _ := runtime.Caller(1)
	return call{filler, file, line}
}

// onWhole applies the filler to the part of a furnished config that it is for.
func (c call) onWhole() fillers.Filler {
	switch f := c.filler.(type) {
	case fillers.MachineFiller:
		return fillers.WithControlPlaneMachineConfig(f)
	case fillers.GroupFiller:
		return fillers.WithWorkerNodeGroup("md-0", f)
	case fillers.OIDCFiller:
		return fillers.WithOIDCConfig("old", f)
	case fillers.AWSIamFiller:
		return fillers.WithAWSIamConfig("old", f)
	case fillers.FluxFiller:
		return fillers.WithFluxConfig("old", f)
	case fillers.GithubFiller:
		return fillers.WithFluxConfig("old", fillers.WithGithubProvider(f))
	case fillers.GitFiller:
		return fillers.WithFluxConfig("old", fillers.WithGenericGitProvider(f))
	case fillers.EtcdFiller:
		return fillers.WithEtcdCluster("old", f)
	case fillers.WorkloadFiller:
		return fillers.WithWorkload("old", f)
	case fillers.ConstraintFiller:
		return fillers.WithConfigConstraint("old", f)
	case fillers.ComponentSetFiller:
		return fillers.WithComponentSet("old", f)
	}
	return c.filler.(fillers.Filler)
}

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// furnished has something called "old" for each filler to change or to remove.
func furnished(t *testing.T) *clusters.Config {
	t.Helper()
	return apply(t,
		fillers.WithHardware(hardware.Machine{Hostname: "old", BMCIPAddress: "10.0.0.9", BMCUsername: "old"}),
		fillers.WithExternalEtcdTopology(3), fillers.WithControlPlaneAPIServerExtraArgs(), fillers.WithHookIsoBoot(),
		fillers.WithWorkerNodeGroup("md-0", fillers.WithTaint(corev1.Taint{Key: "old"})),
		fillers.WithControlPlaneMachineConfig(fillers.WithHardwareSelector("old", "old")),
		fillers.WithControlPlaneMachineConfig(fillers.WithCertBundle("old", "old")),
		fillers.WithProxyConfig("old", "old", nil), fillers.WithRegistryMirror("old", "", "", false, false),
		fillers.WithOIDCConfig("old"), fillers.WithAWSIamConfig("old", fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("old", "old", nil))),
		fillers.WithFluxConfig("old", fillers.WithGenericGitProvider()),
		fillers.WithEtcdCluster("old", fillers.WithEtcdOption("old", "old"), fillers.WithEtcdBudget()),
		fillers.WithConfigTemplate("old", "old", "old"), fillers.WithConfigConstraint("old"),
		fillers.WithWorkload("old", fillers.WithConfig("old", "old"), fillers.WithConfigOverlay("old", "old", ""), fillers.WithParameter("old", "old", "old", "old")),
		fillers.WithComponentSet("old", fillers.WithManifests(configMap("old")), fillers.WithHighAvailability(2),
			fillers.WithComponentOverride(v1alpha1.WorkloadOverride{Name: "old"})),
	)
}

func everyFiller(t *testing.T) []call {
	t.Helper()
	file := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	pool := "hostname,mac,ip_address,netmask,gateway,nameservers,labels,disk\n"
	for i := range 4 {
		pool += fmt.Sprintf("new-%d,00:00:00:00:00:0%[1]d,10.0.0.1%[1]d,255.255.255.0,10.0.0.1,1.1.1.1,,/dev/sda\n", i)
	}
	var (
		configFile   = file("cluster.yaml", "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: Cluster\nmetadata: {name: new}\n")
		manifestFile = file("manifest.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: new}\n")
		poolFile     = file("pool.csv", pool)
		kubelet      = &unstructured.Unstructured{Object: map[string]any{"maxPods": int64(50)}}
		set          = &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{ServiceName: "new"}}
	)
	for name, value := range map[string]string{
		"TRACED": "new", "T_TINKERBELL_INVENTORY_CSV": poolFile, "T_TINKERBELL_SSH_AUTHORIZED_KEY": "new", "T_TINKERBELL_HOOK_ISO_URL": "new",
		"T_CLUSTER_IP_POOL": "10.0.0.7,10.0.0.8", fillers.RedHat9.EnvVar(clusters.New("prod").Cluster.Spec.KubernetesVersion): "new",
	} {
		t.Setenv(name, value)
	}
	return []call{
		at(fillers.WithKubernetesVersion("new")),
		at(fillers.WithClusterNamespace("new")),
		at(fillers.WithManagementCluster("new")),
		at(fillers.WithLicenseToken("new")),
		at(fillers.WithEksaVersion("new")),
		at(fillers.WithBundlesRef("new", "new", "new")),
		at(fillers.WithGitOpsRef("new", "new")),
		at(fillers.WithOIDCIdentityProviderRef("new")),
		at(fillers.WithAWSIamIdentityProviderRef("new")),
		at(fillers.WithOIDCConfig("new")),
		at(fillers.RemoveOIDCConfig("old")),
		at(fillers.WithOIDCClientId("new")),
		at(fillers.WithOIDCIssuerUrl("new")),
		at(fillers.WithOIDCUsernameClaim("new")),
		at(fillers.WithOIDCUsernamePrefix("new")),
		at(fillers.WithOIDCGroupsClaim("new")),
		at(fillers.WithOIDCGroupsPrefix("new")),
		at(fillers.WithOIDCRequiredClaims("new", "new")),
		at(fillers.WithAWSIamConfig("new")),
		at(fillers.RemoveAWSIamConfig("old")),
		at(fillers.WithAWSIamAWSRegion("new")),
		at(fillers.WithAWSIamPartition("new")),
		at(fillers.WithAWSIamBackendMode("new")),
		at(fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("new", "new", nil))),
		at(fillers.WithAWSIamMapUsers(fillers.AddAWSIamUser("new", "new", nil))),
		at(fillers.RemoveAWSIamMapping("old")),
		at(fillers.WithFluxConfig("new")),
		at(fillers.RemoveFluxConfig("old")),
		at(fillers.WithBranch("new")),
		at(fillers.WithClusterConfigPath("new")),
		at(fillers.WithSystemNamespace("new")),
		at(fillers.WithGithubProvider()),
		at(fillers.WithGithubOwner("new")),
		at(fillers.WithGithubRepository("new")),
		at(fillers.WithPersonalGithubRepository(true)),
		at(fillers.WithGenericGitProvider()),
		at(fillers.WithGitRepositoryUrl("new")),
		at(fillers.WithNTPServers("new")),
		at(fillers.WithCertBundle("new", "new")),
		at(fillers.RemoveCertBundle("old")),
		at(fillers.WithBottlerocketSettings(map[string]any{"kubernetes": map[string]any{"maxPods": 7}})),
		at(fillers.WithAPIServerExtraArg("new", "new")),
		at(fillers.WithControlPlaneCertSANs("new")),
		at(fillers.WithAuditPolicy("new")),
		at(fillers.WithoutControlPlaneLoadBalancer()),
		at(fillers.WithAutoscaledSize("md-0", 7)),
		at(fillers.WithKubeletConfig(kubelet)),
		at(fillers.WithNodeCidrMaskSize(27)),
		at(fillers.WithResolvConf("/new")),
		at(fillers.RemoveProxyConfig()),
		at(fillers.RemoveRegistryMirror()),
		at(fillers.WithPodIamFiller("new")),
		at(fillers.WithEtcdEncryptionFiller(&anywhere.KMS{Name: "new"}, nil)),
		at(fillers.WithPackagesDisabled()),
		at(fillers.WithInPlaceUpgradeStrategy()),
		at(fillers.WithComponentSet("new")),
		at(fillers.RemoveComponentSet("old")),
		at(fillers.WithManifestFiles(manifestFile)),
		at(fillers.WithManifests(configMap("new"))),
		at(fillers.RemoveManifest("ConfigMap", "old")),
		at(fillers.WithHighAvailability(7)),
		at(fillers.RemoveHighAvailability()),
		at(fillers.WithHighAvailabilityProfile("new")),
		at(fillers.WithComponentOverride(v1alpha1.WorkloadOverride{Name: "new"})),
		at(fillers.WithBudgetOverride(v1alpha1.BudgetOverride{Name: "new"})),
		at(fillers.RemoveComponentOverrides("old")),
		at(fillers.WithConfigTemplate("new", "new", "new")),
		at(fillers.RemoveConfigTemplate("old")),
		at(fillers.WithConfigConstraint("new")),
		at(fillers.RemoveConfigConstraint("old")),
		at(fillers.WithFormat("new")),
		at(fillers.WithSection("new")),
		at(fillers.WithManagedFiles("new")),
		at(fillers.WithSchema(`{"type": "object"}`)),
		at(fillers.WithStaticParameters("new")),
		at(fillers.WithDynamicParameters("new")),
		at(fillers.WithImmutableParameters("new")),
		at(fillers.WithControlPlaneCount(7)),
		at(fillers.WithControlPlaneEndpointIP("new")),
		at(fillers.WithControlPlaneLabel("new", "new")),
		at(fillers.WithControlPlaneTaints([]corev1.Taint{{Key: "new"}})),
		at(fillers.WithControlPlaneMaxSurge(7)),
		at(fillers.WithControlPlaneKubeletConfig(kubelet)),
		at(fillers.WithSkipAdmissionForSystemResources(true)),
		at(fillers.WithControlPlaneAPIServerExtraArgs()),
		at(fillers.RemoveAllAPIServerExtraArgs()),
		at(fillers.WithTinkerbellServer("new")),
		at(fillers.WithTinkerbellOSImageURL("new")),
		at(fillers.WithHookImagesURLPath("new")),
		at(fillers.WithHookIsoURLPath("new")),
		at(fillers.WithHookIsoBoot()),
		at(fillers.WithHookNetboot()),
		at(fillers.WithStringFromEnvVarTinkerbell("TRACED", fillers.WithLicenseToken)),
		at(fillers.WithStringFromEnvVarTinkerbellMachineFiller("TRACED", fillers.WithTemplateRef)),
		at(fillers.FromTinkerbellEnv(fillers.RedHat9)),
		at(fillers.FromTinkerbellEnvIfSet(fillers.RedHat9)),
		at(fillers.WithEtcdCluster("new")),
		at(fillers.RemoveEtcdCluster("old")),
		at(fillers.WithEtcdReplicas(7)),
		at(fillers.WithEtcdImage("new")),
		at(fillers.WithEtcdServiceNames("new", "new")),
		at(fillers.WithEtcdStorage("7Gi")),
		at(fillers.WithEtcdStorageClass("new")),
		at(fillers.WithEtcdEmptyDir("7Gi")),
		at(fillers.WithEtcdOption("new", "new")),
		at(fillers.RemoveEtcdOption("old")),
		at(fillers.WithEtcdPodLabel("new", "new")),
		at(fillers.WithEtcdPeerTLS("new", "new")),
		at(fillers.WithEtcdServerTLS("new")),
		at(fillers.WithEtcdClientCA("new")),
		at(fillers.WithEtcdBudget()),
		at(fillers.WithEtcdMinAvailable("2")),
		at(fillers.WithEtcdMaxUnavailable("2")),
		at(fillers.RemoveEtcdBudget()),
		at(fillers.WithEtcdOverride(set)),
		at(fillers.WithEtcdAntiAffinity()),
		at(fillers.WithEtcdProbePath("new")),
		at(fillers.FromFiles(configFile)),
		at(fillers.WithControlPlaneHardware(7)),
		at(fillers.WithWorkerHardware(7)),
		at(fillers.WithExternalEtcdHardware(7)),
		at(fillers.WithCustomLabelHardware(7, "new")),
		at(fillers.WithLabeledHardware(7, map[string]string{"new": "new"})),
		at(fillers.WithHardware(hardware.Machine{Hostname: "new"})),
		at(fillers.WithHardwareLabel("old", "new", "new")),
		at(fillers.RemoveHardware("old")),
		at(fillers.WithoutBMC()),
		at(fillers.WithoutBMCCredentials()),
		at(fillers.WithOsFamilyForTinkerbellMachineConfig("new")),
		at(fillers.WithSSHAuthorizedKeyForTinkerbellMachineConfig("new")),
		at(fillers.WithMachineOSImageURL("new")),
		at(fillers.WithTemplateRef("new")),
		at(fillers.WithHardwareSelector("new", "new")),
		at(fillers.WithHardwareAffinity("new=new")),
		at(fillers.WithPreferredHardware(7, "new=new")),
		at(fillers.WithMachineConfig("prod")),
		at(fillers.WithControlPlaneMachineConfig()),
		at(fillers.WithWorkerMachineConfig("md-0")),
		at(fillers.WithAllMachineConfigs()),
		at(fillers.WithCustomTinkerbellMachineConfig("new")),
		at(fillers.RemoveTinkerbellWorkerMachineConfig()),
		at(fillers.WithHardwareSelectorLabels()),
		at(fillers.WithTinkerbellCPMachineConfigOSImageURL("new", "new")),
		at(fillers.WithTinkerbellWorkerMachineConfigOSImageURL("new", "new")),
		at(fillers.WithOsFamilyForAllTinkerbellMachines("new")),
		at(fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines("new")),
		at(fillers.WithTinkerbellTemplateConfig(&anywhere.TinkerbellTemplateConfig{ObjectMeta: metav1.ObjectMeta{Name: "new"}})),
		at(fillers.WithPodCidr("10.9.0.0/16")),
		at(fillers.WithServiceCidr("10.9.0.0/16")),
		at(fillers.WithCiliumPolicyEnforcementMode("new")),
		at(fillers.WithCiliumEgressMasqueradeInterfaces("new")),
		at(fillers.WithCiliumRoutingMode("new")),
		at(fillers.WithCiliumNativeRoutingCidr("new")),
		at(fillers.WithCiliumHelmValues(map[string]any{"new": "new"})),
		at(fillers.WithCiliumSkipUpgrade()),
		at(fillers.WithProxyConfig("new", "new", nil)),
		at(fillers.WithRegistryMirror("new", "443", "", true, true)),
		at(fillers.WithHardwarePool(poolFile)),
		at(fillers.WithExternalEtcdTopology(7)),
		at(fillers.WithExternalEtcdMachineRef("new")),
		at(fillers.WithEtcdCountIfExternal(7)),
		at(fillers.WithStackedEtcdTopology()),
		at(fillers.WithTinkerbellEtcdMachineConfig()),
		at(fillers.WithWorkerNodeGroup("new")),
		at(fillers.WithWorkerNodeCount(7)),
		at(fillers.WithWorkerNodeAutoScalingConfig(7, 7)),
		at(fillers.WithWorkerNodeKubeletConfig(kubelet)),
		at(fillers.WithWorkerKubernetesVersion("md-0", "1.30")),
		at(fillers.RemoveWorkerNodeGroup("md-0")),
		at(fillers.RemoveAllWorkerNodeGroups()),
		at(fillers.WithCount(7)),
		at(fillers.WithAutoScaling(7, 7)),
		at(fillers.WithLabel("new", "new")),
		at(fillers.WithTaint(corev1.Taint{Key: "new"})),
		at(fillers.WithNoTaints()),
		at(fillers.WithMachineGroupRef("new", "new")),
		at(fillers.WithRollingUpdate(7, 7)),
		at(fillers.WithWorkload("new")),
		at(fillers.RemoveWorkload("old")),
		at(fillers.WithStatefulSet(set)),
		at(fillers.WithReplicas(7)),
		at(fillers.WithContainer(corev1.Container{Name: "new"})),
		at(fillers.WithOverride(set)),
		at(fillers.WithPodOverride(corev1.PodSpec{Hostname: "new"})),
		at(fillers.WithConfig("new", "new")),
		at(fillers.RemoveConfig("old")),
		at(fillers.WithConstraintRef("old", "new")),
		at(fillers.WithConfigMount("old", "/new")),
		at(fillers.WithConfigOverlay("old", "new", "")),
		at(fillers.RemoveConfigOverlay("old")),
		at(fillers.WithParameter("old", "new", "new", "new")),
		at(fillers.RemoveParameter("old", "old", "old")),
	}
}

// onlyChoose are the fillers that write nothing themselves, and choose what other fillers are applied to.
var onlyChoose = []string{"WithMachineConfig", "WithControlPlaneMachineConfig", "WithWorkerMachineConfig", "WithAllMachineConfigs"}

func TestEveryFillerIsTracedUnderItsOwnNameAndLine(t *testing.T) {
	untested := exportedFillers(t)
	bare := apply(t, fillers.WithOIDCConfig("old"), fillers.WithAWSIamConfig("old"), fillers.WithFluxConfig("old", fillers.WithGithubProvider()),
		fillers.WithEtcdCluster("old"), fillers.WithWorkload("old"), fillers.WithConfigConstraint("old"), fillers.WithComponentSet("old"))
	bases := []*clusters.Config{bare, furnished(t)}
	for _, c := range everyFiller(t) {
		own := c.filler.Origin()
		if !slices.Contains(untested, own.Name) || own.File != c.file || own.Line != c.line {
			t.Errorf("the filler of line %d is called %s", c.line, own)
		}
		untested = slices.DeleteFunc(untested, func(name string) bool { return name == own.Name })

		// A filler leaves no write if the config is as it wants already, but that is never so for both of these.
		var all fill.Writes
		var err error
		for _, base := range bases {
			var writes fill.Writes
			if _, writes, err = fill.Trace(base, c.onWhole()); err == nil {
				all = append(all, writes...)
			}
		}
		if len(all) == 0 && (err != nil || !slices.Contains(onlyChoose, own.Name)) {
			t.Errorf("%s has left no write; its last error is %v", own, err)
		}
		for _, write := range all {
			// A row for a part of a part, such as a Git repository, may first have that part made.
			if by := write.By; (by.Name == own.Name || !strings.HasSuffix(by.Name, "Provider")) && (by.Name != own.Name || by.File != c.file || by.Line != c.line) {
				t.Errorf("a write of %s is traced as %s", own, write)
			}
		}
	}
	if len(untested) > 0 {
		t.Errorf("no filler of the table is traced as one of %v", untested)
	}
}

// exportedFillers returns the names of the package's functions that return a filler.
func exportedFillers(t *testing.T) (names []string) {
	t.Helper()
	paths, _ := filepath.Glob("*.go")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && f.Type.Results.NumFields() == 1 &&
				strings.Contains(types.ExprString(f.Type.Results.List[0].Type), "Filler") {
				names = append(names, f.Name.Name)
			}
		}
	}
	return names
}
