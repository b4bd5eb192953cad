package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// The actions of the sound template.
const (
	streamAction = iota
	writeAction
	rebootAction
)

type workflowEdit func(*anywhere.Workflow)

// customTemplate adds a template named custom, which is sound but for the edits.
func customTemplate(edits ...workflowEdit) fillers.Filler {
	t := &anywhere.TinkerbellTemplateConfig{ObjectMeta: metav1.ObjectMeta{Name: "custom"}}
	t.Spec.Template = anywhere.Workflow{Name: "custom", Tasks: []anywhere.Task{{Name: "os", Worker: "{{.device_1}}", Actions: []anywhere.Action{
		{Name: "stream", Image: "127.0.0.1/embedded/image2disk", Environment: map[string]string{"IMG_URL": "https://images.example.com/os.gz", "DEST_DISK": "{{ index .Hardware.Disks 0 }}"}},
		{Name: "write", Image: "127.0.0.1/embedded/writefile", Environment: map[string]string{
			"DEST_DISK": "{{ formatPartition (index .Hardware.Disks 0) 2 }}", "FS_TYPE": "ext4", "DEST_PATH": "/etc/motd", "CONTENTS": "hello",
			"UID": "0", "GID": "0", "MODE": "0644", "DIRMODE": "0755",
		}},
		{Name: "reboot", Image: "127.0.0.1/embedded/reboot", PID: "host", Volumes: []string{"/worker:/worker"}},
	}}}}
	for _, edit := range edits {
		edit(&t.Spec.Template)
	}
	return fillers.WithTinkerbellTemplateConfig(t)
}

// template adds a template in which an action has that command.
func template(command ...string) fillers.Filler {
	return customTemplate(inAction(writeAction, func(a *anywhere.Action) { a.Command = command }))
}

// installing has all machines use the template.
func installing(edits ...workflowEdit) fillers.Filler {
	return fill.Chain(customTemplate(edits...), fillers.WithAllMachineConfigs(fillers.WithTemplateRef("custom")))
}

func inTask(edit func(*anywhere.Task)) workflowEdit {
	return func(w *anywhere.Workflow) { edit(&w.Tasks[0]) }
}

func inAction(i int, edit func(*anywhere.Action)) workflowEdit {
	return inTask(func(t *anywhere.Task) { edit(&t.Actions[i]) })
}

func withoutAction(i int) workflowEdit {
	return inTask(func(t *anywhere.Task) { t.Actions = slices.Delete(t.Actions, i, i+1) })
}

func variable(action int, name, value string) workflowEdit {
	return inAction(action, func(a *anywhere.Action) { a.Environment[name] = value })
}

func writes(text string) workflowEdit { return variable(writeAction, "CONTENTS", text) }

func everyRow(change func(*hardware.Machine)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		for i := range c.Hardware {
			change(&c.Hardware[i])
		}
	})
}

func spareRow(change func(*hardware.Machine)) fillers.Filler {
	return everyRow(func(m *hardware.Machine) {
		if m.Hostname == "worker-2" {
			change(m)
		}
	})
}

var (
	onNVMe  = everyRow(func(m *hardware.Machine) { m.Disk = "/dev/nvme0n1" })
	inRackA = everyRow(func(m *hardware.Machine) { m.Labels["rack"] = "a" })
)

