package yamldoc

import (
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

var segment = regexp.MustCompile(`\[([^\]]*)\]|([^.\[]+)`)

// Split cuts a path such as a.b[c.d].e into its keys: a, b, c.d and e.
func Split(path string) []string {
	var keys []string
	for _, match := range segment.FindAllStringSubmatch(path, -1) {
		keys = append(keys, match[1]+match[2])
	}
	return keys
}

// Find returns the index of the entry that key stands for in a path, or -1.
func Find(items []*yaml.Node, key string) int {
	if named := slices.IndexFunc(items, func(n *yaml.Node) bool { return key != "" && nameOf(n) == key }); named >= 0 {
		return named
	}
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(items) {
		return i
	}
	return -1
}

// Line returns the line of Source that holds the value under keys or, if the file does not state
// it, the nearest line above it in the tree. It returns 0 if the value has changed since loading.
func (v Versions) Line(keys []string) int {
	if v.Source == nil {
		return 0
	}
	line := v.Source.Line
	for _, name := range keys {
		if v.Current != nil && v.Current.Kind == yaml.SequenceNode {
			i := Find(v.Current.Content, name)
			if i < 0 {
				break
			}
			if v = v.items()[i]; v.Source != nil {
				line = v.Source.Line
			}
			continue
		}
		if (v.Current == nil) != (v.Loaded == nil) {
			return 0
		}
		next := Versions{Loaded: manifest.Index(v.Loaded)[name], Current: manifest.Index(v.Current)[name]}
		for key, value := range manifest.Entries(v.Source) {
			if key.Value == name {
				next.Source, line = value, key.Line
			}
		}
		v = next
	}
	if fingerprint(v.Loaded) != fingerprint(v.Current) {
		return 0
	}
	return line
}
