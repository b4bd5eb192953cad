package workflow_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func TestWhatIsPlainExpands(t *testing.T) {
	const signs = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`|}}~ a: b # c"
	image := fillers.WithTinkerbellOSImageURL
	same := func(*hardware.Machine) {}
	for name, test := range map[string]struct {
		config fillers.Filler
		row    func(*hardware.Machine)
		plain  bool
	}{
		"every sign":             {fill.Chain(image(signs), fillers.WithProxyConfig(signs, signs, []string{signs}), fillers.WithTinkerbellServer(signs)), same, true},
		"odd cells":              {image("a"), func(m *hardware.Machine) { m.VLANID, m.Disk, m.Nameservers = "-", ":", nil }, true},
		"an expression":          {image("{{ a"), same, false},
		"one in the proxy":       {fillers.WithProxyConfig("a:1", "a:1", []string{"{{"}), same, false},
		"a control character":    {image("\x7f"), same, false},
		"a huge URL":             {image(strings.Repeat("a", 300<<10)), same, false},
		"no disk":                {image("a"), func(m *hardware.Machine) { m.Disk = "" }, false},
		"a quote in the disk":    {image("a"), func(m *hardware.Machine) { m.Disk = "/dev/a'b" }, false},
		"a prefix for a netmask": {image("a"), func(m *hardware.Machine) { m.Netmask = "24" }, false},
	} {
		for _, os := range []anywhere.OSFamily{anywhere.Ubuntu, anywhere.RedHat} {
			t.Run(name+"/"+string(os), func(t *testing.T) {
				g, m := NewWithT(t), machine()
				test.row(m)
				c, err := fill.Apply(clusters.New("prod"), family(os), test.config)
				g.Expect(err).NotTo(HaveOccurred())
				steps, err := workflow.Of(c, c.MachineConfig("prod"))
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(workflow.PlainDefault(c, c.MachineConfig("prod")) && workflow.PlainMachine(m)).To(Equal(test.plain))
				faults := workflow.Compile(steps).Expand(m).Faults
				if test.plain {
					g.Expect(faults).To(BeEmpty())
				} else {
					g.Expect(faults).NotTo(BeEmpty())
				}
			})
		}
	}
}
