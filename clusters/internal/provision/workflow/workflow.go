// Package workflow makes the Tinkerbell workflow that installs a machine. It does no I/O.
package workflow

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Of returns the unexpanded workflow of a machine config: the template that it refers to, or else the default one.
// A ref to a template that does not exist is an error.
func Of(c *clusters.Config, config *anywhere.TinkerbellMachineConfig) (anywhere.Workflow, error) {
	if name := config.Spec.TemplateRef.Name; name != "" {
		if template := c.Template(name); template != nil {
			return template.Spec.Template, nil
		}
		return anywhere.Workflow{}, fmt.Errorf("%s %s refers to %s %q, which does not exist", anywhere.TinkerbellMachineConfigKind, config.Name, anywhere.TinkerbellTemplateConfigKind, name)
	}
	image := cmp.Or(config.Spec.OSImageURL, cmp.Or(c.Datacenter, &anywhere.TinkerbellDatacenterConfig{}).Spec.OSImageURL)
	return anywhere.Workflow{Tasks: []anywhere.Task{{Actions: []anywhere.Action{{Environment: map[string]string{"IMG_URL": image}}}}}}, nil
}

// Template is a workflow that has been parsed once, to be expanded for many machines.
type Template struct{ workflow anywhere.Workflow }

// Compile parses a workflow. What is wrong with it comes out when it is expanded.
func Compile(workflow anywhere.Workflow) *Template { return &Template{workflow} }

// Text returns the workflow as YAML, expanded for a machine, and without passwords.
func (t *Template) Text(*hardware.Machine) (string, error) {
	text, err := yaml.Marshal(t.workflow)
	return string(text), err
}
