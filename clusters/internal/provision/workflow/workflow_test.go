package workflow_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

func machine() *hardware.Machine {
	return &hardware.Machine{
		Hostname: "cp-1", MACAddress: "02:00:00:00:00:01", IPAddress: "192.0.2.21", Netmask: "255.255.254.0", Gateway: "192.0.2.1",
		Nameservers: []string{"192.0.2.3", "192.0.2.2"}, Disk: "/dev/sda", OtherDisks: []string{"/dev/nvme0n1"}, Labels: map[string]string{"rack": "a"},
		BMCIPAddress: "192.0.2.121", BMCUsername: "admin", BMCPassword: "hunter2",
	}
}

func withAction(action anywhere.Action) anywhere.Workflow {
	return anywhere.Workflow{Name: "w", Tasks: []anywhere.Task{{Name: "t", Worker: "{{.device_1}}", Actions: []anywhere.Action{action}}}}
}

func writing(text string) anywhere.Workflow {
	return withAction(anywhere.Action{Name: "a", Image: "writefile", Environment: map[string]string{"CONTENTS": text}})
}

// shown returns the actions as a reader of the text gets them.
func shown(t *testing.T, w anywhere.Workflow, m *hardware.Machine) []anywhere.Action {
	t.Helper()
	g := NewWithT(t)
	text, err := workflow.Compile(w).Text(m)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(text).NotTo(Or(ContainSubstring("{{"), ContainSubstring("hunter2")))
	var read anywhere.Workflow
	g.Expect(yaml.UnmarshalStrict([]byte(text), &read)).To(Succeed())
	g.Expect(read.Tasks[0].Worker).To(Equal(m.MACAddress))
	return read.Tasks[0].Actions
}

func TestDataAndFunctions(t *testing.T) {
	const nic = "(index .Hardware.Interfaces 0).DHCP"
	for expression, want := range map[string]string{
		`{{ .Hardware.Disks }} {{ formatPartition (index .Hardware.Disks 1) 2 }}`:         "[/dev/sda /dev/nvme0n1] /dev/nvme0n1p2",
		`{{ formatPartition "/dev/sda" 12 }} {{ formatPartition "/dev/disk/by-id/x" 1 }}`: "/dev/sda12 /dev/disk/by-id/x-part1",
		`{{ netmaskToPrefixLength ` + nic + `.IP.Netmask }}`:                              "23",
		`{{ netmaskToCIDR "255.0.0.0" }} {{ netmaskToCIDR "255.0.255.0" }}`:               "8 0",
		`{{ .Hardware.Metadata.Instance.Hostname }} {{ .hardware.metadata.labels.rack }}`: "cp-1 a",
		`{{ (index .hardware.spec.interfaces 0).dhcp.ip.gateway }}`:                       "192.0.2.1",
		`{{ (index .hardware.spec.disks 1).device }} {{ .hardware.spec.bmcRef.name }}`:    "/dev/nvme0n1 bmc-cp-1",
		`{{ .Hardware.UserData }} {{ .hardware.spec.userData }} {{ .references }}`:        "[userData] [userData] map[]",
		`{{ (fromYaml (toYaml .hardware.metadata)).namespace }}`:                          "eksa-system",
		`{{ sortAlpha ` + nic + `.NameServers }}`:                                         "[192.0.2.2 192.0.2.3]",
		`{{ bcrypt "a" }} {{ randInt 1 9 }} {{ index .hardware "x" }}`:                    "[varies] 0 <no value>",
		`{{ print . | contains "0x" }} {{ toJson . | contains "hunter" }}`:                "false false",
	} {
		m := machine()
		if got := shown(t, writing(expression), m)[0].Environment["CONTENTS"]; got != want {
			t.Errorf("%s\ngot  %q\nwant %q", expression, got, want)
		}
		NewWithT(t).Expect(m).To(Equal(machine()), "the template has changed the row")
	}
}

