package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// Place is a part of a workflow as it was written.
type Place struct {
	// Task and Action are indices, or -1 for a place that is not within one.
	Task, Action int
	// Field is empty for the whole workflow, task or action. Key is that of an entry of a map or a list.
	Field, Key string
}

// Whole is the place of the workflow itself.
var Whole = Place{Task: -1, Action: -1}

// In returns the place of a field of the workflow, task or action at p.
func (p Place) In(field string) Place {
	p.Field, p.Key = field, ""
	return p
}

// Path returns the place as the end of a finding's path, such as .tasks[install].actions[reboot].pid.
func (p Place) Path(w *anywhere.Workflow) string {
	path := ""
	if p.Task >= 0 {
		path = ".tasks[" + entry(w.Tasks, p.Task, taskName) + "]"
	}
	if p.Action >= 0 {
		path += ".actions[" + entry(w.Tasks[p.Task].Actions, p.Action, actionName) + "]"
	}
	if p.Field != "" {
		path += "." + p.Field
	}
	if p.Key != "" {
		path += "[" + p.Key + "]"
	}
	return path
}

func taskName(t anywhere.Task) string     { return t.Name }
func actionName(a anywhere.Action) string { return a.Name }

// entry gives an entry of a list by its name, or by its index if the name would not lead to it.
func entry[E any](list []E, i int, nameOf func(E) string) string {
	name := nameOf(list[i])
	if name == "" || len(name) > maxName || strings.ContainsAny(name, "[]\n") || slices.ContainsFunc(list[:i], func(e E) bool { return nameOf(e) == name }) {
		return strconv.Itoa(i)
	}
	return name
}

// Origin returns the place from which a task of an expanded workflow came, or with action not -1 one of its actions.
// A block may span values, and so add or drop entries. Those are then found by name, or else the place is the one around them.
func (t *Template) Origin(expanded *anywhere.Workflow, task, action int) Place {
	p := Place{Task: origin(t.workflow.Tasks, expanded.Tasks, task, taskName), Action: -1}
	if p.Task >= 0 && action >= 0 {
		p.Action = origin(t.workflow.Tasks[p.Task].Actions, expanded.Tasks[task].Actions, action, actionName)
	}
	return p
}

func origin[E any](written, expanded []E, i int, nameOf func(E) string) int {
	if len(written) == len(expanded) {
		return i
	}
	return slices.IndexFunc(written, func(e E) bool { return nameOf(e) == nameOf(expanded[i]) })
}

// Variable returns the place that gives the action at p a variable: its own environment, or else that of its task.
func (t *Template) Variable(p Place, name string) Place {
	if p.Action >= 0 {
		task := &t.workflow.Tasks[p.Task]
		_, own := task.Actions[p.Action].Environment[name]
		if _, inherited := task.Environment[name]; inherited && !own {
			p.Action = -1
		}
	}
	p.Field, p.Key = "environment", name
	return p
}

// value is a scalar of the YAML that is run as a template.
type value struct {
	Place
	line int // on which it starts
	text string
}

// valuesOf lists the scalars of a workflow in the order of their lines.
func valuesOf(source string) []value {
	var values []value
	var walk func(n *yaml.Node, at Place)
	walk = func(n *yaml.Node, at Place) {
		if n.Kind == yaml.ScalarNode {
			values = append(values, value{at, n.Line, n.Value})
		}
		for i, child := range n.Content {
			switch within := at; {
			case n.Kind == yaml.DocumentNode:
				walk(child, at)
			case n.Kind == yaml.SequenceNode && at.Field == "tasks":
				walk(child, Place{Task: i, Action: -1})
			case n.Kind == yaml.SequenceNode && at.Field == "actions":
				walk(child, Place{Task: at.Task, Action: i})
			case n.Kind == yaml.SequenceNode:
				within.Key = fmt.Sprint(i)
				walk(child, within)
			case i%2 == 1 && at.Field == "":
				walk(child, at.In(n.Content[i-1].Value))
			case i%2 == 1:
				within.Key = n.Content[i-1].Value
				walk(child, within)
			}
		}
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(source), &root) == nil {
		walk(&root, Whole)
	}
	return values
}

// placeOf returns the place of the value that a line belongs to.
func placeOf(values []value, line int) Place {
	for _, v := range slices.Backward(values) {
		if v.line <= line {
			return v.Place
		}
	}
	return Whole
}
