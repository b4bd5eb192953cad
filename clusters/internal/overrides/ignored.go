package overrides

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

// The override is compared with the result field by field, and not by a list of the fields that the
// merge ignores, so that a field which Kubernetes adds later is covered too.

// keyFields gives, for each list whose entries are merged field by field, the fields that can identify
// an entry, in the order in which they are tried. An entry of any other list is taken whole.
var keyFields = map[string][]string{
	"containers": {"name"}, "initContainers": {"name"}, "volumes": {"name"}, "volumeDevices": {"name"}, "volumeClaimTemplates": {"name"},
	"volumeMounts": {"mountPath"}, "ports": {"name", "containerPort"}, "items": {"key"}, "hostAliases": {"ip"}, "topologySpreadConstraints": {"topologyKey"},
}

var (
	// indispensable fields cannot be cleared. An empty one is a placeholder, as generators write them, and asks for nothing.
	indispensable = []string{
		"apiVersion", "kind", "metadata", "spec", "status", "template", "name", "namespace", "labels", "selector", "matchLabels", "serviceName", "containers", "image",
	}
	// serverWritten fields are in an override only because it was cut from a live object.
	serverWritten = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "status"}
	// mapFields have their keys in brackets in a path.
	mapFields = []string{"labels", "annotations", "matchLabels", "nodeSelector", "limits", "requests"}
)

// mapKey stands for the name of the field, for a value in one of the mapFields.
const mapKey = "[]"

type tree = map[string]any

func treeOf(object any) tree {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		panic(err) // only a type that JSON cannot hold fails
	}
	return fields
}

// ignored reports each value of the override that the result does not have.
func (m *merged) ignored() {
	partial := func(set *appsv1.StatefulSet) tree { return treeOf(&v1alpha1.PartialStatefulSet{StatefulSet: *set}) }
	asked := partial(m.Override)
	for _, blank := range m.Blanks {
		putBlank(asked, yamldoc.Split(strings.TrimPrefix(blank, m.Path)))
	}
	m.compare(m.Path, "", asked, partial(m.Without), partial(m.With))
}

// putBlank puts nil at the end of a path, and makes the maps on the way to it.
func putBlank(value any, keys []string) {
	if len(keys) == 0 {
		return
	}
	switch value := value.(type) {
	case tree:
		if _, present := value[keys[0]]; len(keys) == 1 {
			value[keys[0]] = nil
		} else if !present {
			value[keys[0]] = tree{}
		}
		putBlank(value[keys[0]], keys[1:])
	case []any:
		names := namesOf(value, nameOf)
		for i := range value {
			if label(names, i) == keys[0] {
				putBlank(value[i], keys[1:])
			}
		}
	}
}

// compare takes the value of one field in the override, in the base and in the result.
func (m *merged) compare(path, field string, asked, base, result any) {
	shown := strings.TrimPrefix(strings.TrimPrefix(path, m.podPath+"."), m.Path+".")
	if asked == nil && field == mapKey && base != nil && result != nil {
		m.add(NoEffect, path, "Change the base instead.", "does not remove %s, as the merge takes null there for an empty value", shown)
		return
	}
	if isEmpty(asked) {
		if field != "" && !slices.Contains(indispensable, field) && !isEmpty(result) && reflect.TypeOf(base) == reflect.TypeOf(result) && !isEmpty(base) {
			m.add(NoEffect, path, "Remove it, or change the base instead.",
				"does not clear %s, as the merge takes false, 0, null or an empty value there for none", shown)
			return
		}
		if !isScalar(asked) || result == nil || reflect.DeepEqual(asked, result) {
			return
		}
	}
	switch asked := asked.(type) {
	case tree:
		if result == nil && field == "rollingUpdate" {
			m.add(NoEffect, path, "Remove it, or set the type to `RollingUpdate`.", "sets %s to no effect, as the type is OnDelete", shown)
			return
		}
		for _, key := range keysOf(asked) {
			if slices.Contains(mapFields, field) {
				m.compare(path+"["+key+"]", mapKey, asked[key], child(base, key), child(result, key))
			} else if !slices.Contains(serverWritten, key) {
				m.compare(path+"."+key, key, asked[key], child(base, key), child(result, key))
			}
		}
	case []any:
		names := namesOf(asked, nameOf)
		for i := 0; i < len(asked) && keyFields[field] != nil; i++ {
			if found := counterpart(asked[i], result, field); found != nil {
				m.compare(entry(path, names, i), "", asked[i], counterpart(found, base, field), found)
			}
		}
		if result == nil {
			m.overwritten(path, shown)
		}
	default:
		if !reflect.DeepEqual(asked, result) {
			m.overwritten(path, shown)
		}
	}
}

func (m *merged) overwritten(path, shown string) {
	m.add(NoEffect, path, "Remove it.", "sets %s to no effect, as the rendering decides that after the merge", shown)
}

func isScalar(value any) bool {
	_, isTree := value.(tree)
	_, isList := value.([]any)
	return value != nil && !isTree && !isList
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case tree:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func child(parent any, key string) any {
	fields, _ := parent.(tree)
	return fields[key]
}

func nameOf(entry any) string {
	name, _ := cmp.Or(child(child(entry, "metadata"), "name"), child(entry, "name")).(string)
	return name
}

// counterpart returns the entry of a list that stands for the given one, or nil.
func counterpart(given, list any, field string) any {
	entries, _ := list.([]any)
	for _, key := range keyFields[field] {
		id := func(entry any) string {
			switch key {
			case "name":
				return nameOf(entry)
			case "containerPort":
				return fmt.Sprint(child(entry, key), cmp.Or[any](child(entry, "protocol"), "TCP"))
			}
			return fmt.Sprint(child(entry, key))
		}
		for _, entry := range entries {
			when := child(given, "whenUnsatisfiable")
			if id(given) != "" && id(entry) == id(given) && (when == nil || when == child(entry, "whenUnsatisfiable")) {
				return entry
			}
		}
	}
	return nil
}
