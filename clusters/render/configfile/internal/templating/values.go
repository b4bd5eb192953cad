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
