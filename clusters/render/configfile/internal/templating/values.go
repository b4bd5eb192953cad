package templating

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
)

func withDefaults(values map[string]any) (map[string]any, error) {
	complete := map[string]any{}
	maps.Copy(complete, values)
	if domain := complete["clusterDomain"]; domain == nil || domain == "" {
		complete["clusterDomain"] = "cluster.local"
	}
	if complete["componentResource"] != nil || complete["podSpec"] == nil {
		return complete, nil
	}
	pod, err := as[corev1.PodSpec](complete["podSpec"])
	if err != nil {
		return nil, fmt.Errorf("podSpec: %w", err)
	}
	if len(pod.Containers) > 0 {
		limits := pod.Containers[0].Resources.Limits
		complete["componentResource"] = map[string]int64{"memorySize": limits.Memory().Value(), "coreNum": limits.Cpu().Value()}
	}
	return complete, nil
}

// as converts untyped data by way of JSON.
func as[T any](value any) (T, error) {
	var typed T
	text, err := json.Marshal(value)
	if err != nil {
		return typed, err
	}
	return typed, json.Unmarshal(text, &typed)
}

// lookups are the functions over a pod spec, with the names and arguments that KubeBlocks gives them.
var lookups = map[string]any{
	"getContainerByName": func(containers []any, name string) (map[string]any, error) {
		return entry(containers, "container", name)
	},
	"getPortByName": func(container map[string]any, name string) (map[string]any, error) {
		return entry(container["ports"], "port", name)
	},
	"getVolumePathByName": func(container map[string]any, name string) (any, error) {
		mount, err := entry(container["volumeMounts"], "volume mount", name)
		return mount["mountPath"], err
	},
	"getEnvByName": func(container map[string]any, name string) (string, error) {
		variable, err := entry(container["env"], "variable", name)
		if variable["valueFrom"] != nil {
			return "", fmt.Errorf("variable %q has no value until the pod runs", name)
		}
		value, _ := variable["value"].(string)
		return value, err
	},
	"getContainerMemory": func(container map[string]any) (int, error) {
		resources, err := as[corev1.ResourceRequirements](container["resources"])
		return int(resources.Limits.Memory().Value()), err
	},
	"getContainerCPU": func(container map[string]any) (int, error) {
		resources, err := as[corev1.ResourceRequirements](container["resources"])
		return int(resources.Limits.Cpu().Value()), err
	},
}

func entry(list any, kind, name string) (map[string]any, error) {
	items, _ := list.([]any)
	var names []any
	for _, item := range items {
		object, _ := item.(map[string]any)
		if object["name"] == name {
			return object, nil
		}
		names = append(names, object["name"])
	}
	return nil, fmt.Errorf("there is no %s %q among %q", kind, name, names)
}
