// Package references tells which of the ConfigMaps, Secrets and keys that a pod needs are missing, in the words of a kubelet.
package references

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
	"github.com/seatrial/seatrial/internal/envrefs"
)

// Broken is the first broken reference of a volume or of a container.
type Broken struct{ Volume, Container, Problem string }

// Check returns the broken references of a pod, those of its volumes first.
// It reads from the API server, because a cache could show a ConfigMap that a test has just deleted.
func Check(ctx context.Context, api kubernetes.Interface, pod *corev1.Pod) ([]Broken, error) {
	return check(pod, func(namespace string, r referent) (*contents, error) { return fetch(ctx, api, namespace, r) })
}

// CheckCopy is [Check] on the copy of a simulated cluster's etcd, which catches up first if the pod refers to anything.
func CheckCopy(ctx context.Context, stored *replica.Replica, pod *corev1.Pod) ([]Broken, error) {
	catchUp := sync.OnceValue(func() error { return stored.CatchUp(ctx) })
	return check(pod, func(namespace string, r referent) (*contents, error) {
		if err := catchUp(); err != nil {
			return nil, err
		}
		at := replica.Location{Resource: replica.ConfigMaps, Namespace: namespace, Name: r.name}
		if r.kind == secret {
			at.Resource = replica.Secrets
		}
		entry := stored.Get(at)
		if entry == nil {
			return nil, nil
		}
		found, err := entry.Object()
		return contentsOf(found), err
	})
}

const configMap, secret = "ConfigMap", "Secret"

type referent struct{ kind, name string }

// reference is a pod's use of a ConfigMap or Secret.
type reference struct {
	referent
	keys     []string
	optional *bool
}

func check(pod *corev1.Pod, fetch fetcher) (broken []Broken, err error) {
	look := lookup{fetch: fetch, namespace: pod.Namespace, seen: map[referent]*contents{}}
	note := func(user Broken, refs []reference) {
		for _, ref := range refs {
			if err == nil && user.Problem == "" {
				user.Problem, err = look.check(ref, user.Volume != "")
			}
		}
		if user.Problem != "" {
			broken = append(broken, user)
		}
	}
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, volume := range pod.Spec.Volumes {
		if mounted(containers, volume.Name) { // a kubelet leaves the others alone
			note(Broken{Volume: volume.Name}, volumeReferences(volume))
		}
	}
	for _, container := range containers {
		note(Broken{Container: container.Name}, envReferences(container))
	}
	return broken, err
}

func mounted(containers []corev1.Container, volume string) bool {
	return slices.ContainsFunc(containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume })
	})
}

func volumeReferences(volume corev1.Volume) []reference {
	var refs []reference
	add := func(kind, name string, items []corev1.KeyToPath, optional *bool) {
		ref := reference{referent: referent{kind, name}, optional: optional}
		for _, item := range items {
			ref.keys = append(ref.keys, item.Key)
		}
		refs = append(refs, ref)
	}
	sources, _ := object.Projection(volume.VolumeSource)
	for _, source := range sources {
		// Nearly every pod has the authority's certificate beside its token, and Kubernetes keeps that in every namespace.
		if c := source.ConfigMap; c != nil && (volume.Projected == nil || c.Name != kinds.RootCA) {
			add(configMap, c.Name, c.Items, c.Optional)
		}
		if s := source.Secret; s != nil {
			add(secret, s.Name, s.Items, s.Optional)
		}
	}
	return refs
}

func envReferences(container corev1.Container) []reference {
	var refs []reference
	for _, ref := range envrefs.Of(container) {
		refs = append(refs, reference{referent{ref.Kind, ref.Name}, ref.Keys, ref.Optional})
	}
	return refs
}

// contents are the keys of a ConfigMap or Secret. A ConfigMap's binary keys can be files, but not variables.
type contents struct{ keys, binaryKeys sets.Set[string] }

// fetcher returns the contents of an object, or nil if it does not exist.
type fetcher func(namespace string, r referent) (*contents, error)

// lookup fetches each object once.
type lookup struct {
	fetch     fetcher
	namespace string
	seen      map[referent]*contents // nil for what does not exist
}

// check returns what is wrong with a reference in the words of the real kubelet, or "".
func (l lookup) check(ref reference, asFiles bool) (string, error) {
	if ref.optional != nil && *ref.optional {
		return "", nil
	}
	found, ok := l.seen[ref.referent]
	if !ok {
		var err error
		if found, err = l.fetch(l.namespace, ref.referent); err != nil {
			return "", err
		}
		l.seen[ref.referent] = found
	}
	notFound, noFile := "configmap %q not found", "configmap references non-existent config key: %s"
	if ref.kind == secret {
		notFound, noFile = "secret %q not found", "references non-existent secret key: %s"
	}
	if found == nil {
		return fmt.Sprintf(notFound, ref.name), nil
	}
	for _, key := range ref.keys {
		switch {
		case found.keys.Has(key):
		case !asFiles:
			return fmt.Sprintf("couldn't find key %s in %s %s/%s", key, ref.kind, l.namespace, ref.name), nil
		case !found.binaryKeys.Has(key):
			return fmt.Sprintf(noFile, key), nil
		}
	}
	return "", nil
}

func fetch(ctx context.Context, api kubernetes.Interface, namespace string, r referent) (*contents, error) {
	if r.name == "" || len(rest.IsValidPathSegmentName(r.name)) > 0 { // a pod may name what cannot exist, such as "other/tls"
		return nil, nil
	}
	var found runtime.Object
	var err error
	if r.kind == secret {
		found, err = api.CoreV1().Secrets(namespace).Get(ctx, r.name, metav1.GetOptions{})
	} else {
		found, err = api.CoreV1().ConfigMaps(namespace).Get(ctx, r.name, metav1.GetOptions{})
	}
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return contentsOf(found), nil
}

func contentsOf(found runtime.Object) *contents {
	switch found := found.(type) {
	case *corev1.Secret:
		return &contents{keys: sets.KeySet(found.Data)}
	case *corev1.ConfigMap:
		return &contents{keys: sets.KeySet(found.Data), binaryKeys: sets.KeySet(found.BinaryData)}
	}
	return nil
}