var templateCases = []ruleCase{
	holds("template-tasks", installing()),
	trips("template-tasks", "has no tasks, which the API's schema", customTemplate(func(w *anywhere.Workflow) { w.Tasks = nil })),
	trips("template-tasks", "has no tasks", installing(func(w *anywhere.Workflow) { w.Tasks = nil })),
	trips("template-tasks", `task "os" of template "custom" has no actions`, installing(inTask(func(t *anywhere.Task) { t.Actions = nil }))),
	trips("template-tasks", "the workflow has no tasks", installing(func(w *anywhere.Workflow) { w.Tasks = nil })).inYAML("    id: \"\"\n", "    tasks: []\n"),
	holds("template-tasks", customTemplate(func(w *anywhere.Workflow) { w.Tasks = nil })).inYAML("    id: \"\"\n", "    tasks: []\n"),
	holds("template-tasks", customTemplate(inTask(func(t *anywhere.Task) { t.Actions = nil }))).inYAML("name: os\n", "name: os\n        actions: []\n"),

	trips("template-syntax", "unclosed action", installing(writes("{{ index .Hardware.Disks 0"))),
	trips("template-syntax", "unexpected EOF", template("{{ if true }}")).mildly(),
	trips("template-syntax", "undefined variable", installing(writes("{{ $late }}"), variable(writeAction, "Z", "{{ $late := 1 }}"))),
	trips("template-syntax", "once EKS Anywhere has written the workflow as YAML", installing(writes(`{{ print "`+strings.Repeat("long ", 20)+`" }}`))),
	holds("template-syntax", template("{{ $d := index .Hardware.Disks 0 }}", "{{ formatPartition $d 2 }}")),

	trips("template-expansion", "did you mean formatPartition", installing(writes(`{{ formatPartiton "/dev/sda" 1 }}`))),
	trips("template-expansion", `"nope" not defined`, template("{{ nope }}")).mildly(),
	trips("template-expansion", "cannot read the environment", installing(writes(`{{ env "HOME" }}`))),
	trips("template-expansion", "did you mean Disks", installing(writes("{{ .Hardware.Disk }}"))),
	trips("template-expansion", `there is no "device_2"`, installing(writes("{{ .device_2 }}"))),
	trips("template-expansion", "(for control-plane-2, control-plane-3, worker-1", installing(writes("{{ .hardware.metadata.labels.rack }}")), fillers.WithHardwareLabel("control-plane-1", "rack", "a"), fillers.WithHardwareLabel("control-plane-4", "rack", "a")),
	trips("template-expansion", "(for spares only: worker-2)", installing(writes("{{ .hardware.metadata.labels.rack }}")), inRackA, spareRow(func(m *hardware.Machine) { delete(m.Labels, "rack") })).mildly(),
	trips("template-expansion", "prints <no value>", installing(writes(`{{ index .hardware.metadata.labels "rack" }}`))).mildly(),
	trips("template-expansion", "breaks the YAML", installing(writes(`{{ squote "a" }}`))),
	trips("template-expansion", "too much work", installing(writes("{{ range 999999999 }}{{ end }}"))),
	trips("template-expansion", "the default workflow of", fillers.WithTinkerbellOSImageURL("https://images.example.com/{{x}}/ubuntu-1-34.gz")),
	holds("template-expansion", installing(writes(`{{ .hardware.metadata.labels.rack }} {{ netmaskToCIDR "255.0.0.0" }} {{ bcrypt "a" }}`)), inRackA),

	trips("template-disk", "not in the inventory: index .Hardware.Disks 1", installing(variable(streamAction, "DEST_DISK", "{{ index .Hardware.Disks 1 }}"))),
	trips("template-disk", "DEST_DISK, like 1 later value, names the disk /dev/sda, where the inventory has /dev/nvme0n1",
		installing(variable(streamAction, "DEST_DISK", "/dev/sda"), variable(writeAction, "DEST_DISK", "/dev/sda2")), onNVMe).mildly(),
	trips("template-disk", "/dev/nvme0n12", installing(variable(writeAction, "DEST_DISK", "{{ index .Hardware.Disks 0 }}2")), onNVMe).mildly(),
	trips("template-disk", "spares only: worker-2", installing(variable(streamAction, "DEST_DISK", "/dev/nvme0n1")), onNVMe, spareRow(func(m *hardware.Machine) { m.Disk = "/dev/sdb" })).mildly(),
	holds("template-disk", installing(variable(streamAction, "DEST_DISK", "/dev/nvme0n1"), variable(writeAction, "DEST_DISK", "/dev/nvme0n1p2")), onNVMe),
	holds("template-disk", installing(variable(writeAction, "DEST_DISK", "/dev/mapper/root"))),

	trips("template-netmask", "the default workflow needs an IPv4 netmask, which is missing for control-plane-1", firstRow(func(m *hardware.Machine) { m.Netmask = "24" })),
	trips("template-netmask", `template "custom" needs`, installing(writes("{{ netmaskToPrefixLength (index .Hardware.Interfaces 0).DHCP.IP.Netmask }}")), firstRow(func(m *hardware.Machine) { m.Netmask = "24" })),
	holds("template-netmask", spareRow(func(m *hardware.Machine) { m.Netmask = "24" })).besides("csv-netmask-syntax"),

	trips("template-fields", "task 1 has no name and no worker", installing(inTask(func(t *anywhere.Task) { t.Name, t.Worker = "", "" }))),
	trips("template-fields", "the workflow has no name", installing(func(w *anywhere.Workflow) { w.Name = "" })),
	trips("template-fields", "a name of 200 bytes", installing(inTask(func(t *anywhere.Task) { t.Name = strings.Repeat("a", 200) }))),
	trips("template-fields", `task "os" has the name of an earlier one`, installing(func(w *anywhere.Workflow) { w.Tasks = append(w.Tasks, w.Tasks[0]) })),
	trips("template-fields", `action "stream" has the name of an earlier one`, installing(inAction(writeAction, func(a *anywhere.Action) { a.Name = "stream" }))),
	trips("template-fields", `action "reboot" has no image`, installing(inAction(rebootAction, func(a *anywhere.Action) { a.Image = "" }))),
	trips("template-fields", "no container reference", installing(inAction(rebootAction, func(a *anywhere.Action) { a.Image = "https://example.com/reboot" }))),
	trips("template-fields", "is not the machine that is being installed", installing(inTask(func(t *anywhere.Task) { t.Worker = "device_1" }))).mildly(),
	holds("template-fields", installing(inTask(func(t *anywhere.Task) { t.Worker = "{{ .Hardware.Metadata.Instance.ID }}" }))),
	holds("template-fields", customTemplate(inTask(func(t *anywhere.Task) { t.Name = "" }))),

	trips("template-install", "no action that writes an image or reboots", installing(withoutAction(rebootAction), withoutAction(streamAction))),
	trips("template-install", "no action that reboots", installing(withoutAction(rebootAction))),
	holds("template-install", installing(inAction(rebootAction, func(a *anywhere.Action) {
		*a = anywhere.Action{Name: "last", Image: "waitdaemon", Command: []string{"reboot"}}
	}))),

	trips("template-image-version", "names Kubernetes 1.33, and the machines are to run 1.34", installing(variable(streamAction, "IMG_URL", image("2204-kube-v1.33.2")))),
	trips("template-image-version", "to run 1.33 (for worker-1, worker-2)", installing(variable(streamAction, "IMG_URL", image("kube134"))), versions("1.34", "1.33")),
	holds("template-image-version", installing(variable(streamAction, "IMG_URL", "http://10.1.20.5/1-20251130/ubuntu-22.04.gz"))),
	holds("template-image-version", installing(variable(streamAction, "IMG_URL", image("1.20.5-k8s-1-34")))),

	trips("template-action", "STATIC_NETPLAN, which needs pid: host", installing(variable(writeAction, "STATIC_NETPLAN", "true"))),
	trips("template-action", `action "stream" needs a value for IMG_URL`, installing(variable(streamAction, "IMG_URL", ""))),
	trips("template-action", "write CONTENTS for CONTENT", installing(inAction(writeAction, func(a *anywhere.Action) { a.Environment["CONTENT"] = "a"; delete(a.Environment, "CONTENTS") }))),
	trips("template-action", "not the absolute path", installing(variable(writeAction, "DEST_PATH", "etc/motd"))),
	trips("template-action", "not an octal number", installing(variable(writeAction, "MODE", "rw"))),
	trips("template-action", "is a whole disk", installing(variable(writeAction, "DEST_DISK", "{{ index .Hardware.Disks 0 }}"))),
	trips("template-action", "is a partition", installing(variable(streamAction, "DEST_DISK", "{{ formatPartition (index .Hardware.Disks 0) 1 }}"))),
	trips("template-action", `action "reboot" needs pid: host`, installing(inAction(rebootAction, func(a *anywhere.Action) { a.PID = "" }))),
	trips("template-action", "needs the volume /worker:/worker", installing(inAction(rebootAction, func(a *anywhere.Action) { a.Volumes = nil }))),
	holds("template-action", installing(inAction(writeAction, func(a *anywhere.Action) { delete(a.Environment, "FS_TYPE") }), inAction(rebootAction, func(a *anywhere.Action) { a.Volumes = nil }),
		inTask(func(t *anywhere.Task) {
			t.Environment, t.Volumes = map[string]string{"FS_TYPE": "ext4"}, []string{"/worker:/worker:rw"}
		}))),
}

