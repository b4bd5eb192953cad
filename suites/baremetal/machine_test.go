package baremetal_test

import (
	"context"
	_ "embed"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/match"
)

//go:embed testdata/mirror-ca.pem
var mirrorCA string

// bothMachines are the hostnames of clusters.New.
var bothMachines = []string{"control-plane-1", "worker-1"}

// withOS changes the OS of all machines. Bare metal has no Bottlerocket after Kubernetes 1.28.
func withOS(family anywhere.OSFamily) fillers.Filler {
	if family == anywhere.Bottlerocket {
		return fill.Chain(fillers.WithOsFamilyForAllTinkerbellMachines(family), withVersion("1.28"))
	}
	return fillers.WithOsFamilyForAllTinkerbellMachines(family)
}

func haveBootstrap(path string, want any) OmegaMatcher {
	return match.HaveFile("bootstrap.yaml", filematch.YAML(path, want))
}

var _ = Describe("A registry mirror", func() {
	const certs = "/etc/containerd/certs.d/"
	mirror := fillers.WithRegistryMirror("mirror.example.com", "5000", mirrorCA, false, false,
		anywhere.OCINamespace{Registry: "registry.example.com", Namespace: "apps"})

	DescribeTable("is where containerd pulls from, on every machine", func(family anywhere.OSFamily) {
		c := prod(withOS(family), mirror)

		for _, hostname := range bothMachines {
			c.Machine(hostname).Should(
				machinematch.HaveFile(certs+"registry.example.com/hosts.toml", ContainSubstring(`[host."https://mirror.example.com:5000/v2/apps"]`)),
				machinematch.HaveFile(certs+"mirror.example.com:5000/ca.crt", mirrorCA),
			)
		}
	},
		Entry("on Ubuntu", anywhere.Ubuntu),
		Entry("on Red Hat", Label("nightly"), anywhere.RedHat),
	)

	It("is a setting of the OS on Bottlerocket", Label("nightly"), func() {
		c := prod(withOS(anywhere.Bottlerocket), fillers.WithRegistryMirror("mirror.example.com", "5000", mirrorCA, false, false))

		c.Machine("worker-1").Should(haveBootstrap("joinConfiguration.registryMirror.endpoint", HavePrefix("mirror.example.com:5000")))
	})

	It("takes new machines to remove", Label("nightly"), func(ctx context.Context) {
		c := changing(mirror)
		Expect(c.TryUpdate(ctx, fillers.RemoveRegistryMirror())).To(match.BreakRule("up-surge"))

		c.Update(fillers.RemoveRegistryMirror(), withSpares())
		for _, hostname := range []string{"control-plane-2", "worker-2"} {
			c.Machine(hostname).ShouldNot(machinematch.HaveFile(certs + "registry.example.com/hosts.toml"))
		}
	})
})

var _ = Describe("A proxy", func() {
	proxy := fill.Chain(
		fillers.WithProxyConfig("http://proxy.example.com:3128", "http://kim:secret-password@proxy.example.com:3129", []string{".corp.example.com"}),
		fillers.WithHookImagesURLPath("http://10.128.0.5/hook"),
	)

	DescribeTable("carries the image and containerd's pulls, and nothing within the cluster", func(ctx context.Context, family anywhere.OSFamily) {
		c := prod(withOS(family), proxy)

		for _, hostname := range bothMachines {
			machine := c.Machine(hostname).Should(
				machinematch.HaveAction("stream image to disk", machinematch.HaveEnv("HTTP_PROXY", "http://proxy.example.com:3128")),
				machinematch.HaveFile("/etc/systemd/system/containerd.service.d/http-proxy.conf",
					MatchRegexp(`HTTPS_PROXY=http://.*proxy\.example\.com:3129`),
					MatchRegexp(`NO_PROXY=.*\.corp\.example\.com`),
					MatchRegexp(`NO_PROXY=.*10\.96\.0\.0/12`),
					MatchRegexp(`NO_PROXY=.*10\.128\.0\.10\b`),
				),
			)
			Expect(json.Marshal(machine)).NotTo(ContainSubstring("secret-password"))
		}
		Expect(c.TryUpdate(ctx, fillers.RemoveProxyConfig(), withSpares())).To(match.BreakRule("up-immutable-cluster"))
	},
		Entry("on Ubuntu", anywhere.Ubuntu),
		Entry("on Red Hat", Label("nightly"), anywhere.RedHat),
	)

	It("is a setting of the OS on Bottlerocket", Label("nightly"), func() {
		c := prod(withOS(anywhere.Bottlerocket), proxy)

		c.Machine("worker-1").Should(haveBootstrap("joinConfiguration.proxy.httpsProxy", HaveSuffix("proxy.example.com:3129")))
	})
})

