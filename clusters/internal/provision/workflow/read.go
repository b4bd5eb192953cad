package workflow

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

// document is a workflow under the keys that Tinkerbell reads, with the library that it uses.
// That library takes any scalar for a string, and refuses a repeated key.
type document struct {
	Version, Name, ID string
	GlobalTimeout     int `yaml:"global_timeout"`
	Tasks             []struct {
		Name, Worker string
		Volumes      []string
		Environment  map[string]string
		Actions      []struct {
			Name        string
			Image       string
			Timeout     int64
			Command     []string
			OnTimeout   []string `yaml:"on-timeout"`
			OnFailure   []string `yaml:"on-failure"`
			Volumes     []string
			Environment map[string]string
			PID         string
		}
	}
}

// read decodes an expanded workflow, and returns its tree as well.
func read(text string, into *anywhere.Workflow) (*yaml.Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, err
	}
	var d document
	if err := root.Decode(&d); err != nil {
		return nil, err
	}
	*into = anywhere.Workflow{Version: d.Version, Name: d.Name, ID: d.ID, GlobalTimeout: d.GlobalTimeout}
	for _, t := range d.Tasks {
		task := anywhere.Task{Name: t.Name, Worker: t.Worker, Volumes: t.Volumes, Environment: t.Environment}
		for _, action := range t.Actions {
			task.Actions = append(task.Actions, anywhere.Action(action))
		}
		into.Tasks = append(into.Tasks, task)
	}
	return &root, nil
}

// show writes a tree as text without passwords, and changes it on the way.
func show(root *yaml.Node) (string, error) {
	hide("", root)
	var shown strings.Builder
	encoder := yaml.NewEncoder(&shown)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(root); err != nil {
		return "", err
	}
	err := encoder.Close()
	return shown.String(), err
}

// hide replaces the secrets in a node that stands under a key.
func hide(key string, n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", "" // an expression may have printed a #
	set := func(n *yaml.Node, text string) {
		if text != n.Value {
			n.Value, n.Tag = text, "!!str"
		}
	}
	if n.Kind == yaml.ScalarNode {
		set(n, secret.Value(key, n.Value))
	}
	var words []string
	for i, child := range n.Content {
		if words = append(words, child.Value); n.Kind == yaml.MappingNode && i%2 == 1 {
			hide(words[i-1], child)
		} else {
			hide("", child)
		}
	}
	if n.Kind == yaml.SequenceNode { // in a command, a flag makes a secret of the next word
		for i, word := range secret.Args(words, secret.Hide) {
			if word != words[i] {
				set(n.Content[i], word)
			}
		}
	}
}
