package check

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
	"github.com/seatrial/seatrial/internal/suggest"
)

// noValue is what an expression prints for a key that it looks up with index and does not find.
const noValue = "<no value>"

// review collects the remarks about a template as it was expanded for a machine.
type review struct {
	compiled *workflow.Template
	user     templateUser
	remarks  []remark
}

// step is an action of the expanded workflow, with what it inherits from its task.
type step struct {
	anywhere.Action
	called, program string
	place           workflow.Place
}

func (v *review) remark(rule string, at workflow.Place, topic, format string, args ...any) *remark {
	v.remarks = append(v.remarks, remark{rule: rule, place: at, topic: topic, text: fmt.Sprintf(format, args...)})
	return &v.remarks[len(v.remarks)-1]
}

func judgeExpansion(template *anywhere.TinkerbellTemplateConfig, compiled *workflow.Template, e *workflow.Expansion, user templateUser) []remark {
	v := &review{compiled: compiled, user: user}
	for _, fault := range e.Faults {
		// The real machines may have the disks and labels that a stand-in lacks.
		if !user.standIn || fault.Kind != workflow.Disk && fault.Kind != workflow.Key && !strings.Contains(fault.Message, noValue) {
			v.remarks = append(v.remarks, remarkOf(fault))
		}
	}
	var steps []step
	for i := range e.Workflow.Tasks {
		task := &e.Workflow.Tasks[i]
		if task.Worker != "" && !strings.EqualFold(task.Worker, e.MAC) {
			v.remark(ruleTemplateFields, compiled.Origin(&e.Workflow, i, -1).In("worker"), "another worker",
				"the worker of %s is not the machine that is being installed", workflow.Called("task", task.Name, i)).fix = "Write `worker: '{{.device_1}}'`."
		}
		for j, action := range task.Actions {
			steps = append(steps, step{workflow.AsRun(task, action), workflow.Called("action", action.Name, j), workflow.Program(action.Image), compiled.Origin(&e.Workflow, i, j)})
		}
	}
	for _, s := range steps {
		v.needs(s)
		v.values(s)
		v.imageVersion(s)
		v.blankValues(s)
	}
	v.disks(steps)
	if len(e.Faults) == 0 && fitsSchema(&template.Spec.Template) {
		v.installs(steps)
	}
	return v.remarks
}

// program says what one of Tinkerbell's actions needs. Builds of them differ, so nothing here is sure to fail.
type program struct {
	variables []string
	// device is the variable that names where it works. That is a partition, unless the program writes an image.
	device               string
	writesImage, reboots bool
}

var (
	imageWriter = program{variables: []string{"IMG_URL", "DEST_DISK"}, device: "DEST_DISK", writesImage: true}
	programs    = map[string]program{
		workflow.Image2Disk: imageWriter, "oci2disk": imageWriter, "qemuimg2disk": imageWriter,
		workflow.WriteFile: {variables: []string{"DEST_DISK", "FS_TYPE", "DEST_PATH", "UID", "GID", "MODE", "DIRMODE"}, device: "DEST_DISK"},
		"cexec":            {variables: []string{"BLOCK_DEVICE", "FS_TYPE", "CMD_LINE"}, device: "BLOCK_DEVICE"},
		"kexec":            {variables: []string{"BLOCK_DEVICE", "FS_TYPE"}, device: "BLOCK_DEVICE", reboots: true},
		workflow.Reboot:    {reboots: true},
	}
	// contentVariables each give writefile its content, or have it made on the machine.
	contentVariables = []string{"CONTENTS", "BOOTCONFIG_CONTENTS", "HEGEL_URLS", "HEGEL_URL", "STATIC_NETPLAN", "STATIC_BOTTLEROCKET"}
)

