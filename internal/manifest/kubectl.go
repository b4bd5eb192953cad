package manifest

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// The words that YAML 1.1, which kubectl reads, has for true and false.
var (
	oldTrue  = regexp.MustCompile(`^(y|Y|yes|Yes|YES|on|On|ON)$`)
	oldFalse = regexp.MustCompile(`^(n|N|no|No|NO|off|Off|OFF)$`)
)

// asKubectlReads changes a tree so that it decodes to what kubectl would send. Keys and dates are text,
// an unquoted yes is true, and a key may be repeated with the same value, as in the labels of many charts.
// With lastWins it may be repeated with any value.
func asKubectlReads(n *yaml.Node, lastWins bool) error {
	plain := n.Kind == yaml.ScalarNode && n.Style == 0
	switch {
	case n.Kind == yaml.MappingNode:
		return mappingAsKubectlReads(n, lastWins)
	case n.Kind == yaml.ScalarNode && n.ShortTag() == "!!timestamp":
		n.Tag = "!!str"
	case plain && oldTrue.MatchString(n.Value):
		n.Tag, n.Value = "!!bool", "true"
	case plain && oldFalse.MatchString(n.Value):
		n.Tag, n.Value = "!!bool", "false"
	}
	for _, item := range n.Content {
		if err := asKubectlReads(item, lastWins); err != nil {
			return err
		}
	}
	return nil
}

func mappingAsKubectlReads(mapping *yaml.Node, lastWins bool) error {
	var entries []*yaml.Node
	seen := map[string]int{} // where in entries the value is
	for key, value := range Entries(mapping) {
		if key.Kind != yaml.ScalarNode {
			return fmt.Errorf("the key on line %d is %s; put a value that starts with { or [ in quotes", key.Line, Describe(key))
		}
		if err := asKubectlReads(value, lastWins); err != nil {
			return err
		}
		if i, repeated := seen[key.Value]; repeated && (lastWins || entries[i].Kind == yaml.ScalarNode && value.Kind == yaml.ScalarNode && entries[i].Value == value.Value) {
			entries[i] = value
			continue
		}
		key.Tag, seen[key.Value] = "!!str", len(entries)+1
		entries = append(entries, key, value)
	}
	mapping.Content = entries
	return nil
}
