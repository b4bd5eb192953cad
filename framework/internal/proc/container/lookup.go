package container

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const configMap, secret = "ConfigMap", "Secret"

// Lookup returns the data of a ConfigMap or Secret of the pod's namespace.
type Lookup func(ctx context.Context, kind, name string) (data map[string][]byte, found bool, err error)

// FromCluster looks ConfigMaps and Secrets up in a namespace of a cluster.
func FromCluster(reader client.Reader, namespace string) Lookup {
	return func(ctx context.Context, kind, name string) (map[string][]byte, bool, error) {
		key := client.ObjectKey{Namespace: namespace, Name: name}
		if kind == secret {
			var s corev1.Secret
			err := reader.Get(ctx, key, &s)
			return s.Data, err == nil, client.IgnoreNotFound(err)
		}
		var c corev1.ConfigMap
		if err := reader.Get(ctx, key, &c); err != nil {
			return nil, false, client.IgnoreNotFound(err)
		}
		data := map[string][]byte{}
		maps.Copy(data, c.BinaryData)
		for key, value := range c.Data {
			data[key] = []byte(value)
		}
		return data, true, nil
	}
}

// once reads each object one time, so that a container's variables and files agree with each other.
func once(lookup Lookup) Lookup {
	type answer struct {
		data  map[string][]byte
		found bool
	}
	seen := map[[2]string]answer{}
	return func(ctx context.Context, kind, name string) (map[string][]byte, bool, error) {
		if a, ok := seen[[2]string{kind, name}]; ok {
			return a.data, a.found, nil
		}
		data, found, err := lookup(ctx, kind, name)
		if err == nil {
			seen[[2]string{kind, name}] = answer{data, found}
		}
		return data, found, err
	}
}

// reference is a pod's use of a ConfigMap or Secret.
type reference struct {
	kind, name string
	optional   *bool
}

// data returns all that the object holds, which is nothing if it is optional and absent.
func (r reference) data(ctx context.Context, lookup Lookup) (map[string][]byte, error) {
	data, found, err := lookup(ctx, r.kind, r.name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the %s %q: %w", r.kind, r.name, err)
	case !found && !ptr.Deref(r.optional, false):
		return nil, fmt.Errorf("the %s %q does not exist, and the reference to it is not optional", r.kind, r.name)
	}
	return data, nil
}

// key returns one value of the object. Only an optional one can be absent without an error.
func (r reference) key(ctx context.Context, lookup Lookup, key string) (value []byte, found bool, err error) {
	data, err := r.data(ctx, lookup)
	if value, found = data[key]; err == nil && !found && !ptr.Deref(r.optional, false) {
		err = fmt.Errorf("the %s %q has no key %q, and the reference to it is not optional", r.kind, r.name, key)
	}
	return value, found, err
}