func TestTemplateFaultIsOneFindingAtItsValue(t *testing.T) {
	for _, expression := range []string{"{{ nope }}", "{{ .Hardware.Nope }}", "{{ index .Hardware.Disks 1 }}", "{{ if 1 }}", "{{ 1", `{{ squote 1 }}`, "a\n{{ .nope }}\n"} {
		yaml, csv := files(t, build(t, installing(variable(writeAction, "FAULTY", expression))))
		line := 1 + strings.Count(yaml[:strings.Index(yaml, "FAULTY")], "\n")
		if found := check.Create(load(yaml, csv)); len(found) != 1 || found[0].File != "cluster.yaml" || found[0].Line != line {
			t.Errorf("%s: want one finding at line %d, got %v", expression, line, found)
		}
	}
}

func TestTemplatesWithoutInventory(t *testing.T) {
	for expression, want := range map[string]string{
		"{{ .Hardware.Nope }}":                                 "[error template-expansion]",
		`{{ squote 1 }}`:                                       "[warning template-expansion]",
		"{{ index .Hardware.Disks 3 }}":                        "[]",
		"{{ index .Hardware.Disks 99 }}":                       "[]",
		"/dev/nvme7n1p2":                                       "[]",
		"{{ .hardware.metadata.labels.rack }}":                 "[]",
		`{{ index .hardware.metadata.labels "rack" | upper }}`: "[]",
	} {
		config := build(t, installing(variable(writeAction, "DEST_DISK", expression)))
		config.Hardware = nil
		var got []string
		for _, f := range check.Create(config) {
			got = append(got, fmt.Sprintf("%s %s", f.Severity, f.Rule))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: want %s, got %v", expression, want, check.Create(config))
		}
	}
}

