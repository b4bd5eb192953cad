package check_test

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

var (
	morePods   = kubeletWith("maxPods: 200")
	otherImage = fillers.WithTinkerbellOSImageURL(image("1.34-b"))
	// ownImages moves the image from the datacenter to the machine configs.
	ownImages = fill.Chain(fillers.WithTinkerbellOSImageURL(""), fillers.WithAllMachineConfigs(fillers.WithMachineOSImageURL(image("1.34"))))
	twoRacks  = fill.Chain(fillers.WithHardwareLabel("worker-1", "rack", "a"), fillers.WithHardwareLabel("worker-2", "rack", "b"))
	// dbGroup is a second group on a selector of its own, without a spare.
	dbGroup = fill.Chain(fillers.WithCustomTinkerbellMachineConfig("db"), fillers.WithCustomLabelHardware(1, "db"),
		fillers.WithWorkerNodeGroup("db", fillers.WithMachineGroupRef("db", anywhere.TinkerbellMachineConfigKind)))
	anyVersionImage = fillers.WithTinkerbellOSImageURL(image("1.33-1.34-1.35"))
)

// ownInstall adds a sound template that writes the image at url.
func ownInstall(name, url string) fillers.Filler {
	t := &anywhere.TinkerbellTemplateConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
	t.Spec.Template = anywhere.Workflow{Version: "0.1", Name: "own", GlobalTimeout: 6000, Tasks: []anywhere.Task{{
		Name: "os", Worker: "{{.device_1}}", Volumes: []string{"/dev:/dev"}, Actions: []anywhere.Action{
			{Name: "write", Image: "127.0.0.1/embedded/image2disk", Timeout: 600, Environment: map[string]string{
				"IMG_URL": url, "DEST_DISK": "{{ index .Hardware.Disks 0 }}", "COMPRESSED": "true",
			}},
			{Name: "reboot", Image: "127.0.0.1/embedded/reboot", Timeout: 90, PID: "host", Volumes: []string{"/worker:/worker"}},
		},
	}}}
	return fillers.WithTinkerbellTemplateConfig(t)
}

var ownInstallForAll = fill.Chain(ownInstall("own", image("1.34")), fillers.WithAllMachineConfigs(fillers.WithTemplateRef("own")))

func ownedBy(hostname, owner string) fillers.Filler {
	return fillers.WithHardwareLabel(hostname, "v1alpha1.tinkerbell.org/ownerName", owner)
}

