package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

// workflowRun is what comes of expanding the workflows for the machines that use them.
type workflowRun struct {
	notes    map[string][]note // by rule
	netmasks map[string]bool   // the hostnames that template-netmask is about
}

// runWorkflows does its work once for all the rules.
func (p *pass) runWorkflows() *workflowRun {
	if p.workflows != nil {
		return p.workflows
	}
	p.workflows = &workflowRun{notes: map[string][]note{}, netmasks: map[string]bool{}}
	fleet, users := p.newFleet(), map[*anywhere.TinkerbellTemplateConfig][]*role{}
	for _, r := range p.roles {
		switch {
		case r.machine == nil || !hasCluster(p):
		case r.machine.Spec.TemplateRef.Name == "":
			p.runDefault(r, fleet)
		default:
			template := p.Template(r.machine.Spec.TemplateRef.Name)
			users[template] = append(users[template], r)
		}
	}
	for _, template := range p.Templates {
		if template.Spec.Template.Tasks != nil && !p.unreadable(templatePath(template, workflow.Whole)) {
			p.runTemplate(template, users[template], fleet)
		}
	}
	return p.workflows
}

func (w *workflowRun) add(rule string, n note) { w.notes[rule] = append(w.notes[rule], n) }

// runDefault finds the rows and the texts of the config that would stop a role's default workflow.
func (p *pass) runDefault(r *role, fleet *templateFleet) {
	odd := func(m *hardware.Machine) bool { return !workflow.PlainMachine(m) }
	if workflow.PlainDefault(p.Config, r.machine.TinkerbellMachineConfig) && !slices.ContainsFunc(fleet.assigned[r.name], odd) {
		return
	}
	steps, _ := workflow.Of(p.Config, r.machine.TinkerbellMachineConfig) // only a ref can fail
	template := workflow.Compile(steps)
	faults, hostnames := slices.Clone(template.Faults()), []string(nil)
	// The addresses of a row have their own rules, so one machine stands for all that share the other cells.
	tried := map[string][]workflow.Fault{}
	for _, m := range fleet.assigned[r.name] {
		cells := fmt.Sprintf("%q %q %q %q", m.Netmask, m.Nameservers, m.Disk, m.VLANID)
		found, ok := tried[cells]
		if !ok {
			found = template.Expand(m).Faults
			tried[cells], faults = found, append(faults, found...)
		}
		if len(found) > 0 && found[0].Kind == workflow.Netmask {
			hostnames = append(hostnames, m.Hostname)
		}
	}
	if len(hostnames) > 0 {
		p.badNetmasks(hostnames, "the default workflow", r.machine.path+".osFamily", finding.Error, fleet)
	}
	// The names in the default workflow are the Cluster's, which has its own rule.
	if i := slices.IndexFunc(faults, func(f workflow.Fault) bool { return f.Kind != workflow.Netmask && f.Kind != workflow.Invalid }); i >= 0 {
		p.workflows.add(ruleTemplateExpansion, note{
			path: r.machine.root, text: fmt.Sprintf("the default workflow of %s cannot be expanded: %s", r.machine, faults[i].Message),
			fix: "Give each machine a disk, and take any `{{`, quote or line break out of the image's URL, the proxy and the rows.",
		})
	}
}

// badNetmasks points to the first of the rows, or to elsewhere if the inventory no longer has it.
func (p *pass) badNetmasks(hostnames []string, user, elsewhere string, severity finding.Severity, fleet *templateFleet) {
	path := elsewhere
	if i, ok := fleet.rows()[hostnames[0]]; ok {
		path = p.row(i) + ".netmask"
	}
	for _, hostname := range hostnames {
		p.workflows.netmasks[hostname] = true
	}
	p.workflows.add(ruleTemplateNetmask, note{path: path, severity: severity, text: fmt.Sprintf("%s needs an IPv4 netmask, which is missing for %s", user, some(hostnames))})
}

