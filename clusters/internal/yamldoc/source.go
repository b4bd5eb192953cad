package yamldoc

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

// Versions is a value three times over. Any of them is nil where the value is absent.
type Versions struct {
	// Source is the value as its file has it.
	Source *yaml.Node
	// Loaded and Current are the Trees of its Go value, when it was decoded and now.
	Loaded, Current *yaml.Node
}

// Merge returns Source with the changes from Loaded to Current made to it. So all that the Go
// value had no place for survives, as do comments and the order of keys.
func (v Versions) Merge() *yaml.Node {
	switch {
	case v.Source != nil && fingerprint(v.Loaded) == fingerprint(v.Current):
		return v.Source
	case v.Source == nil || v.Current == nil:
		return v.Current
	case v.Source.Kind != v.Current.Kind || v.Source.Kind == yaml.ScalarNode:
		merged := *v.Current
		if merged.Kind == yaml.ScalarNode {
			merged.LineComment = v.Source.LineComment
		}
		return &merged
	}
	merged := *v.Source
	merged.Content = nil
	if len(v.Source.Content) == 0 {
		merged.Style, merged.LineComment = 0, ""
	}
	if merged.Kind == yaml.SequenceNode {
		for _, item := range v.items() {
			merged.Content = append(merged.Content, item.Merge())
		}
		return &merged
	}
	source, loaded, current := manifest.Index(v.Source), manifest.Index(v.Loaded), manifest.Index(v.Current)
	for key, value := range manifest.Entries(v.Source) {
		if value := (Versions{value, loaded[key.Value], current[key.Value]}).Merge(); value != nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	for key, value := range manifest.Entries(v.Current) {
		if source[key.Value] == nil && fingerprint(loaded[key.Value]) != fingerprint(value) {
			merged.Content = append(merged.Content, key, value)
		}
	}
	return &merged
}

// items returns the versions of each current entry of a list.
func (v Versions) items() []Versions {
	var loaded []*yaml.Node
	if v.Source != nil && v.Loaded != nil && v.Source.Kind == v.Loaded.Kind && len(v.Source.Content) == len(v.Loaded.Content) {
		loaded = v.Loaded.Content
	}
	items := make([]Versions, len(v.Current.Content))
	for i, was := range Pair(loaded, v.Current.Content) {
		items[i].Current = v.Current.Content[i]
		if was >= 0 {
			items[i].Source, items[i].Loaded = v.Source.Content[was], loaded[was]
		}
	}
	return items
}

// Pair returns for each current entry of a list the index that it had when loaded, or -1. An entry
// is known by its name; else by all but its name; else, if it had no name, by its place.
func Pair(loaded, current []*yaml.Node) []int {
	pairs, claimed := slices.Repeat([]int{-1}, len(current)), make([]bool, len(loaded))
	place := func(i int, _ *yaml.Node) string { return strconv.Itoa(i) }
	for pass, identify := range []func(int, *yaml.Node) string{identity, anonymous, place} {
		waiting := map[string][]int{}
		for i, n := range loaded {
			if !claimed[i] && (pass < 2 || nameOf(n) == "") {
				id := identify(i, n)
				waiting[id] = append(waiting[id], i)
			}
		}
		for i, n := range current {
			if pairs[i] >= 0 {
				continue
			}
			if id := identify(i, n); id != "" && len(waiting[id]) > 0 {
				pairs[i], waiting[id] = waiting[id][0], waiting[id][1:]
				claimed[pairs[i]] = true
			}
		}
	}
	return pairs
}

func identity(_ int, n *yaml.Node) string {
	if name := nameOf(n); name != "" {
		return manifest.Field(n, "kind").Value + "/" + name
	}
	return ""
}

func anonymous(_ int, n *yaml.Node) string {
	if n.Kind != yaml.MappingNode {
		return fingerprint(n)
	}
	rest := yaml.Node{Kind: yaml.MappingNode}
	for key, value := range manifest.Entries(n) {
		if key.Value != "name" && key.Value != "metadata" {
			rest.Content = append(rest.Content, key, value)
		}
	}
	return fingerprint(&rest)
}

func nameOf(n *yaml.Node) string {
	return cmp.Or(manifest.Field(n, "metadata", "name").Value, manifest.Field(n, "name").Value, manifest.Field(n, "hostname").Value)
}

// labels returns what stands for each entry of a list in a path: its name, or its index if it has
// none or an earlier entry has the same.
func labels(items []*yaml.Node) []string {
	result, seen := make([]string, len(items)), map[string]bool{"": true}
	for i, item := range items {
		if result[i] = nameOf(item); seen[result[i]] {
			result[i] = strconv.Itoa(i)
		}
		seen[nameOf(item)] = true
	}
	return result
}

// Encode writes documents one after another, with --- between them.
func Encode(documents []*yaml.Node) ([]byte, error) {
	if len(documents) == 0 {
		return nil, nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range documents {
		if err := encoder.Encode(writable(document)); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// writable copies a tree without the styles in which the encoder does not keep every value intact.
func writable(n *yaml.Node) *yaml.Node {
	out := *n
	out.Style &^= yaml.FoldedStyle
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		out.Content[i] = writable(child)
	}
	switch {
	case len(n.Content) > 0:
		out.Style &^= yaml.FlowStyle
		out.LineComment = ""
	case strings.Contains(n.Value, "\n") && strings.TrimLeft(n.Value, " \t\n\u0085\u2028\u2029") != n.Value:
		out.Style = out.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	return &out
}
