package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// rolling names the roles that roll, and gives the paths of their causes.
func rolling(plan check.Plan) (roles string, causes []string) {
	var names []string
	for _, d := range plan.Rolling {
		if names = append(names, d.Group); d.Group == "" {
			names[len(names)-1] = "cp"
		}
		for _, c := range d.Causes {
			causes = append(causes, c.Path)
		}
	}
	slices.Sort(causes)
	return strings.Join(names, " "), slices.Compact(causes)
}

// TestWhatRolls holds what EKS Anywhere's controller and Cluster API do for each change, in a cluster
// of a control plane and the groups md-0 and db.
func TestWhatRolls(t *testing.T) {
	const (
		all, cp, none = "cp md-0 db", "cp", ""
		plane, group  = "cluster.spec.controlPlaneConfiguration", "cluster.spec.workerNodeGroupConfigurations[md-0]"
		mirrorPath    = "cluster.spec.registryMirrorConfiguration"
		worker        = "machineConfigs[prod].spec"
	)
	var (
		nothing = fill.Chain[clusters.Config]()
		mirror  = func(ca string, authenticate bool) fillers.Filler {
			return fillers.WithRegistryMirror("mirror.example.com", "", ca, authenticate, false)
		}
		onPlane = func(change func(*anywhere.ControlPlaneConfiguration)) fillers.Filler {
			return spec(func(s *anywhere.ClusterSpec) { change(&s.ControlPlaneConfiguration) })
		}
		noIdentity = spec(func(s *anywhere.ClusterSpec) { s.IdentityProviderRefs = nil })
		noBalancer = datacenter(func(d *anywhere.TinkerbellDatacenterConfigSpec) { d.SkipLoadBalancerDeployment = true })
		noGroups   = fillers.RemoveAllWorkerNodeGroups()
		template   = fill.Chain(ownInstall("own", image("a")), workers(fillers.WithTemplateRef("own")))
		affinity   = workers(fillers.WithHardwareAffinity("type=worker"))
		preferred  = workers(fillers.WithPreferredHardware(5, "ssd"))
		planeNTP   = fillers.WithControlPlaneMachineConfig(fillers.WithNTPServers("a"))
		pinned     = fillers.WithWorkerKubernetesVersion("md-0", "1.27")
	)
	for _, test := range []struct {
		name                 string
		from, change         fillers.Filler
		ubuntu, bottlerocket string
		cause                string
	}{
		{"the cluster's version", nothing, fillers.WithKubernetesVersion("1.29"), all, all, "cluster.spec.kubernetesVersion"},
		{"the cluster's version, beside a group's own", pinned, fillers.WithKubernetesVersion("1.29"), "cp db", "cp db", "cluster.spec.kubernetesVersion"},
		{"a group's version", pinned, fillers.WithWorkerKubernetesVersion("md-0", "1.28"), "md-0", "md-0", group + ".kubernetesVersion"},
		{"a group states the cluster's version", nothing, fillers.WithWorkerKubernetesVersion("md-0", "1.28"), none, none, ""},
		{"the release", release, fillers.WithEksaVersion("v0.23.5"), all, all, "cluster.spec.eksaVersion"},
		{"the release, from a bundle", bundles, fill.Chain(fillers.WithBundlesRef("", "", ""), release), all, all, "cluster.spec.eksaVersion"},
		{"the release is left out", release, fillers.WithEksaVersion(""), none, none, ""},
		{"the datacenter's image", nothing, otherImage, all, all, "datacenter.spec.osImageURL"},
		{"the datacenter's image, beside a template", template, otherImage, "cp db", "cp db", "datacenter.spec.osImageURL"},
		{"a machine config's image", ownImages, workers(fillers.WithMachineOSImageURL(image("b"))), "md-0", "md-0", worker + ".osImageURL"},
		{"an image that a template does not use", fill.Chain(ownImages, template), workers(fillers.WithMachineOSImageURL(image("b"))), none, none, ""},
		{"a template's content", template, ownInstall("own", image("b")), "md-0", "md-0", "templates[own].spec.template.tasks[os].actions[write].environment[IMG_URL]"},
		{"a template's name", template, fill.Chain(ownInstall("new", image("a")), workers(fillers.WithTemplateRef("new"))), none, none, ""},
		{"templateRef", nothing, template, "md-0", "md-0", worker + ".templateRef.name"},
		{"the selector", nothing, workers(fillers.WithHardwareSelector("type", "x")), "md-0", "md-0", worker + ".hardwareSelector[type]"},
		{"the selector becomes an affinity", nothing, affinity, none, none, ""},
		{"a preferred term", affinity, preferred, "md-0", "md-0", worker + ".hardwareAffinity.preferred"},
		{"all preferred terms go", fill.Chain(affinity, preferred), workerConfig(func(m *machineSpec) { m.HardwareAffinity.Preferred = nil }), none, none, ""},
		{"isoBoot", nothing, fillers.WithHookIsoBoot(), all, all, "datacenter.spec.isoBoot"},
		{"a mirror", nothing, mirror("", false), all, all, mirrorPath},
		{"a mirror's certificate", mirror("", false), mirror(certificate, false), all, all, mirrorPath + ".caCertContent"},
		{"a mirror goes", mirror("", false), fillers.RemoveRegistryMirror(), all, cp, mirrorPath},
		{"a mirror's login", mirror("", false), mirror("", true), all, none, mirrorPath + ".authenticate"},
		{"a group's kubelet", nothing, morePods, "md-0", none, group + ".kubeletConfiguration"},
		{"the control plane's kubelet", nothing, onPlane(func(p *anywhere.ControlPlaneConfiguration) { p.KubeletConfiguration = rawBlock("maxPods: 9") }), cp, none, plane + ".kubeletConfiguration"},
		{"a group's NTP", nothing, ntp("a"), "md-0", "md-0", worker + ".hostOSConfiguration"},
		{"a group's last NTP server goes", ntp("a", "b"), ntp("a"), none, none, ""},
		{"the control plane's NTP goes", planeNTP, fill.Set(func(c *clusters.Config) { c.MachineConfig("prod-cp").Spec.HostOSConfiguration = nil }), cp, cp, "machineConfigs[prod-cp].spec.hostOSConfiguration"},
		{"certSans", nothing, sans("a.example.com"), cp, cp, plane + ".certSans"},
		{"apiServerExtraArgs", nothing, fillers.WithAPIServerExtraArg("v", "4"), cp, cp, plane + ".apiServerExtraArgs"},
		{"auditPolicyContent", nothing, audit(soundPolicy), cp, cp, plane + ".auditPolicyContent"},
		{"skipAdmissionForSystemResources", nothing, fillers.WithSkipAdmissionForSystemResources(true), cp, cp, plane + ".skipAdmissionForSystemResources"},
		{"the control plane's load balancer", nothing, fillers.WithoutControlPlaneLoadBalancer(), cp, cp, plane + ".skipLoadBalancerDeployment"},
		{"podIamConfig", nothing, fillers.WithPodIamFiller("https://a.example.com"), cp, cp, "cluster.spec.podIamConfig"},
		{"OIDC", nothing, signInThrough("a"), cp, cp, "cluster.spec.identityProviderRefs"},
		{"another OIDC config", signInThrough("a"), fill.Chain(signInThrough("b"), otherClient), cp, cp, "cluster.spec.identityProviderRefs"},
		{"AWS IAM", nothing, iam("a"), cp, cp, "cluster.spec.identityProviderRefs"},
		{"AWS IAM goes", iam("a"), noIdentity, cp, cp, "cluster.spec.identityProviderRefs"},
		{"the first group", noGroups, fillers.WithWorkerNodeGroup("a"), cp, cp, "cluster.spec.workerNodeGroupConfigurations"},
		{"the last group goes", nothing, noGroups, cp, cp, "cluster.spec.workerNodeGroupConfigurations"},
		{"the datacenter's load balancer, without groups", noGroups, noBalancer, cp, cp, "datacenter.spec.skipLoadBalancerDeployment"},
		{"the same, where the control plane has none", fill.Chain(noGroups, fillers.WithoutControlPlaneLoadBalancer()), noBalancer, none, none, ""},
		{"the same, with groups", nothing, noBalancer, none, none, ""},
		{"counts", nothing, fill.Chain(fillers.WithWorkerNodeCount(2), fillers.WithControlPlaneCount(1), fillers.RemoveWorkerNodeGroup("db")), none, none, ""},
		{"autoscaling", nothing, fillers.WithWorkerNodeAutoScalingConfig(1, 2), none, none, ""},
		{"the strategy", nothing, inPlace, none, none, ""},
		{"Cilium", nothing, fillers.WithCiliumPolicyEnforcementMode("always"), none, none, ""},
		{"IAM mappings", iam("a"), mappedRole, none, none, ""},
		{"hookIsoURL", fillers.WithHookIsoBoot(), fillers.WithHookIsoURLPath("https://a.example.com/hook.iso"), none, none, ""},
		{"loadBalancerInterface", nothing, datacenter(func(d *anywhere.TinkerbellDatacenterConfigSpec) { d.LoadBalancerInterface = "eth1" }), none, none, ""},
	} {
		for os, want := range map[anywhere.OSFamily]string{anywhere.Ubuntu: test.ubuntu, anywhere.Bottlerocket: test.bottlerocket} {
			t.Run(test.name+"/"+string(os), func(t *testing.T) {
				old := build(t, version("1.28"), dbGroup, fillers.WithOsFamilyForAllTinkerbellMachines(os), test.from)
				next, err := fill.Apply(old, test.change)
				if err != nil {
					t.Fatal(err)
				}
				var wantCauses []string
				if want != none {
					wantCauses = []string{test.cause}
				}
				expect := func(how string) {
					t.Helper()
					if got, causes := rolling(check.Review(old, next).Plan); got != want || !slices.Equal(causes, wantCauses) {
						t.Errorf("%s: %q roll for %q, want %q for %q", how, got, causes, want, wantCauses)
					}
				}
				old.Assignments, _ = check.Assign(nil, old)
				expect("from assignments")
				old.Assignments, old.Hardware, next.Hardware = nil, nil, nil
				expect("without an inventory")
			})
		}
	}
}