func TestATemplateSeesTheWholeHardwareObject(t *testing.T) {
	m := machine()
	m.OtherFields = `{"metadata":{"annotations":{"bond":"lacp"}},"spec":{"interfaces":[{"dhcp":{"iface_name":"eno1"}},{"dhcp":{"mac":"02:00:00:00:00:02"}}],` +
		`"metadata":{"instance":{"storage":{"raid":[{"level":"1"}]}}}}}`
	for expression, want := range map[string]string{
		`{{ range .Hardware.Interfaces }}{{ .DHCP.MAC }} {{ with .DHCP.IP }}{{ .Address }} {{ end }}{{ end }}`: "02:00:00:00:00:01 192.0.2.21 02:00:00:00:00:02 ",
		`{{ (index .Hardware.Interfaces 0).DHCP.IfaceName }} {{ .hardware.metadata.annotations.bond }}`:        "eno1 lacp",
		`{{ (index .Hardware.Metadata.Instance.Storage.Raid 0).Level }} {{ len .hardware.spec.interfaces }}`:   "1 2",
	} {
		if got := shown(t, writing(expression), m)[0].Environment["CONTENTS"]; got != want {
			t.Errorf("%s\ngot  %q\nwant %q", expression, got, want)
		}
	}
}

func TestPasswordsAreHidden(t *testing.T) {
	action := shown(t, withAction(anywhere.Action{
		Name: "a", Image: "oci2disk", Command: []string{"login", "--password", "hunter2"},
		Environment: map[string]string{
			"IMG_URL": "https://me:hunter2@example.com/os.gz", "HTTP_PROXY": "me:hunter2@proxy.example.com:3128",
			"REGISTRY_PASSWORD": `{{ print "hunter" 2 }}`, "CONTENTS": "user: me\npassword: hunter2\n",
		},
	}), machine())[0]
	NewWithT(t).Expect(action.Environment).To(And(
		HaveKeyWithValue("IMG_URL", "https://me:[redacted]@example.com/os.gz"), HaveKeyWithValue("CONTENTS", "user: me\npassword: [redacted]\n")))
}

func TestFaults(t *testing.T) {
	const bomb = `{{ fromYaml (print "- &a " (repeat 9999 "x") (repeat 999 "\n- *a")) }}`
	for _, c := range []struct {
		text string
		kind workflow.Kind
		says string
	}{
		{"{{ end }}", workflow.Syntax, "unexpected {{end}}"},
		{`{{ env "HOME" }}`, workflow.Expression, "cannot read the environment"},
		{`{{ getHostByName "a" }}`, workflow.Expression, "cannot read the environment"},
		{`{{ now }}`, workflow.Expression, "cannot read the environment"},
		{`{{ formatPartition "/dev/sda" }}`, workflow.Expression, "wrong number of args"},
		{`{{ .Hardware.Disk }}`, workflow.Expression, `there is no "Disk"`},
		{`{{ .hardware.metadata.labels.row }}`, workflow.Key, `there is no "row"`},
		{`{{ .hardware.metadata.annotations.bond }}`, workflow.Key, `there is no "annotations"`},
		{`{{ .hardware.spec.metadata.instance.tags }}`, workflow.Key, `there is no "tags"`},
		{`{{ range .hardware.spec.interfaces }}{{ .dhcp.iface_name }}{{ end }}`, workflow.Key, `there is no "iface_name"`},
		{`{{ range .hardware.spec.interfaces }}{{ with .dhcp }}{{ .vlan_id }}{{ end }}{{ end }}`, workflow.Key, `there is no "vlan_id"`},
		{`{{ .hardware.spec.metadata.instance.tag }}`, workflow.Expression, `there is no "tag"`},
		{`{{ .Hardware.Metadata.Manufacturer.Slug }}`, workflow.Key, "finds nothing"},
		{`{{ index .Hardware.Disks 2 }}`, workflow.Disk, "index .Hardware.Disks 2"},
		{`{{ index .Hardware.Interfaces 1 }}`, workflow.Data, "out of range"},
		{`{{ squote "a" }}`, workflow.Data, "breaks the YAML"},
		{`{{ range 999999999 }}{{ end }}`, workflow.Excess, "too much work"},
		{`{{ repeat 999999999 "x" }}`, workflow.Excess, "too much work"},
		{"\n" + bomb, workflow.Excess, "too much work"},
	} {
		t.Run(c.text, func(t *testing.T) {
			g, template := NewWithT(t), workflow.Compile(writing(c.text))
			g.Expect(template.Expand(machine()).Faults).To(ConsistOf(HaveField("Kind", c.kind)))
			g.Expect(template.Text(machine())).Error().To(MatchError(And(
				ContainSubstring("for cp-1: tasks[t].actions[a].environment[CONTENTS]: "), ContainSubstring(c.says))))
		})
	}
	g := NewWithT(t)
	g.Expect(workflow.Compile(writing(`{{ repeat 300000 "x" }}`)).Text(machine())).Error().To(MatchError(ContainSubstring("limit of 256 KiB")))
	g.Expect(workflow.Compile(writing("{{ one }} {{ two }}")).Faults()).To(HaveLen(2))
}

