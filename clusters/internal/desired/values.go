package desired

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/tmpl"
	"github.com/seatrial/seatrial/internal/secret"
)

// builtInObjects are the names that a config's values cannot take. Package configfile adds componentResource.
var builtInObjects = []string{"cluster", "clusterDomain", "component", "componentResource", "podSpec"}

// valuesOf returns what the templates of a config see. A null is no value, since the API server drops it.
func valuesOf(w *v1alpha1.Workload, set *appsv1.StatefulSet, config v1alpha1.WorkloadConfig) (map[string]any, error) {
	values := builtInValues(w, set)
	for _, name := range slices.Sorted(maps.Keys(config.Values)) {
		raw := config.Values[name].Raw
		if len(raw) == 0 {
			continue
		}
		value, err := tmpl.DecodeJSON(raw)
		switch {
		case err != nil:
			return nil, fmt.Errorf("value %q: %w", name, err)
		case value == nil:
		case slices.Contains(builtInObjects, name):
			return nil, fmt.Errorf("value %q has the name of a built-in object; %s", name, insteadOf(name))
		case !isAddedField(name):
			values[name] = value
		case !addField(values, strings.Split(name, "."), value):
			return nil, fmt.Errorf("value %q clashes with a field that is built in or is given twice; a value can only add a field", name)
		}
	}
	return values, nil
}

func insteadOf(builtIn string) string {
	switch builtIn {
	case "cluster", "component":
		return "rename it, or add one field to the object with a value called " + builtIn + ".FIELD"
	case "clusterDomain":
		return "set the workload's spec.clusterDomain instead"
	}
	return "rename it"
}

// builtInValues has the fields of KubeBlocks' objects that follow from a workload, under KubeBlocks' names.
func builtInValues(w *v1alpha1.Workload, set *appsv1.StatefulSet) map[string]any {
	cluster, replicas := w.Spec.ClusterName, ptr.Deref(set.Spec.Replicas, 1)
	fullName := strings.TrimPrefix(cluster+"-"+w.Name, "-")
	claims := []corev1.PersistentVolumeClaimTemplate{}
	for _, claim := range set.Spec.VolumeClaimTemplates {
		claims = append(claims, corev1.PersistentVolumeClaimTemplate{ObjectMeta: claim.ObjectMeta, Spec: claim.Spec})
	}
	values := map[string]any{
		"cluster": map[string]any{
			"name": cluster, "namespace": w.Namespace,
			"metadata": map[string]any{"name": cluster, "namespace": w.Namespace, "labels": map[string]any{}, "annotations": map[string]any{}},
		},
		"clusterDomain": cmp.Or(w.Spec.ClusterDomain, "cluster.local"),
		"component": map[string]any{
			"name": w.Name, "namespace": w.Namespace, "clusterName": cluster, "fullCompName": fullName,
			"replicas": replicas, "serviceName": set.Spec.ServiceName, "volumeClaimTemplates": claims,
			"podSpec": set.Spec.Template.Spec, "resources": set.Spec.Template.Spec.Containers[0].Resources,
			"tlsConfig": nil, // as for a component without TLS
		},
		"podSpec": set.Spec.Template.Spec,

		// KubeBlocks 0.9 gives every template these variables, as text. Later versions leave them to the
		// component's definition, so a value of the same name replaces one.
		"KB_NAMESPACE": w.Namespace, "KB_COMP_NAME": w.Name, "KB_CLUSTER_COMP_NAME": fullName, "KB_COMP_REPLICAS": strconv.Itoa(int(replicas)),
	}
	if cluster != "" {
		values["KB_CLUSTER_NAME"] = cluster
	}
	return values
}

// isAddedField reports whether a value's name is a path into one of the two objects of which a workload knows only a part.
func isAddedField(name string) bool {
	return strings.HasPrefix(name, "cluster.") || strings.HasPrefix(name, "component.")
}

// addField sets the field at path, unless that would replace something. Null and an empty map are nothing.
func addField(object map[string]any, path []string, value any) bool {
	existing := object[path[0]]
	inner, isMap := existing.(map[string]any)
	switch {
	case existing != nil && !isMap, len(path) == 1 && len(inner) > 0:
		return false
	case len(path) == 1:
		object[path[0]] = value
		return true
	case inner == nil:
		inner = map[string]any{}
		object[path[0]] = inner
	}
	return addField(inner, path[1:], value)
}

// explainValues says how to give a value that a template lacks, and hides the secret values that the error quotes.
func explainValues(err error, w *v1alpha1.Workload, config v1alpha1.WorkloadConfig) error {
	text := err.Error()
	if name := missingValue(err); name != "" {
		lead := "; add"
		if strings.HasSuffix(text, "?") { // it names a near miss
			lead = " If not, add"
		}
		text += fmt.Sprintf("%s %s to the values of config %s of Workload %s", lead, name, config.Name, w.Name)
	}
	var known secret.Known
	for name, value := range config.Values {
		decoded, _ := tmpl.DecodeJSON(value.Raw)
		learnSecrets(&known, name, decoded)
	}
	return reworded{known.Hide(text), err}
}

// missingValue returns the name of the value that would supply the key that a template lacks, or "".
func missingValue(err error) string {
	fault, ok := errors.AsType[*tmpl.Error](err)
	if !ok || fault.Missing == "" {
		return ""
	}
	path, fromRoot := fault.Path()
	switch first, _, _ := strings.Cut(path, "."); {
	case fromRoot && isAddedField(path):
		return path
	case fromRoot && first == fault.Missing:
		return first
	}
	return ""
}

func learnSecrets(known *secret.Known, name string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if secret.ValueKey(key) || secret.Member(name, key) {
				key = name
			}
			learnSecrets(known, key, item)
		}
	case []any:
		for _, item := range v {
			learnSecrets(known, name, item)
		}
	case nil, bool:
	default:
		new(secret.Known).Rewrite(name, fmt.Sprint(v), func(found string) string {
			known.Add(found)
			return found
		})
	}
}

// reworded is an error with another text.
type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
