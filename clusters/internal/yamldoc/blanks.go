package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

// Blanks returns the paths, below path, of the fields that Source spells out with a value that the
// Go value cannot tell from none: false, 0, "", null, or an empty map or list.
func (v Versions) Blanks(path string) (blanks []string) {
	switch {
	case v.Source == nil || (v.Loaded == nil) != (v.Current == nil): // it has been set or removed since
	case v.Loaded == nil && isBlank(v.Source), manifest.IsNull(v.Source) && fingerprint(v.Loaded) == fingerprint(v.Current):
		return []string{path}
	case v.Source.Kind == yaml.MappingNode:
		loaded, current := manifest.Index(v.Loaded), manifest.Index(v.Current)
		for key, value := range manifest.Entries(v.Source) {
			at := path + "." + key.Value
			if strings.ContainsAny(key.Value, "./") {
				at = path + "[" + key.Value + "]"
			}
			blanks = append(blanks, Versions{value, loaded[key.Value], current[key.Value]}.Blanks(at)...)
		}
	case v.Current != nil && v.Current.Kind == yaml.SequenceNode:
		names := labels(v.Current.Content)
		for i, item := range v.items() {
			blanks = append(blanks, item.Blanks(path+"["+names[i]+"]")...)
		}
	}
	return blanks
}

func isBlank(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode {
		return len(n.Content) == 0
	}
	value, isBoolean := booleans[n.Value]
	amount, isNumber := number(n)
	return manifest.IsNull(n) || n.Value == "" || isBoolean && !value || isNumber && amount == 0
}