// needs finds what an action lacks.
func (v *review) needs(s step) {
	known := programs[s.program]
	missing := slices.DeleteFunc(slices.Clone(known.variables), func(name string) bool { return s.Environment[name] != "" })
	if s.program == workflow.WriteFile && !slices.ContainsFunc(contentVariables, func(name string) bool { _, ok := s.Environment[name]; return ok }) {
		missing = append(missing, "CONTENTS")
	}
	if len(missing) > 0 {
		r := v.remark(ruleTemplateAction, v.compiled.Variable(s.place, missing[0]), "variables", "%s needs a value for %s", s.called, strings.Join(missing, ", "))
		for _, name := range slices.Sorted(maps.Keys(s.Environment)) {
			if suggest.Slip(name, missing[0]) {
				r.fix = fmt.Sprintf("Write %s for %s.", missing[0], name)
			}
		}
	}
	static, _ := strconv.ParseBool(s.Environment["STATIC_NETPLAN"])
	switch {
	case s.PID == "host":
	case static:
		v.remark(ruleTemplateAction, s.place.In("pid"), "pid", "%s has STATIC_NETPLAN, which needs pid: host to reach the machine's network", s.called)
	case known.reboots:
		v.remark(ruleTemplateAction, s.place.In("pid"), "pid", "%s needs pid: host", s.called)
	}
	if s.program == workflow.Reboot && !slices.ContainsFunc(s.Volumes, func(volume string) bool { return strings.HasPrefix(volume+":", workflow.WorkerVolume+":") }) {
		v.remark(ruleTemplateAction, s.place.In("volumes"), "volume", "%s needs the volume %s", s.called, workflow.WorkerVolume)
	}
}

var (
	octal  = regexp.MustCompile(`^[0-7]+$`)
	number = regexp.MustCompile(`^[-+]?\d+$`)
)

// values finds the variables that writefile cannot use.
func (v *review) values(s step) {
	if s.program != workflow.WriteFile {
		return
	}
	isFile := func(name string) bool { return path.IsAbs(name) && !strings.HasSuffix(name, "/") }
	for _, variable := range []struct {
		name, is, example string
		valid             func(string) bool
	}{
		{"DEST_PATH", "the absolute path of a file", "/etc/motd", isFile},
		{"MODE", "an octal number", `"0644"`, octal.MatchString}, {"DIRMODE", "an octal number", `"0755"`, octal.MatchString},
		{"UID", "a number", `"0"`, number.MatchString}, {"GID", "a number", `"0"`, number.MatchString},
	} {
		if value := s.Environment[variable.name]; value != "" && !strings.Contains(value, noValue) && !variable.valid(value) {
			v.remark(ruleTemplateAction, v.compiled.Variable(s.place, variable.name), "value", "%s of %s is not %s", variable.name, s.called, variable.is).
				fix = "Write it like " + variable.example + "."
		}
	}
}

func (v *review) blankValues(s step) {
	if v.user.standIn {
		return
	}
	blank := func(at workflow.Place, text string) {
		if strings.Contains(text, noValue) {
			v.remark(ruleTemplateExpansion, at, noValue, "an expression finds nothing, and prints %s", noValue).ofMachine = true
		}
	}
	blank(s.place.In("command"), strings.Join(s.Command, " "))
	for name, value := range s.Environment {
		blank(v.compiled.Variable(s.place, name), value)
	}
}

var rebootWord = regexp.MustCompile(`(?i)reboot|kexec`)

// installs looks for the two actions without which no machine gets installed. It gives an action of an unknown program the benefit of the doubt.
func (v *review) installs(steps []step) {
	var lacking []string
	if !slices.ContainsFunc(steps, func(s step) bool {
		return programs[s.program].writesImage || strings.HasSuffix(s.program, "2disk") && s.program != "grub2disk" || s.Environment["IMG_URL"] != ""
	}) {
		lacking = append(lacking, "writes an image")
	}
	if !slices.ContainsFunc(steps, func(s step) bool {
		_, known := programs[s.program]
		return programs[s.program].reboots || rebootWord.MatchString(s.Environment["CMD_LINE"]) ||
			!known && rebootWord.MatchString(fmt.Sprint(s.Name, s.Image, s.Command, s.Environment["IMAGE"]))
	}) {
		lacking = append(lacking, "reboots")
	}
	if what := strings.Join(lacking, " or "); what != "" {
		v.remark(ruleTemplateInstall, workflow.Whole.In("tasks"), what, "which replaces the default one, there is no action that %s", what)
	}
}