var _ = Describe("Kubelet settings", func() {
	maxPods := func(n int) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"maxPods": n}}
	}

	It("reach each role's own machines", func() {
		c := prod(fillers.WithControlPlaneKubeletConfig(maxPods(50)), fillers.WithWorkerNodeKubeletConfig(maxPods(60)))

		c.Machine("control-plane-1").Should(machinematch.HaveKubeletConfig("maxPods", 50))
		c.Machine("worker-1").Should(machinematch.HaveKubeletConfig("maxPods", 60))
	})

	It("roll the group whose settings change, once it has a spare, and no other", func(ctx context.Context) {
		c := changing(fillers.WithWorkerNodeKubeletConfig(maxPods(60)))
		more := fillers.WithWorkerNodeKubeletConfig(maxPods(200))
		Expect(c.TryUpdate(ctx, more)).To(match.BreakRule("up-surge"))

		c.Update(more, withSpares())
		c.Machine("worker-2").Should(machinematch.HaveKubeletConfig("maxPods", 200))
		c.Machine("worker-1").ShouldBeAbsent()
		Expect(c.Nodes()).To(ConsistOf(HaveField("Hostname", "control-plane-1"), HaveField("Hostname", "worker-2")))
	})

	It("are settings of the OS on Bottlerocket", Label("nightly"), func() {
		c := prod(withOS(anywhere.Bottlerocket),
			fillers.WithAllMachineConfigs(fillers.WithBottlerocketSettings(map[string]any{"kubernetes": map[string]any{"maxPods": 70}})))

		c.Machine("worker-1").Should(haveBootstrap("joinConfiguration.bottlerocket.kubernetes.maxPods", 70))
	})
})

var _ = Describe("A custom template", func() {
	It("replaces the default workflow of the machines that use it, and is filled in for each", func() {
		nvme := clusters.New("prod").Hardware[1]
		nvme.Disk = "/dev/nvme0n1"
		c := prod(fillers.FromFiles("testdata/template.yaml"), fillers.WithWorkerMachineConfig("md-0", fillers.WithTemplateRef("with-motd")),
			fillers.WithHardware(nvme), withWorkers(2, 0))

		c.Machine("worker-1").Should(
			machinematch.HaveAction("write motd", machinematch.HaveEnv("DEST_DISK", "/dev/nvme0n1p2")),
			machinematch.HaveFile("/etc/motd", "This is 10.128.1.2."),
			Not(machinematch.HaveAction("write netplan config")),
		)
		c.Machine("worker-2").Should(
			machinematch.HaveAction("write motd", machinematch.HaveEnv("DEST_DISK", "/dev/sda2")),
			machinematch.HaveFile("/etc/motd", "This is 10.128.1.3."),
		)
		c.Machine("control-plane-1").Should(machinematch.HaveAction("write netplan config"), Not(machinematch.HaveFile("/etc/motd")))
	})
})

var _ = Describe("ISO boot", func() {
	It("replaces every machine with one that has booted from the ISO", func() {
		const iso = "https://images.example.com/hook.iso"
		c := changing(withSpares())
		c.Machine("worker-1").Should(machinematch.HaveBootMode("netboot"))

		c.Update(fillers.WithHookIsoURLPath(iso))
		for _, hostname := range []string{"control-plane-2", "worker-2"} {
			c.Machine(hostname).Should(machinematch.HaveBootMode("iso"), match.HaveData("boot.yaml", ContainSubstring(iso)))
		}
		c.ConfigMap("prod-machines").Should(HaveField("Data", And(HaveLen(2), HaveEach(ContainSubstring("bootMode: iso")))))
	})
})

var _ = Describe("BMCs that are reached by RPC", func() {
	It("need no login, and serve an upgrade", func() {
		const consumer = "https://rpc.example.com/bmc"
		c := changing(withSpares(), fillers.WithoutBMCCredentials(), fillers.WithBMCConsumerURL(consumer))
		c.Machine("worker-1").Should(machinematch.HaveBMCConsumerURL(consumer))

		c.Update(fillers.WithHookIsoURLPath("https://images.example.com/hook.iso"))
		c.Machine("worker-2").Should(machinematch.HaveBMCConsumerURL(consumer), Not(machinematch.HaveBMCConsumerURL("https://other.example.com")))
	})
})
