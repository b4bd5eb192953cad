package teardown

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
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

// envelopes opens the wrapping of a built-in object. It needs no scheme, as it never decodes the object itself.
var envelopes = protobuf.NewSerializer(nil, nil)

// labelsOf reads a stored object of any kind. Built-in kinds are protocol buffers whose first field
// is the metadata, and custom ones are JSON. What is neither has no labels.
func labelsOf(value []byte) map[string]string {
	var object metav1.PartialObjectMetadata
	var envelope runtime.Unknown
	if _, _, err := envelopes.Decode(value, nil, &envelope); err == nil {
		_ = object.Unmarshal(envelope.Raw)
	} else {
		_ = json.Unmarshal(value, &object)
	}
	return object.Labels
}