var spareCases = []ruleCase{
	trips("hw-count", "has 0 free and 2 with another owner", ownedBy("worker-1", "hub-md-0-aaaaa-bbbbb"), ownedBy("worker-2", "prod-md-0-aaaaa-bbbbb")),
	trips("hw-count", "for each term of rack=a or rack=b alone", twoRacks, workers(fillers.WithHardwareAffinity("rack=a", "rack=b")), fillers.WithWorkerNodeCount(2)),
	holds("hw-count", twoRacks, workers(fillers.WithHardwareAffinity("rack in (a,b)")), fillers.WithWorkerNodeCount(2)),
	holds("hw-overlap", twoRacks, workers(fillers.WithHardwareSelector("rack", "a")), fillers.WithHardwareLabel("control-plane-1", "rack", "a"), ownedBy("control-plane-1", "hub-aaaaa")),
	trips("hw-autoscale", "maxCount of 3, and can get only 2 machines", fillers.WithWorkerNodeAutoScalingConfig(1, 3)),
	trips("hw-autoscale", "can get only 1 machine", fillers.WithWorkerNodeAutoScalingConfig(1, 2), fillers.WithWorkerNodeGroup("b")),
	trips("hw-autoscale", "can get only 2 machines", fillers.WithWorkerNodeAutoScalingConfig(1, 3)).from(),
	holds("hw-autoscale", fillers.WithWorkerNodeAutoScalingConfig(1, 2)),

	// A roll that nobody checks needs what it takes to finish, and no more.
	trips("up-surge", "because of cluster.spec.workerNodeGroupConfigurations[md-0].kubeletConfiguration", morePods).from(noSpareWorker),
	trips("up-surge", "md-0 needs 1 spare", morePods, fillers.WithWorkerNodeCount(2)).from(),
	holds("up-surge", morePods).from(noSpareWorker, md0(fillers.WithRollingUpdate(1, 1))),
	holds("up-surge", morePods).from(md0(fillers.WithRollingUpdate(2, 0))),
	holds("up-surge", morePods, fillers.WithWorkerNodeCount(1)).from(fillers.WithWorkerNodeCount(2)),
	holds("up-surge", morePods).from(dbGroup, fillers.WithWorkerNodeCount(0), fillers.RemoveHardware("worker-1"), fillers.RemoveHardware("worker-2")),
	trips("up-surge", "needs 2 spare machines with rack=b", workers(fillers.WithHardwareSelector("rack", "b"))).
		from(fillers.WithWorkerNodeCount(2), fillers.WithWorkerHardware(3), fillers.WithHardwareLabel("worker-3", "rack", "b")),
	// EKS Anywhere asks for more.
	trips("up-surge", "md-0 needs 1 spare", version("1.35")).from(noSpareWorker, md0(fillers.WithRollingUpdate(1, 1))),
	trips("up-surge", "md-0 needs 2 spare", fillers.WithHookIsoBoot()).from(md0(fillers.WithRollingUpdate(2, 0))),
	trips("up-surge", "no machines to replace", fillers.WithKubernetesVersion("1.35")).from(anyVersionImage, dbGroup, fillers.WithCustomLabelHardware(2, "db"),
		fillers.WithWorkerNodeCount(0), fillers.RemoveHardware("worker-1"), fillers.RemoveHardware("worker-2")),
	trips("up-surge", "even though nothing rolls", workers(fillers.WithMachineOSImageURL(image("1.34-b")))).from(noSpareWorker, ownImages, ownInstallForAll),
	holds("up-surge", otherImage).from(noSpareWorker, ownInstallForAll),
	trips("up-surge", "that of an earlier group", fillers.WithWorkerKubernetesVersion("md-0", "1.34")).
		from(anyVersionImage, dbGroup, fillers.WithWorkerKubernetesVersion("md-0", "1.33")),
	trips("up-surge", "even with InPlace", otherImage).from(noSpareWorker, inPlace).besides("up-not-applied"),
	// A field that may not change has that finding alone.
	trips("up-immutable-nodes", "labels", md0(fillers.WithLabel("a", "b"))).from(noSpareWorker),
	trips("up-surge", "md-0 needs 1 spare", md0(fillers.WithLabel("a", "b")), morePods).from(noSpareWorker).besides("up-immutable-nodes"),

	holds("up-scale-roll", otherImage, fillers.WithWorkerNodeCount(1)).from(inPlace, fillers.WithWorkerNodeCount(2), ownInstallForAll),
	trips("up-scale-roll", "from a count of 2 to 1", version("1.35"), fillers.WithWorkerNodeCount(1)).from(inPlace, fillers.WithWorkerNodeCount(2)),
	holds("up-scale-roll", fillers.WithEksaVersion(""), fillers.WithWorkerNodeCount(2)).from(release),

	trips("up-dropped-row", "no longer lists worker-1 of worker group md-0", fillers.RemoveHardware("worker-1"), fillers.WithWorkerNodeCount(1)).from(fillers.WithWorkerNodeCount(2)),
	holds("up-dropped-row", fillers.RemoveHardware("worker-2")).from(),
	holds("up-dropped-row", fillers.RemoveWorkerNodeGroup("db"), fillers.RemoveHardware("db-1")).from(dbGroup),
	trips("up-not-applied", "only removes something", ntp("a.example.com")).from(noSpareWorker, ntp("a.example.com", "b.example.com")),
	trips("up-not-applied", "InPlace installs no machine anew", morePods).from(noSpareWorker, inPlace),
	trips("up-not-applied", "change of cluster.spec.workerNodeGroupConfigurations[md-0].kubeletConfiguration reaches", morePods, version("1.35")).from(inPlace),
	holds("up-not-applied", ntp("b.example.com")).from(ntp("a.example.com", "b.example.com")),
	trips("up-old-incomplete", `lacks TinkerbellTemplateConfig "own"`, ownInstall("own", image("1.34"))).from(noSpareWorker, workers(fillers.WithTemplateRef("own"))),
	holds("up-old-incomplete", ownInstallForAll).from(),
	trips("up-paused", "is paused").from(annotated("anywhere.eks.amazonaws.com/paused", "true")),
	holds("up-paused", annotated("anywhere.eks.amazonaws.com/paused", "true")).from(),
}

func annotated(key, value string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { metav1.SetMetaDataAnnotation(&c.Cluster.ObjectMeta, key, value) })
}

