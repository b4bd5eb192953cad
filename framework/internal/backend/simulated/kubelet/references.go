package kubelet

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// The reasons of a waiting container.
const (
	reasonCreating     = "ContainerCreating"
	reasonConfig       = "CreateContainerConfigError"
	reasonInitializing = "PodInitializing"
	reasonCrashLoop    = "CrashLoopBackOff"
	reasonHeld         = "Held"
	reasonHook         = "StartHookError"
)

const heldMessage = "the test holds this pod"

// obstacle is why containers do not start, or are not resized.
type obstacle struct {
	reason, message string
	// containers, if not nil, has a message for each container that is affected. The others may start.
	containers map[string]string
}

const configMap, secret = "ConfigMap", "Secret"

type referent struct{ kind, name string }

// reference is a pod's use of a ConfigMap or Secret.
type reference struct {
	referent
	keys     []string
	optional *bool
}

// checkReferences returns what keeps a pod from starting among the ConfigMaps and Secrets that it uses, or nil.
func checkReferences(pod *corev1.Pod, fetch fetcher) (*obstacle, error) {
	look := lookup{fetch: fetch, namespace: pod.Namespace, seen: map[referent]*contents{}}
	for _, volume := range pod.Spec.Volumes {
		if !mounted(pod, volume.Name) {
			continue // as a real kubelet does
		}
		for _, ref := range volumeReferences(volume) {
			if problem, err := look.check(ref, true); problem != "" || err != nil {
				return mountFailure(volume.Name, problem), err
			}
		}
	}
	problems := map[string]string{}
	for _, container := range containersOf(pod) {
		for _, ref := range envReferences(container) {
			problem, err := look.check(ref, false)
			if err != nil {
				return nil, err
			}
			if problem != "" {
				problems[container.Name] = problem
				break
			}
		}
	}
	if len(problems) == 0 {
		return nil, nil
	}
	return &obstacle{reason: reasonConfig, containers: problems}, nil
}

func mounted(pod *corev1.Pod, volume string) bool {
	return slices.ContainsFunc(containersOf(pod), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume })
	})
}

func mountFailure(volume, problem string) *obstacle {
	return &obstacle{reason: reasonCreating, message: fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume, problem)}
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
	switch {
	case volume.ConfigMap != nil:
		add(configMap, volume.ConfigMap.Name, volume.ConfigMap.Items, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		add(secret, volume.Secret.SecretName, volume.Secret.Items, volume.Secret.Optional)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			// Nearly every pod has the authority's certificate beside its token, and Kubernetes keeps that in every namespace.
			if c := source.ConfigMap; c != nil && c.Name != kinds.RootCA {
				add(configMap, c.Name, c.Items, c.Optional)
			}
			if s := source.Secret; s != nil {
				add(secret, s.Name, s.Items, s.Optional)
			}
		}
	}
	return refs
}

func envReferences(container corev1.Container) []reference {
	var refs []reference
	for _, from := range container.EnvFrom {
		if c := from.ConfigMapRef; c != nil {
			refs = append(refs, reference{referent{configMap, c.Name}, nil, c.Optional})
		}
		if s := from.SecretRef; s != nil {
			refs = append(refs, reference{referent{secret, s.Name}, nil, s.Optional})
		}
	}
	for _, env := range container.Env {
		if env.ValueFrom == nil {
			continue
		}
		if c := env.ValueFrom.ConfigMapKeyRef; c != nil {
			refs = append(refs, reference{referent{configMap, c.Name}, []string{c.Key}, c.Optional})
		}
		if s := env.ValueFrom.SecretKeyRef; s != nil {
			refs = append(refs, reference{referent{secret, s.Name}, []string{s.Key}, s.Optional})
		}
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

// fetch reads from the API server, because a cache could start a pod on a ConfigMap that a test has just deleted.
func (k *Kubelet) fetch(namespace string, r referent) (*contents, error) {
	core := k.dispatcher.client.CoreV1()
	if r.name == "" {
		return nil, nil
	}
	if r.kind == secret {
		s, err := core.Secrets(namespace).Get(k.ctx, r.name, metav1.GetOptions{})
		if err != nil {
			return nil, settled(err)
		}
		return &contents{keys: sets.KeySet(s.Data)}, nil
	}
	c, err := core.ConfigMaps(namespace).Get(k.ctx, r.name, metav1.GetOptions{})
	if err != nil {
		return nil, settled(err)
	}
	return &contents{keys: sets.KeySet(c.Data), binaryKeys: sets.KeySet(c.BinaryData)}, nil
}

// mountClaims has volumes made for the pod's unbound claims, and returns errBinding until they are bound.
func (k *Kubelet) mountClaims(pod *corev1.Pod, node *corev1.Node) (*obstacle, error) {
	var pending error
	for _, volume := range pod.Spec.Volumes {
		var name string
		switch {
		case volume.PersistentVolumeClaim != nil:
			name = volume.PersistentVolumeClaim.ClaimName
		case volume.Ephemeral != nil:
			name = ephemeral.VolumeClaimName(pod, &volume)
		default:
			continue
		}
		claim, err := k.dispatcher.client.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(k.ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return mountFailure(volume.Name, fmt.Sprintf("persistentvolumeclaim %q not found", name)), nil
		case err != nil:
			return nil, err
		case claim.Status.Phase == corev1.ClaimBound:
			continue
		case claim.Spec.VolumeName == "":
			err = k.provisioner.Provide(k.ctx, claim, node)
		case claim.Status.Phase == corev1.ClaimLost || claim.Annotations[bindCompleted] == "":
			err = &volumes.UnavailableError{Reason: fmt.Sprintf("its volume %q is not available", claim.Spec.VolumeName)}
		}
		if _, ok := errors.AsType[*volumes.UnavailableError](err); ok {
			return mountFailure(volume.Name, fmt.Sprintf("persistentvolumeclaim %q is not bound: %v", name, err)), nil
		}
		if err != nil {
			return nil, err
		}
		pending = errBinding
	}
	return nil, pending
}

// bindCompleted is set by the binder along with a claim's volume name, just before the claim becomes Bound.
const bindCompleted = "pv.kubernetes.io/bind-completed"
