package check

import (
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

// The rules whose findings come from running the templates.
const (
	ruleTemplateTasks     = "template-tasks"
	ruleTemplateSyntax    = "template-syntax"
	ruleTemplateExpansion = "template-expansion"
	ruleTemplateDisk      = "template-disk"
	ruleTemplateNetmask   = "template-netmask"
	ruleTemplateFields    = "template-fields"
	ruleTemplateInstall   = "template-install"
	ruleTemplateVersion   = "template-image-version"
	ruleTemplateAction    = "template-action"
)

var templateRules = []rule{
	{
		id: ruleTemplateTasks, run: templateTasks,
		holds: "Every `TinkerbellTemplateConfig` has `tasks`, and every task has `actions`. The API server refuses one without them, even if nothing refers to it. A template in use has at least one task.",
		fix:   "Add them, or remove the template.",
	},
	{
		id: ruleTemplateSyntax, run: fromRun(ruleTemplateSyntax), needs: always,
		holds: "The Go template expressions in a template parse. A warning if nothing refers to the template.",
		fix:   "Correct the text between `{{` and `}}`.",
	},
	{
		id: ruleTemplateExpansion, run: fromRun(ruleTemplateExpansion),
		holds: "A template can be expanded for every machine that uses it: its functions, fields and keys exist, and the result is YAML. A warning if it fails only for spares, if nothing refers to it, or if an expression prints `<no value>`.",
		fix:   "Correct the expression.",
	},
	{
		id: ruleTemplateDisk, run: fromRun(ruleTemplateDisk),
		holds: "A template asks only for disks that the inventory lists for its machines. A warning for a spare, and for a disk that is written out, like `/dev/sda`, since a machine may have more disks than its row says.",
		fix:   "Use `{{ index .Hardware.Disks 0 }}`, and `formatPartition` for a partition of it. Only a Hardware object can list a second disk.",
	},
	{
		id: ruleTemplateNetmask, run: fromRun(ruleTemplateNetmask),
		holds: "A machine that gets a role has an IPv4 `netmask` if its workflow makes a prefix length of it, as the default ones for Ubuntu and RedHat do. A warning for a spare.",
		fix:   "Write it like `255.255.255.0`.",
	},
	{
		id: ruleTemplateFields, run: fromRun(ruleTemplateFields),
		holds: "In a template in use, the workflow, each task and each action have a name of 1 to 199 bytes. Tasks differ in name, and so do the actions of a task. Each task has a `worker`, and each action an `image` that is a container reference. A warning if the worker is not the machine itself.",
		fix:   "Give each task a name of its own and `worker: '{{.device_1}}'`, and each action a name of its own and an image.",
	},
	{
		id: ruleTemplateInstall, run: fromRun(ruleTemplateInstall), severity: finding.Warning,
		holds: "A template in use has an action that writes an image, and one that reboots. It replaces all the default actions.",
		fix:   "Start with an `image2disk` action, and end with `reboot` or `kexec`.",
	},
	{
		id: ruleTemplateVersion, run: fromRun(ruleTemplateVersion), severity: finding.Warning,
		holds: "If a template's `IMG_URL` names a Kubernetes version, it is that of the roles that use the template.",
		fix:   "Change `IMG_URL` together with the version, as `osImageURL` is not installed where there is a template.",
	},
	{
		id: ruleTemplateAction, run: fromRun(ruleTemplateAction), severity: finding.Warning,
		holds: "The actions `image2disk`, `oci2disk`, `qemuimg2disk`, `writefile`, `cexec`, `kexec` and `reboot` have the variables, the `pid` and the volume that they need. `STATIC_NETPLAN` needs `pid: host`.",
		fix:   "Add it to the action.",
	},
}

func templatePath(template *anywhere.TinkerbellTemplateConfig, at workflow.Place) string {
	return "templates[" + template.Name + "].spec.template" + at.Path(&template.Spec.Template)
}

// templateTasks applies the schema of the API. EKS Anywhere writes an absent text or number as
// an empty one, which passes, and an absent list as null, which does not.
func templateTasks(p *pass) {
	for _, template := range p.Templates {
		tasks := template.Spec.Template.Tasks
		if tasks == nil {
			p.report(templatePath(template, workflow.Whole.In("tasks")), "template %q has no tasks, which the API's schema requires", template.Name)
		}
		for i, task := range tasks {
			if task.Actions == nil {
				at := workflow.Place{Task: i, Action: -1, Field: "actions"}
				p.report(templatePath(template, at), "%s of template %q has no actions, which the API's schema requires", workflow.Called("task", task.Name, i), template.Name).
					fix = "Add them, or remove the task."
			}
		}
	}
	fromRun(ruleTemplateTasks)(p)
}

// fitsSchema tells whether templateTasks finds nothing in a workflow.
func fitsSchema(w *anywhere.Workflow) bool {
	return w.Tasks != nil && !slices.ContainsFunc(w.Tasks, func(t anywhere.Task) bool { return t.Actions == nil })
}

// fromRun reports what running the workflows has found under a rule's id.
func fromRun(id string) func(*pass) {
	return func(p *pass) {
		for _, n := range p.runWorkflows().notes[id] {
			p.notes = append(p.notes, new(n))
		}
	}
}

// remark is something that is wrong with a template, as it was expanded for one machine.
type remark struct {
	rule  string
	place workflow.Place
	// topic tells apart the remarks of one rule at one place. The text may differ from machine to machine.
	topic, text, fix string
	stops            bool // Tinkerbell refuses the workflow
	ofMachine        bool // it depends on the machine's row
}

var ruleOfFault = map[workflow.Kind]string{
	workflow.Syntax: ruleTemplateSyntax, workflow.Disk: ruleTemplateDisk, workflow.Netmask: ruleTemplateNetmask,
	workflow.NoTasks: ruleTemplateTasks, workflow.Invalid: ruleTemplateFields,
	workflow.Expression: ruleTemplateExpansion, workflow.Excess: ruleTemplateExpansion, workflow.Key: ruleTemplateExpansion, workflow.Data: ruleTemplateExpansion,
}

func remarkOf(f workflow.Fault) remark {
	r := remark{rule: ruleOfFault[f.Kind], place: f.Place, text: f.Message, stops: true}
	switch f.Kind {
	case workflow.Key, workflow.Data, workflow.Disk, workflow.Netmask:
		r.ofMachine = true
	case workflow.Excess:
		r.fix = "Make it do less."
	default:
		r.topic = f.Message
	}
	if f.Meant != "" {
		r.fix = "Did you mean " + f.Meant + "?"
	}
	return r
}