func taintedWith(keys ...string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) {
		s.WorkerNodeGroupConfigurations[0].Taints = []corev1.Taint{}
		for _, key := range keys {
			s.WorkerNodeGroupConfigurations[0].Taints = append(s.WorkerNodeGroupConfigurations[0].Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectPreferNoSchedule})
		}
	})
}

func signInThrough(name string) fillers.Filler {
	return fill.Chain(oidcConfig(name), spec(func(s *anywhere.ClusterSpec) {
		s.IdentityProviderRefs = []anywhere.Ref{{Kind: anywhere.OIDCConfigKind, Name: name}}
	}))
}

func editIAM(change func(*anywhere.AWSIamConfigSpec)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.AWSIamConfigs[0].Spec) })
}

func editFlux(change func(*anywhere.FluxConfigSpec)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Flux().Spec) })
}

var (
	mappedRole = editIAM(func(s *anywhere.AWSIamConfigSpec) {
		s.MapRoles = []anywhere.MapRoles{{RoleARN: "arn:aws:iam::111122223333:role/admin", Username: "admin"}}
	})
	otherClient = fill.Set(func(c *clusters.Config) { c.OIDC().Spec.ClientID = "other" })
)

var immutableCases = []ruleCase{
	trips("up-immutable-cluster", "eksctl compares the text", fillers.WithManagementCluster("")).from(),
	trips("up-immutable-cluster", "even with the default of 24", mask(24)).from(),
	trips("up-immutable-cluster", "the provider", spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef.Kind = anywhere.TinkerbellDatacenterConfigKind })).
		from(spec(func(s *anywhere.ClusterSpec) { s.DatacenterRef.Kind = "VSphereDatacenterConfig" })),
	trips("up-immutable-cluster", "cannot gain a gitOpsRef", flux).from(fillers.WithManagementCluster("hub")),
	trips("up-immutable-cluster", `branch of the FluxConfig "a"`, editFlux(func(s *anywhere.FluxConfigSpec) { s.Branch = "dev" })).from(flux),
	trips("up-immutable-cluster", `github of the FluxConfig "a"`, editFlux(func(s *anywhere.FluxConfigSpec) { s.GitHub.Personal = true })).from(flux),
	trips("up-immutable-cluster", `branch of the GitOpsConfig "old"`, usedGitOps("flux: {github: {owner: a, repository: b, branch: dev}}")).
		from(usedGitOps("flux: {github: {owner: a, repository: b}}")),
	holds("up-immutable-cluster", usedGitOps("flux: {github: {owner: a, repository: b, branch: main, personal: false}}")).
		from(usedGitOps("flux: {github: {owner: a, repository: b}}")),
	trips("up-immutable-cluster", `clientId of the OIDCConfig "a"`, otherClient).from(signInThrough("a"), fillers.WithControlPlaneHardware(3)),
	holds("up-immutable-cluster", signInThrough("b"), otherClient).from(signInThrough("a")),
	trips("up-immutable-cluster", `AWSIamConfig cannot change from "a" to "b"`, iamConfig("b", "a"), spec(func(s *anywhere.ClusterSpec) { s.IdentityProviderRefs[0].Name = "b" })).from(iam("a")),
	trips("up-immutable-cluster", "partition", editIAM(func(s *anywhere.AWSIamConfigSpec) { s.Partition = "aws-cn" })).from(iam("a")),
	trips("up-immutable-cluster", "backendMode", editIAM(func(s *anywhere.AWSIamConfigSpec) { s.BackendMode = []string{"EKSConfigMap"} })).from(iam("a"), mappedRole),
	holds("up-immutable-cluster", editIAM(func(s *anywhere.AWSIamConfigSpec) {
		s.BackendMode, s.MapRoles[0].Username = []string{"CRD", "EKSConfigMap"}, "root"
	})).
		from(iam("a"), mappedRole, editIAM(func(s *anywhere.AWSIamConfigSpec) { s.BackendMode = []string{"EKSConfigMap", "CRD"} })),
	trips("up-immutable-nodes", "their order", taintedWith("b", "a")).from(taintedWith("a", "b")),
	holds("up-immutable-nodes", taintedWith()).from(noSpareWorker),
	trips("up-immutable-mc", `from "ec2-user" to "root"`, workerConfig(func(m *machineSpec) {
		m.Users = []anywhere.UserConfiguration{{Name: "root", SSHAuthorizedKeys: []string{otherKey}}}
	})).from(noUsers),
}
