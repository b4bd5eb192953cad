package overrides

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/envrefs"
	"github.com/seatrial/seatrial/internal/suggest"
)

// source judges a use of a ConfigMap or a Secret. One that the config lacks may be made in another way.
func (f *faults) source(path string, ref envrefs.Ref) {
	names := namesOf(f.neighbours.ConfigMaps, (*corev1.ConfigMap).GetName)
	var keys []string
	if ref.Kind == "Secret" {
		names = namesOf(f.neighbours.Secrets, (*corev1.Secret).GetName)
		if s := f.neighbours.Secret(ref.Name); s != nil {
			keys = slices.Concat(keysOf(s.Data), keysOf(s.StringData))
		}
	} else if c := f.neighbours.ConfigMap(ref.Name); c != nil {
		keys = slices.Concat(keysOf(c.Data), keysOf(c.BinaryData))
	}
	if meant := suggest.Typo(ref.Name, names); meant != "" && !slices.Contains(names, ref.Name) {
		f.add(NearMiss, path, "Did you mean "+meant+"?", "refers to the %s %q, which is not in the config", ref.Kind, ref.Name)
	}
	if len(keys) == 0 || ptr.Deref(ref.Optional, false) { // an empty one is there for a controller to fill
		return
	}
	for _, key := range without(ref.Keys, keys) {
		f.add(Dangling, path, hint(key, keys, "Add the key, or mark the reference as optional."), "takes the key %q from %s %q, which does not have it", key, ref.Kind, ref.Name)
	}
}

// filesOf returns the ConfigMap or the Secret of a volume, with the keys of its items.
func filesOf(volume corev1.Volume) (ref envrefs.Ref, items []corev1.KeyToPath) {
	if c := volume.ConfigMap; c != nil {
		ref, items = envrefs.Ref{Kind: "ConfigMap", Name: c.Name, Optional: c.Optional}, c.Items
	} else if s := volume.Secret; s != nil {
		ref, items = envrefs.Ref{Kind: "Secret", Name: s.SecretName, Optional: s.Optional}, s.Items
	}
	ref.Keys = namesOf(items, func(item corev1.KeyToPath) string { return item.Key })
	return ref, items
}

// files judges a volume of the override that holds a ConfigMap or a Secret.
func (m *merged) files(path string, volume corev1.Volume) {
	in := func(pod *corev1.PodSpec) (ref envrefs.Ref) {
		if i := slices.Index(namesOf(pod.Volumes, volumeName), volume.Name); i >= 0 {
			ref, _ = filesOf(pod.Volumes[i])
		}
		return ref
	}
	given, items := filesOf(volume)
	base, result := in(m.base), in(m.result)
	if given.Kind == "" {
		return
	}
	if result.Name == "" {
		m.add(Refused, path, hint(volume.Name, volumesOf(m.Without), "Give the name."), "leaves the volume %q without the name of its %s", volume.Name, given.Kind)
		return
	}
	for _, item := range items {
		if item.Path == "" && !slices.Contains(base.Keys, item.Key) {
			m.add(Refused, path, hint(item.Key, base.Keys, "Give it a `path`."), "adds the item %q to the volume %q, without a path", item.Key, volume.Name)
		} else {
			m.nearMiss(path, "item", item.Key, base.Keys, given.Keys)
		}
	}
	if result.Name == base.Name {
		if result.Keys = without(given.Keys, base.Keys); len(result.Keys) == 0 {
			return
		}
	}
	m.source(path, result)
}
