package overrides

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/envrefs"
)

// keysIn returns the keys of a ConfigMap or a Secret, if it is in the config.
func (f *faults) keysIn(ref envrefs.Ref) []string {
	if ref.Kind == "Secret" {
		if s := f.neighbours.Secret(ref.Name); s != nil {
			return slices.Concat(keysOf(s.Data), keysOf(s.StringData))
		}
	} else if c := f.neighbours.ConfigMap(ref.Name); c != nil {
		return slices.Concat(keysOf(c.Data), keysOf(c.BinaryData))
	}
	return nil
}

// source judges a use of a ConfigMap or a Secret. One that the config lacks may be made in another way.
func (f *faults) source(path string, ref envrefs.Ref) {
	names, keys := namesOf(f.neighbours.ConfigMaps, (*corev1.ConfigMap).GetName), f.keysIn(ref)
	if ref.Kind == "Secret" {
		names = namesOf(f.neighbours.Secrets, (*corev1.Secret).GetName)
	}
	if meant := slip(ref.Name, names, nil); meant != "" {
		f.add(NearMiss, path, "Did you mean "+meant+"?", "refers to the %s %q, which is not in the config", ref.Kind, ref.Name)
	}
	if len(keys) == 0 || ptr.Deref(ref.Optional, false) { // an empty one is there for a controller to fill
		return
	}
	for _, key := range without(ref.Keys, keys) {
		f.add(Dangling, path, hint(key, keys, "Add the key, or mark the reference as optional."), "takes the key %q from %s %q, which does not have it", key, ref.Kind, ref.Name)
	}
}

func itemKey(item corev1.KeyToPath) string { return item.Key }

// filesOf returns the ConfigMap or the Secret of a volume, with the keys of its items.
func filesOf(volume corev1.Volume) (ref envrefs.Ref, items []corev1.KeyToPath) {
	if c := volume.ConfigMap; c != nil {
		ref, items = envrefs.Ref{Kind: "ConfigMap", Name: c.Name, Optional: c.Optional}, c.Items
	} else if s := volume.Secret; s != nil {
		ref, items = envrefs.Ref{Kind: "Secret", Name: s.SecretName, Optional: s.Optional}, s.Items
	}
	ref.Keys = namesOf(items, itemKey)
	return ref, items
}

// files judges a volume of the override that holds ConfigMaps or Secrets.
func (m *merged) files(path string, volume corev1.Volume) {
	for _, s := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if c := s.ConfigMap; c != nil {
			m.source(path, envrefs.Ref{Kind: "ConfigMap", Name: c.Name, Keys: namesOf(c.Items, itemKey), Optional: c.Optional})
		}
		if s := s.Secret; s != nil {
			m.source(path, envrefs.Ref{Kind: "Secret", Name: s.Name, Keys: namesOf(s.Items, itemKey), Optional: s.Optional})
		}
	}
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