func TestTemplateMayUseTheOtherDisksOfAMachine(t *testing.T) {
	second := installing(variable(streamAction, "DEST_DISK", "{{ index .Hardware.Disks 1 }}"), variable(writeAction, "DEST_DISK", "/dev/sdb2"))
	if found := check.Create(build(t, second, everyRow(func(m *hardware.Machine) { m.OtherDisks = []string{"/dev/sdb"} }))); len(found) > 0 {
		t.Error(found)
	}
}

func TestTemplateFindingsHaveNoPasswords(t *testing.T) {
	for _, edit := range []workflowEdit{
		variable(writeAction, "REGISTRY_PASSWORD", "ab{{hunter2}}"),
		variable(writeAction, "REGISTRY_PASSWORD", "{{.hunter2}}"),
		writes(`{{ fail "https://me:hunter2@example.com" }}`),
		variable(streamAction, "IMG_URL", "https://me:hunter2@example.com/kube-1-30.gz"),
		inAction(rebootAction, func(a *anywhere.Action) { a.Image = "https://me:hunter2@example.com/reboot" }),
	} {
		if found := check.Create(build(t, installing(edit))); len(found) != 1 || strings.Contains(found[0].Message, "hunter2") {
			t.Errorf("want one finding without the password, got %v", found)
		}
	}
}
