package overrides

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func volumeName(v corev1.Volume) string               { return v.Name }
func claimName(c corev1.PersistentVolumeClaim) string { return c.Name }

// volumesOf returns the names that a container of the StatefulSet can mount.
func volumesOf(set *appsv1.StatefulSet) []string {
	return slices.Concat(namesOf(set.Spec.Template.Spec.Volumes, volumeName), namesOf(set.Spec.VolumeClaimTemplates, claimName))
}

// usedVolumes returns the names of the volumes to which the containers of a pod refer.
func usedVolumes(pod *corev1.PodSpec) (names []string) {
	for _, c := range containersOf(pod) {
		names = append(names, namesOf(c.VolumeMounts, mountName)...)
		names = append(names, namesOf(c.VolumeDevices, deviceName)...)
		for _, env := range c.Env {
			if env.ValueFrom != nil && env.ValueFrom.FileKeyRef != nil {
				names = append(names, env.ValueFrom.FileKeyRef.VolumeName)
			}
		}
	}
	return names
}

func (m *merged) volumes() {
	names := namesOf(m.given.Volumes, volumeName)
	for i, volume := range m.given.Volumes {
		path, sources := entry(m.podPath+".volumes", names, i), keysOf(treeOf(&volume.VolumeSource))
		switch {
		case volume.Name == "":
			m.add(Refused, path, "Give it the name of the volume that it is to change.", "has a volume without a name")
		case slices.Contains(namesOf(m.With.Spec.VolumeClaimTemplates, claimName), volume.Name):
			m.add(NoEffect, path, "Change the claim template instead, or give the volume another name.",
				"gives the volume %q to no effect, as the claim template of that name takes its place in each pod", volume.Name)
		case len(sources) > 1:
			m.add(Refused, path, "Keep one.", "gives the volume %q more than one source: %s", volume.Name, strings.Join(sources, ", "))
		default:
			m.added(path, "volume", volume.Name)
			m.files(path, volume)
		}
	}
}

func (m *merged) claims() {
	names := namesOf(m.Override.Spec.VolumeClaimTemplates, claimName)
	base := namesOf(m.Without.Spec.VolumeClaimTemplates, claimName)
	for i, claim := range m.Override.Spec.VolumeClaimTemplates {
		path := entry(m.Path+".spec.volumeClaimTemplates", names, i)
		switch {
		case slices.Contains(base, claim.Name):
		case claim.Name == "":
			m.add(Refused, path, "Give it the name of the claim template that it is to change.", "has a claim template without a name")
		case len(claim.Spec.AccessModes) == 0 || claim.Spec.Resources.Requests.Storage().IsZero():
			m.add(Refused, path, hint(claim.Name, base, "Give it `accessModes` and `resources.requests.storage`."),
				"adds the claim template %q, which lacks its access modes or its size", claim.Name)
		default:
			m.added(path, "claim template", claim.Name)
		}
	}
}

// added judges a volume or a claim template, if the base lacks it.
func (m *merged) added(path, what, name string) {
	base, used := volumesOf(m.Without), usedVolumes(m.result)
	if slices.Contains(base, name) {
		return
	}
	m.newName(path, what, name)
	if slices.Contains(used, name) {
		return
	}
	// An injected sidecar is told in an annotation what to mount, as by sidecar.istio.io/userVolumeMount.
	for key, value := range m.With.Spec.Template.Annotations {
		if strings.Contains(strings.ToLower(key), "volume") && strings.Contains(value, name) {
			return
		}
	}
	m.add(Unused, path, hint(name, slices.Concat(base, used), ""), "adds the %s %q, which no container mounts", what, name)
}
