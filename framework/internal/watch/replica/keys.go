package replica

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is the name under which the API server stores a kind. For most built-in kinds that is the plural.
type Resource string

// The resources that are read by name.
const (
	Namespaces   Resource = "namespaces"
	Nodes        Resource = "minions"
	Accounts     Resource = "serviceaccounts"
	Pods         Resource = "pods"
	ConfigMaps   Resource = "configmaps"
	Secrets      Resource = "secrets"
	Services     Resource = "services/specs"
	Events       Resource = "events"
	Claims       Resource = "persistentvolumeclaims"
	Volumes      Resource = "persistentvolumes"
	StatefulSets Resource = "statefulsets"
	Deployments  Resource = "deployments"
	ReplicaSets  Resource = "replicasets"
	DaemonSets   Resource = "daemonsets"
	Jobs         Resource = "jobs"
	CRDs         Resource = "apiextensions.k8s.io/customresourcedefinitions"
)

// Location is where an object is stored. A cluster-scoped one has no namespace.
type Location struct {
	Resource        Resource
	Namespace, Name string
}

// locate takes a key apart. It is /registry/[GROUP/]RESOURCE/[NAMESPACE/]NAME, where a GROUP has a dot or is "services".
func locate(key string) Location {
	parts := strings.Split(strings.TrimPrefix(key, "/registry/"), "/")
	resource, rest := parts[0], parts[1:]
	if len(rest) > 1 && (strings.Contains(resource, ".") || resource == "services") {
		resource, rest = resource+"/"+rest[0], rest[1:]
	}
	if len(rest) == 2 {
		return Location{Resource(resource), rest[0], rest[1]}
	}
	return Location{Resource: Resource(resource), Name: strings.Join(rest, "/")}
}

// builtIn has the namespaced resources of which a test shows where they are stored. A wrong guess would look like no objects.
var builtIn = map[string][]string{
	"": {
		"pods", "configmaps", "secrets", "services", "endpoints", "serviceaccounts", "persistentvolumeclaims",
		"resourcequotas", "limitranges",
	},
	"apps":                      {"statefulsets", "deployments", "replicasets", "daemonsets", "controllerrevisions"},
	"batch":                     {"jobs", "cronjobs"},
	"autoscaling":               {"horizontalpodautoscalers"},
	"policy":                    {"poddisruptionbudgets"},
	"networking.k8s.io":         {"ingresses", "networkpolicies"},
	"discovery.k8s.io":          {"endpointslices"},
	"coordination.k8s.io":       {"leases"},
	"rbac.authorization.k8s.io": {"roles", "rolebindings"},
}

var renamed = map[string]Resource{"services": Services, "endpoints": "services/endpoints", "ingresses": "ingress"}

// storedAs returns the name of a namespaced resource of the API, if that is certain.
func (r *Replica) storedAs(resource schema.GroupResource) (_ Resource, known bool) {
	if plurals, ok := builtIn[resource.Group]; ok {
		return cmp.Or(renamed[resource.Resource], Resource(resource.Resource)), slices.Contains(plurals, resource.Resource)
	}
	return Resource(resource.Group + "/" + resource.Resource), r.Get(Location{Resource: CRDs, Name: resource.String()}) != nil
}
