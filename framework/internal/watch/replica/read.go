package replica

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
)

// Get returns nil for an object that is not there.
func (r *Replica) Get(at Location) *Entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.entries[at.Namespace][at]
}

// In returns what a namespace holds at one moment, of the given resources or else of all. The namespace "" has what is cluster-scoped.
func (r *Replica) In(namespace string, resources ...Resource) (entries []*Entry) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for at, entry := range r.entries[namespace] {
		if len(resources) == 0 || slices.Contains(resources, at.Resource) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Objects returns the entries as objects of a built-in type, which the caller must not change.
func Objects[T runtime.Object](entries ...*Entry) ([]T, error) {
	objects := make([]T, len(entries))
	for i, entry := range entries {
		object, err := entry.Object()
		if err != nil {
			return nil, err
		}
		var ok bool
		if objects[i], ok = object.(T); !ok {
			return nil, fmt.Errorf("etcd holds a %T under %s", object, entry.key)
		}
	}
	return objects, nil
}

// Versions returns the resource version of each object of a namespaced resource, under the key that an informer gives it.
// It reports false for a resource of which the Replica cannot tell where it is stored.
func (r *Replica) Versions(resource schema.GroupResource, namespaces []string) (versions map[string]string, known bool) {
	name, known := r.storedAs(resource)
	if !known {
		return nil, false
	}
	versions = map[string]string{}
	for _, namespace := range namespaces {
		for _, entry := range r.In(namespace, name) {
			versions[toolscache.NewObjectName(namespace, entry.Name).String()] = entry.Version()
		}
	}
	return versions, true
}
