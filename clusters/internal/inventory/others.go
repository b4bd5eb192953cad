package inventory

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/tinkerbell"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/secret"
)

// others is all that may go into [hardware.Machine.OtherFields]. An unknown key may be a line of user data that lost its indentation.
type others struct {
	Metadata struct {
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec tinkerbell.Spec `json:"spec"`
}

// otherFields returns what an object says beyond the machine that was read from it.
func otherFields(object *yaml.Node, m *hardware.Machine) string {
	more := added("", object, reflect.TypeFor[others](), m.Object().Object)
	if more == nil {
		return ""
	}
	text, _ := json.Marshal(more) // plain data
	return string(text)
}

// added returns what the value under a key says beyond the known one. It is nil if that is nothing, or if the value is no t.
func added(key string, n *yaml.Node, t reflect.Type, known any) any {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return added(key, n, t.Elem(), known)
	case n.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		return addedFields(n, t, known)
	case n.Kind == yaml.SequenceNode && kind == reflect.Slice:
		return addedEntries(key, n, t.Elem(), known)
	case n.Kind != yaml.ScalarNode || manifest.IsNull(n):
	case kind == reflect.String:
		switch {
		case known == n.Value, known == canonicalMAC(n.Value), copiesObject(key, n.Value):
		case key == "ssh_keys": // public ones, which the name alone would hide
			return secret.Value("", n.Value)
		default:
			return secret.Value(key, n.Value)
		}
	default:
		if value := yamldoc.Scalar(n); reflect.TypeOf(value) == t && value != known {
			return value
		}
	}
	return nil
}

// plainCopy is in the JSON or the YAML of an object that has a spec.
var plainCopy = regexp.MustCompile(`"spec"\s*:|(?m)^spec:`)

// copiesObject reports whether an annotation is one in which a tool repeats the whole object, with its user data.
// Some tools compress it, and are known by their keys.
func copiesObject(key, value string) bool {
	return key == corev1.LastAppliedConfigAnnotation || key == "objectset.rio.cattle.io/applied" || key == "banzaicloud.com/last-applied" ||
		strings.Contains(value, "Hardware") && plainCopy.MatchString(value)
}

func addedFields(mapping *yaml.Node, t reflect.Type, known any) any {
	knownFields, _ := known.(map[string]any)
	fields := map[string]any{}
	for key, value := range manifest.Entries(mapping) {
		if name, member := memberOf(t, key.Value); member != nil {
			delete(fields, name) // of a repeated key, the last counts
			if more := added(name, value, member, knownFields[name]); more != nil {
				fields[name] = more
			}
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return fields
}

// addedEntries keeps the place of an entry that adds nothing to a known one, as null.
func addedEntries(key string, list *yaml.Node, t reflect.Type, known any) any {
	knownEntries, _ := known.([]any)
	// The list may be a command line, as in [--token, …]. Most lists add nothing, and are not searched.
	words := sync.OnceValue(func() []string {
		words := make([]string, len(list.Content))
		for i, entry := range list.Content {
			words[i] = entry.Value
		}
		return secret.Args(words, secret.Hide)
	})
	var entries []any
	used := 0
	for i, entry := range list.Content {
		var same any
		if i < len(knownEntries) {
			same = knownEntries[i]
		}
		switch more := added(key, entry, t, same); {
		case more == nil && same != nil:
			entries = append(entries, nil)
			continue
		case more != nil && words()[i] != entry.Value:
			entries = append(entries, words()[i])
		case more != nil:
			entries = append(entries, more)
		case entry.Kind == yaml.MappingNode && t.Kind() == reflect.Struct:
			entries = append(entries, map[string]any{})
		default:
			continue
		}
		used = len(entries)
	}
	if used == 0 {
		return nil
	}
	return entries[:used]
}

// memberOf returns the name and the type of what a key holds in a map or a struct. The type is nil for a field that is unknown or withheld.
func memberOf(t reflect.Type, key string) (string, reflect.Type) {
	if t.Kind() == reflect.Map {
		return key, t.Elem()
	}
	if name, field, ok := yamldoc.FieldOf(t, key); ok && field.Tag.Get("withheld") == "" {
		return name, field.Type
	}
	return "", nil
}
