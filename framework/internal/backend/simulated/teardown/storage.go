package teardown

import (
	"bytes"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// spared are the cluster-scoped resources whose labels do not count: deleting a key of theirs would strand others.
var spared = map[string]bool{
	"namespaces": true,
	"apiextensions.k8s.io/customresourcedefinitions": true,
	"ranges":      true,
	"ipaddresses": true,
}

type location struct{ resource, namespace, name string }

// locate takes a key apart. It is /registry/[GROUP/]RESOURCE/[NAMESPACE/]NAME, where a GROUP has a dot or is "services".
func locate(key string) location {
	parts := strings.Split(strings.TrimPrefix(key, "/registry/"), "/")
	resource, rest := parts[0], parts[1:]
	if len(rest) > 1 && (strings.Contains(resource, ".") || resource == "services") {
		resource, rest = resource+"/"+rest[0], rest[1:]
	}
	if len(rest) == 2 {
		return location{resource, rest[0], rest[1]}
	}
	return location{resource: resource, name: strings.Join(rest, "/")}
}

// labelsOf reads a stored object of any kind. Built-in kinds are protocol buffers whose first field
// is the metadata, and custom ones are JSON. What is neither has no labels.
func labelsOf(value []byte) map[string]string {
	var object metav1.PartialObjectMetadata
	if encoded, builtin := bytes.CutPrefix(value, []byte("k8s\x00")); !builtin {
		_ = json.Unmarshal(value, &object)
	} else if envelope := new(runtime.Unknown); envelope.Unmarshal(encoded) == nil {
		_ = object.Unmarshal(envelope.Raw)
	}
	return object.Labels
}
