package workflow_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func workersOf(tb testing.TB, fs ...fillers.Filler) (anywhere.Workflow, error) {
	tb.Helper()
	config, err := fill.Apply(clusters.New("prod"), fillers.WithTinkerbellServer("192.0.2.11"), fillers.WithControlPlaneEndpointIP("192.0.2.10"), fill.Chain(fs...))
	if err != nil {
		tb.Fatal(err)
	}
	return workflow.Of(config, config.MachineConfig("prod"))
}

func defaultOf(tb testing.TB, fs ...fillers.Filler) anywhere.Workflow {
	tb.Helper()
	w, err := workersOf(tb, fs...)
	if err != nil {
		tb.Fatal(err)
	}
	return w
}

func family(os anywhere.OSFamily) fillers.Filler {
	return fillers.WithOsFamilyForAllTinkerbellMachines(os)
}

func TestUbuntu(t *testing.T) {
	g, m := NewWithT(t), machine()
	w := defaultOf(t, fillers.WithTinkerbellWorkerMachineConfigOSImageURL("https://example.com/own.gz", anywhere.Ubuntu))
	actions := shown(t, w, m)
	g.Expect(actions).To(HaveLen(6))
	g.Expect(actions[0].Environment).To(Equal(map[string]string{"IMG_URL": "https://example.com/own.gz", "DEST_DISK": "/dev/sda", "COMPRESSED": "true"}))
	g.Expect(actions[1:5]).To(HaveEach(HaveField("Environment", HaveKeyWithValue("DEST_DISK", "/dev/sda2"))))
	g.Expect(actions[1].Environment["CONTENTS"]).To(filematch.YAML("network.ethernets.id0", map[string]any{
		"match": map[string]any{"macaddress": m.MACAddress}, "addresses": []string{"192.0.2.21/23"},
		"nameservers": map[string]any{"addresses": m.Nameservers}, "routes": []any{map[string]any{"to": "default", "via": "192.0.2.1"}},
	}))
	g.Expect(actions[3].Environment["CONTENTS"]).To(ContainSubstring("metadata_urls: [http://192.0.2.11:7172,http://192.0.2.11:7172]"))

	m.VLANID = "100"
	g.Expect(shown(t, w, m)[1].Environment["CONTENTS"]).To(And(
		filematch.YAML("network.vlans.vlan100.id", 100), filematch.YAML("network.vlans.vlan100.addresses", []string{"192.0.2.21/23"})))
}

func TestRedHat(t *testing.T) {
	g, m, w := NewWithT(t), machine(), defaultOf(t, family(anywhere.RedHat))
	g.Expect(shown(t, w, m)[1].Environment["CONTENTS"]).To(And(
		filematch.INI("connection.type", "ethernet"), filematch.INI("ipv4.address1", "192.0.2.21/23"), ContainSubstring("\ndns=192.0.2.3;192.0.2.2;\n")))
	m.Disk, m.VLANID = "/dev/nvme0n1", "100"
	g.Expect(shown(t, w, m)[1].Environment).To(And(HaveKeyWithValue("DEST_DISK", "/dev/nvme0n1p1"), HaveKeyWithValue("CONTENTS", filematch.INI("vlan.id", 100))))
}

func TestBottlerocket(t *testing.T) {
	g := NewWithT(t)
	actions := shown(t, defaultOf(t, family(anywhere.Bottlerocket), fillers.WithTinkerbellOSImageURL("")), machine())
	g.Expect(actions).To(HaveLen(5))
	g.Expect(actions[0].Environment).To(HaveKeyWithValue("IMG_URL", ContainSubstring("of the release")))
	g.Expect(actions[2].Environment).To(And(HaveKeyWithValue("DEST_DISK", "/dev/sda12"), HaveKeyWithValue("HEGEL_URLS", "http://192.0.2.11:7172,http://192.0.2.11:7172")))
}

func TestProxy(t *testing.T) {
	w := defaultOf(t, fillers.WithProxyConfig("http://me:hunter2@a.example.com:1", "http://b.example.com:2", []string{".example.com"}),
		fillers.WithPodCidr("10.1.0.0/16"), fillers.WithServiceCidr("10.2.0.0/16"))
	NewWithT(t).Expect(shown(t, w, machine())[0].Environment).To(And(
		HaveKeyWithValue("HTTP_PROXY", "http://me:[redacted]@a.example.com:1"), HaveKeyWithValue("HTTPS_PROXY", "http://b.example.com:2"),
		HaveKeyWithValue("NO_PROXY", ".example.com,10.1.0.0/16,10.2.0.0/16,192.0.2.10,192.0.2.11,192.0.2.11")))
}

// The workflow decides whether machines roll, so nothing else may change it.
func TestWhatChangesTheWorkflow(t *testing.T) {
	g := NewWithT(t)
	otherImage := fillers.WithTinkerbellOSImageURL("https://example.com/other.gz")
	g.Expect(defaultOf(t, otherImage)).NotTo(Equal(defaultOf(t)))
	g.Expect(defaultOf(t, fillers.WithClusterNamespace("other"), fillers.WithKubernetesVersion("1.31"), fillers.WithPodCidr("10.1.0.0/16"))).To(Equal(defaultOf(t)))

	template := &anywhere.TinkerbellTemplateConfig{Spec: anywhere.TinkerbellTemplateConfigSpec{Template: writing("a")}}
	template.Name = "custom"
	refer := fillers.WithAllMachineConfigs(fillers.WithTemplateRef("custom"))
	g.Expect(workersOf(t, fillers.WithTinkerbellTemplateConfig(template), refer, otherImage)).To(Equal(writing("a")))
	g.Expect(workersOf(t, refer)).Error().To(MatchError(ContainSubstring(`"custom", which does not exist`)))
}