// batch is the machines for which a template comes out alike.
type batch struct {
	hostnames         []string
	assigned, standIn bool
	remarks           []remark
}

// batches expands a template for the machines of its roles.
func batches(template *anywhere.TinkerbellTemplateConfig, compiled *workflow.Template, roles []*role, fleet *templateFleet) (all []*batch) {
	type likeness struct {
		shape   workflow.Shape
		fault   workflow.Place
		kind    workflow.Kind
		disks   string
		version anywhere.KubernetesVersion
		standIn bool
	}
	alike := map[likeness]*batch{}
	for u := range fleet.users(roles) {
		e, disks := compiled.Expand(u.Machine), workflow.Disks(u.Machine)
		like := likeness{shape: e.Shape, disks: strings.Join(disks, " "), version: u.version, standIn: u.standIn}
		if len(e.Faults) > 0 {
			like.fault, like.kind = e.Faults[0].Place, e.Faults[0].Kind
		}
		b := alike[like]
		if b == nil {
			b = &batch{standIn: u.standIn, remarks: judgeExpansion(template, compiled, e, u)}
			alike[like], all = b, append(all, b)
		}
		b.hostnames, b.assigned = append(b.hostnames, u.Hostname), b.assigned || u.assigned
		if like.kind == workflow.Excess { // which would take as long for every other machine
			return []*batch{b}
		}
	}
	return all
}

// runTemplate makes one finding of each remark, however many machines it is about.
func (p *pass) runTemplate(template *anywhere.TinkerbellTemplateConfig, roles []*role, fleet *templateFleet) {
	compiled := workflow.Compile(template.Spec.Template)
	noteOf := func(r remark, severe bool) note {
		n := note{path: templatePath(template, r.place), text: fmt.Sprintf("in template %q, %s", template.Name, r.text), fix: r.fix, severity: finding.Warning}
		if severe {
			n.severity = finding.Error
		}
		return n
	}
	if faults := compiled.Faults(); len(faults) > 0 {
		for _, fault := range faults {
			r := remarkOf(fault)
			p.workflows.add(r.rule, noteOf(r, len(roles) > 0))
		}
		return
	}

	var distinct []remark
	all, affected := batches(template, compiled, roles, fleet), map[remark][]*batch{}
	keyOf := func(r remark) remark { return remark{rule: r.rule, place: r.place, topic: r.topic} }
	for _, b := range all {
		for _, r := range b.remarks {
			earlier := affected[keyOf(r)]
			if len(earlier) == 0 {
				distinct = append(distinct, r)
			}
			if len(earlier) == 0 || earlier[len(earlier)-1] != b {
				affected[keyOf(r)] = append(earlier, b)
			}
		}
	}
	for _, r := range distinct {
		hit := affected[keyOf(r)]
		assigned := slices.ContainsFunc(hit, func(b *batch) bool { return b.assigned })
		general := !r.ofMachine && len(hit) == len(all)
		n := noteOf(r, r.stops && (assigned || general))
		if !general {
			switch hostnames := hostnamesOf(hit); {
			case len(hostnames) == 0:
				n.text += " (for a made-up machine, as the inventory has none for it)"
			case r.rule == ruleTemplateNetmask:
				p.badNetmasks(hostnames, fmt.Sprintf("template %q", template.Name), n.path, n.severity, fleet)
				continue
			case assigned:
				n.text += " (for " + some(hostnames) + ")"
			default:
				n.text += " (for spares only: " + some(hostnames) + ")"
			}
		}
		p.workflows.add(r.rule, n)
	}
}

func hostnamesOf(batches []*batch) (hostnames []string) {
	seen := map[string]bool{}
	for _, b := range batches {
		for _, hostname := range b.hostnames {
			if !b.standIn && !seen[hostname] {
				seen[hostname], hostnames = true, append(hostnames, hostname)
			}
		}
	}
	return hostnames
}
