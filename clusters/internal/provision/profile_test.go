package provision_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/fillers"
)

func TestWhatRolls(t *testing.T) {
	ntp := func(servers ...string) fillers.Filler {
		return fillers.WithAllMachineConfigs(fillers.WithNTPServers(servers...))
	}
	proxy := func(password string) fillers.Filler {
		return fillers.WithProxyConfig("me:"+password+"@squid.lab:80", "me:"+password+"@squid.lab:80", nil)
	}
	rawKubelet := func(text string) fillers.Filler {
		return set(func(c *clusters.Config) {
			c.Cluster.Spec.WorkerNodeGroupConfigurations[0].KubeletConfiguration = &runtime.RawExtension{Raw: []byte(text)}
		})
	}
	template := chain{
		fillers.WithTinkerbellTemplateConfig(&anywhere.TinkerbellTemplateConfig{ObjectMeta: metav1.ObjectMeta{Name: "own"}}),
		fillers.WithAllMachineConfigs(fillers.WithTemplateRef("own")),
	}
	image := fillers.WithTinkerbellOSImageURL("http://files.lab/new-1-34.gz")
	type roles = []string
	all := roles{cp, worker}

	for name, test := range map[string]struct {
		old, change chain
		rolls       roles
		// overlooked are the roles whose revision changes, though they do not roll.
		overlooked roles
	}{
		"the version":                     {change: chain{fillers.WithKubernetesVersion("1.35")}, rolls: all},
		"a group's version":               {change: chain{fillers.WithWorkerKubernetesVersion("md-0", "1.33")}, rolls: roles{worker}},
		"the image":                       {change: chain{image}, rolls: all},
		"an image that no template uses":  {old: template, change: chain{image}},
		"ISO boot":                        {change: chain{fillers.WithHookIsoBoot()}, rolls: all},
		"the ISO":                         {old: chain{fillers.WithHookIsoBoot()}, change: chain{fillers.WithHookIsoURLPath("http://files.lab/h.iso")}},
		"a hidden password":               {old: append(template, proxy("first")), change: chain{proxy("second")}, rolls: all},
		"a mirror's login":                {old: chain{mirror}, change: chain{loginMirror}, rolls: all},
		"no more mirror":                  {old: chain{mirror}, change: chain{fillers.RemoveRegistryMirror()}, rolls: all},
		"a mirror on Bottlerocket":        {old: chain{bottlerocket}, change: chain{mirror}, rolls: all},
		"its login on Bottlerocket":       {old: chain{bottlerocket, mirror}, change: chain{loginMirror}},
		"no more mirror on Bottlerocket":  {old: chain{bottlerocket, mirror}, change: chain{fillers.RemoveRegistryMirror()}, rolls: roles{cp}, overlooked: roles{worker}},
		"no more last time server":        {old: chain{ntp("a", "b")}, change: chain{ntp("a")}, rolls: roles{cp}, overlooked: roles{worker}},
		"no more first time server":       {old: chain{ntp("a", "b")}, change: chain{ntp("b")}, rolls: all},
		"no more label":                   {old: chain{fillers.WithWorkerNodeGroup("md-0", fillers.WithLabel("a", "b"))}, change: chain{set(func(c *clusters.Config) { c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Labels = nil })}, rolls: roles{worker}},
		"a kubelet config":                {change: chain{rawKubelet(`{"maxPods":9}`)}, rolls: roles{worker}},
		"a kubelet config, encoded again": {old: chain{rawKubelet(`{"a":1.0,"b":2}`)}, change: chain{rawKubelet(`{"b": 2, "a": 1}`)}},
		"AWS IAM":                         {change: chain{iam}, rolls: roles{cp}},
		"its mappings":                    {old: chain{iam}, change: chain{fillers.WithAWSIamConfig("aws", fillers.WithAWSIamMapUsers(fillers.AddAWSIamUser("arn", "me", nil)))}},
		"counts and strategies":           {change: chain{fillers.WithControlPlaneCount(3), fillers.WithWorkerNodeAutoScalingConfig(1, 4), fillers.WithInPlaceUpgradeStrategy()}},
		"what a live export adds": {
			old: chain{mirror, set(func(c *clusters.Config) {
				c.MachineConfig("lab").Spec.Users, c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Name = nil, ""
				c.Cluster.Spec.ControlPlaneConfiguration.Taints, c.Cluster.Spec.ControlPlaneConfiguration.Labels = []corev1.Taint{}, map[string]string{}
			})},
			change: chain{fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines(publicKey), fillers.WithClusterNamespace("default"), set(func(c *clusters.Config) {
				c.Cluster.Spec.RegistryMirrorConfiguration.Port, c.Cluster.Spec.WorkerNodeGroupConfigurations[0].Name = "443", "md-0"
				c.Cluster.Spec.ControlPlaneConfiguration.Taints, c.Cluster.Spec.ControlPlaneConfiguration.Labels = nil, nil
			})},
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, next := configWith(t, test.old...), configWith(t, append(test.old, test.change...)...)
			var rolls, overlooked roles
			for _, role := range all {
				switch before, after := profileOf(t, old, role), profileOf(t, next, role); {
				case after.Rolls(before):
					NewWithT(t).Expect(after.Revision()).NotTo(Equal(before.Revision()))
					rolls = append(rolls, role)
				case after.Revision() != before.Revision():
					overlooked = append(overlooked, role)
				}
			}
			NewWithT(t).Expect([]roles{rolls, overlooked}).To(Equal([]roles{test.rolls, test.overlooked}))
		})
	}
}