func TestImages(t *testing.T) {
	digest := strings.Repeat("ab", 32)
	for image, valid := range map[string]bool{
		"reboot": true, "127.0.0.1/embedded/reboot": true, "Example.com:5000/a_b/c--d:V1.0": true, "[fd00::1]:5000/a": true, "a:1@sha256:" + digest: true,
		"Reboot": false, "a//b": false, "a:": false, "a b": false, "a@sha256:ab": false, "https://example.com/a": false, digest: false,
	} {
		if _, err := workflow.Compile(withAction(anywhere.Action{Name: "a", Image: image})).Text(machine()); (err == nil) != valid {
			t.Errorf("%s: got %v", image, err)
		}
	}
}

func TestBlockThatSpansActions(t *testing.T) {
	w := withAction(anywhere.Action{Name: "first", Image: "a", PID: "host{{ if false }}"})
	w.Tasks[0].Actions = append(w.Tasks[0].Actions, anywhere.Action{Name: "dropped", Image: "a", PID: "x{{ end }}"}, anywhere.Action{Name: "last"})
	NewWithT(t).Expect(workflow.Compile(w).Expand(machine()).Faults).To(ConsistOf(HaveField("Place", workflow.Place{Task: 0, Action: 2, Field: "image"})))
}

// Machines of one shape share an expansion, which must not show in what any of them gets.
func TestTextDoesNotDependOnEarlierMachines(t *testing.T) {
	w := writing("{{ .hardware.metadata.name }} at {{ (index .Hardware.Interfaces 0).DHCP.IP.Address }} via https://me:hunter2@cp-1/192.0.2.11")
	w.Name = strings.Repeat("n", 194) + "{{ .hardware.metadata.name }}"
	g, shared, shapes := NewWithT(t), workflow.Compile(w), map[workflow.Shape]bool{}
	hostnames := []string{"cp-1", "cp-2", "cp-3", "cp-10", "cp-100", "red", "blu", "123", "cp-4", "", "cp-5", "cp-6"}
	for i, hostname := range hostnames {
		m := machine()
		m.Hostname, m.IPAddress, m.MACAddress = hostname, fmt.Sprint("192.0.2.", i+1), fmt.Sprintf("02:00:00:00:00:%02x", i+5)
		want, wantErr := workflow.Compile(w).Text(m)
		got, err := shared.Text(m)
		g.Expect(got).To(Equal(want))
		g.Expect([]bool{err != nil, wantErr != nil}).To(HaveEach(len(hostname) > 5), hostname)
		shapes[shared.Expand(m).Shape] = true
	}
	g.Expect(len(shapes)).To(BeNumerically("<", len(hostnames)))
}

func BenchmarkText(b *testing.B) {
	template, m := workflow.Compile(defaultOf(b)), machine()
	for i := 0; b.Loop(); i++ {
		m.IPAddress = fmt.Sprintf("10.0.%d.%d", i/250%250, i%250)
		if _, err := template.Text(m); err != nil {
			b.Fatal(err)
		}
	}
}
