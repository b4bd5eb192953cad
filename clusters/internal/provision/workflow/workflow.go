// Package workflow makes the Tinkerbell workflow that installs a machine. It does no I/O.
//
// It goes the way that the real thing does. EKS Anywhere writes the workflow as YAML. For each machine,
// Tinkerbell runs that whole text as one Go template, reads the result as YAML, and validates it.
package workflow

import (
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/tmpl"
)

const (
	maxSize = 256 << 10 // Tinkerbell's limit on the expanded text
	// budget bounds the work for one machine. It is some hundreds of times what the default workflow takes.
	budget    = 8 << 20
	maxShapes = 256 // that a Template remembers
)

// Template is a workflow that has been parsed once, to be expanded for many machines. Several goroutines may use it.
type Template struct {
	workflow anywhere.Workflow
	source   string
	values   func() []value // of the source, which are needed only to place a fault
	faults   []Fault

	mutex  sync.Mutex
	engine *tmpl.Engine
	parsed *tmpl.Template
	shapes map[Shape]*Expansion
}

// Compile parses a workflow. What is wrong with it comes out when it is expanded.
func Compile(workflow anywhere.Workflow) *Template {
	t := &Template{workflow: workflow, shapes: map[Shape]*Expansion{}}
	t.values = sync.OnceValue(func() []value { return valuesOf(t.source) })
	// This is the library that EKS Anywhere uses. How it quotes and folds a value decides whether the expressions in it parse.
	source, err := yaml.Marshal(workflow)
	if err != nil {
		t.faults = []Fault{newFault(Syntax, Whole, "the workflow cannot be written as YAML: %v", err)}
		return t
	}
	t.source = string(source)
	t.engine = tmpl.New(tmpl.Options{Functions: functions(), Budget: budget, PrintsNil: true})
	if t.parsed, err = t.engine.Parse(t.source); err != nil {
		t.faults = t.parseFaults(err)
	}
	return t
}

// Faults returns what keeps the template from being parsed, and so from being expanded for any machine.
func (t *Template) Faults() []Fault { return t.faults }

// Expansion is the outcome of expanding a template. Machines of one [Shape] may share it, so it must not be changed.
type Expansion struct {
	// Shape is zero if the template could not be run to its end.
	Shape Shape
	// Workflow still has its passwords. Its addresses and hostname are those of the machine with the MAC address MAC.
	Workflow anywhere.Workflow
	MAC      string
	// Faults are the reasons for which Tinkerbell would refuse the workflow.
	Faults []Fault

	// masked gives the text to show, with marks for what differs between the machines. A check never asks for it.
	masked func() (string, error)
}

// Expand runs the template for a machine, and validates the result.
func (t *Template) Expand(m *hardware.Machine) *Expansion {
	if len(t.faults) > 0 {
		return &Expansion{Faults: t.faults}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text, err := t.execute(m)
	if err != nil {
		return &Expansion{Faults: []Fault{t.runFault(err)}}
	}
	// Reading the YAML and searching it for passwords cost far more than running the template.
	own := identityOf(m)
	shape := own.shapeOf(text)
	if known := t.shapes[shape]; known != nil {
		return known
	}
	e := &Expansion{Shape: shape, MAC: m.MACAddress}
	if root, err := read(text, &e.Workflow); err != nil {
		e.Faults = []Fault{t.yamlFault(text, err)}
	} else {
		e.Faults = t.validate(&e.Workflow)
		e.masked = sync.OnceValues(func() (string, error) {
			shown, err := show(root)
			return own.mask(shown), err
		})
	}
	if len(t.shapes) == maxShapes {
		clear(t.shapes) // machines that are alike tend to come one after another
	}
	t.shapes[shape] = e
	return e
}

func (t *Template) execute(m *hardware.Machine) (string, error) {
	t.engine.Refill()
	return t.parsed.Execute(dataOf(m), maxSize)
}

// Text returns the workflow as YAML, expanded for a machine, and without passwords.
func (t *Template) Text(m *hardware.Machine) (string, error) {
	e := t.Expand(m)
	if len(e.Faults) == 0 {
		masked, err := e.masked()
		return identityOf(m).unmask(masked), err
	}
	first := e.Faults[0]
	at := strings.TrimPrefix(first.Place.Path(&t.workflow)+": ", ".")
	return "", fmt.Errorf("the workflow cannot be expanded for %s: %s%s", m.Hostname, strings.TrimPrefix(at, ": "), first.Message)
}