func TestProfileErrors(t *testing.T) {
	g := NewWithT(t)
	errorOf := func(c *clusters.Config, role, group string) error {
		p, err := provision.ProfileOf(c, role, group)
		if err != nil {
			return err
		}
		g.Expect(p.Revision()).NotTo(BeEmpty())
		_, err = p.Files(&c.Hardware[0])
		return err
	}
	g.Expect(errorOf(&clusters.Config{}, cp, "")).To(MatchError("the config has no Cluster"))
	g.Expect(errorOf(configWith(t), worker, "gpu")).To(MatchError(`the Cluster has no worker group "gpu"`))
	g.Expect(errorOf(configWith(t), hardware.ExternalEtcd, "")).To(MatchError("the Cluster has no external etcd"))
	g.Expect(errorOf(configWith(t, set(func(c *clusters.Config) { c.MachineConfigs = nil })), worker, "md-0")).To(MatchError(ContainSubstring(`TinkerbellMachineConfig "lab", which does not exist`)))
	g.Expect(errorOf(configWith(t, fillers.WithAllMachineConfigs(fillers.WithTemplateRef("gone"))), cp, "")).To(MatchError(ContainSubstring(`"gone", which does not exist`)))
	g.Expect(errorOf(configWith(t, set(func(c *clusters.Config) {
		c.Cluster.Spec.ControlPlaneConfiguration.KubeletConfiguration = &runtime.RawExtension{Raw: []byte(`["x"]`)}
	})), cp, "")).To(MatchError("kubeletConfiguration of the control plane: it must be a map of fields"))
	g.Expect(errorOf(configWith(t, fillers.WithAllMachineConfigs(fillers.WithBottlerocketSettings(map[string]any{"kernel": 1}))), cp, "")).To(
		MatchError(HavePrefix("bottlerocketConfiguration of TinkerbellMachineConfig lab-cp: ")))
}

func TestRandomConfigsNeitherPanicNorAreChanged(t *testing.T) {
	g := NewWithT(t)
	blocks := []string{"", "null", "7", "{", `{"kubernetes":{"maxPods":"x"}}`, `{"boot":{"bootKernelParameters":{"password":["x"]}},"a":[null,{"token":1}]}`}
	for seed := range int64(20) {
		random := randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).Funcs(func(raw *runtime.RawExtension, r randfill.Continue) {
			raw.Raw = []byte(blocks[r.Intn(len(blocks))])
		})
		c := clusters.New("lab")
		random.Fill(&c.Cluster.Spec)
		random.Fill(&c.MachineConfigs[0].Spec)
		c.Datacenter, c.MachineConfigs[0].Spec.TemplateRef = nil, anywhere.Ref{}
		spec, ref := &c.Cluster.Spec, &anywhere.Ref{Name: "lab-cp"}
		spec.ControlPlaneConfiguration.MachineGroupRef = ref
		spec.WorkerNodeGroupConfigurations = append(spec.WorkerNodeGroupConfigurations, anywhere.WorkerNodeGroupConfiguration{Name: "md-0", MachineGroupRef: ref})
		before := c.DeepCopy()

		for _, role := range []string{cp, worker} {
			p, err := provision.ProfileOf(c, role, spec.WorkerNodeGroupConfigurations[len(spec.WorkerNodeGroupConfigurations)-1].Name)
			if err != nil {
				continue // an earlier group has the name
			}
			revision := p.Revision()
			_, _ = p.Files(&c.Hardware[0])
			g.Expect(p.Revision()).To(Equal(revision), "seed %d", seed)
			g.Expect(p.Rolls(p)).To(BeFalse(), "seed %d", seed)
		}
		_, _ = provision.Settings(c)
		g.Expect(c).To(Equal(before), "seed %d", seed)
	}
}

func TestAProfileSharesNoMemory(t *testing.T) {
	g := NewWithT(t)
	c := configWith(t, mirror, fillers.WithControlPlaneCertSANs("api.lab"), fillers.WithAllMachineConfigs(fillers.WithNTPServers("t.lab")))
	want, p := filesOf(t, c, cp), profileOf(t, c, cp)
	c.Cluster.Spec.RegistryMirrorConfiguration.Port = "1"
	c.Cluster.Spec.ControlPlaneConfiguration.CertSANs[0] = "other"
	c.MachineConfig("lab-cp").Spec.HostOSConfiguration.NTPConfiguration.Servers[0] = "other"

	first, err := p.Files(&c.Hardware[0])
	g.Expect(err).NotTo(HaveOccurred())
	clear(first)
	g.Expect(p.Files(&c.Hardware[0])).To(Equal(want))
}
