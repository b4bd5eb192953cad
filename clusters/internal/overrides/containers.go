package overrides

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func containerName(c corev1.Container) string { return c.Name }
func mountName(m corev1.VolumeMount) string   { return m.Name }
func mountPath(m corev1.VolumeMount) string   { return m.MountPath }
func deviceName(d corev1.VolumeDevice) string { return d.Name }

func containersOf(pod *corev1.PodSpec) []corev1.Container {
	return slices.Concat(pod.InitContainers, pod.Containers)
}

// containerNamed returns an empty container if the list has none of that name.
func containerNamed(list []corev1.Container, name string) (corev1.Container, bool) {
	if i := slices.IndexFunc(list, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return list[i], true
	}
	return corev1.Container{}, false
}

// container is one container in the base, in the override and in the result. The first is empty for a new one.
type container struct {
	path                string
	base, given, result corev1.Container
}

// containers judges one of the pod's two lists.
func (m *merged) containers(field, what string, base, given, result []corev1.Container) {
	names := namesOf(given, containerName)
	for i := range given {
		c := container{path: entry(m.podPath+"."+field, names, i), given: given[i]}
		var known bool
		c.base, known = containerNamed(base, names[i])
		c.result, _ = containerNamed(result, names[i])
		if !known && !m.admit(c, field, what, names) {
			continue // the rest of it was meant for another container, and would only give more findings
		}
		m.mounts(c)
		m.ports(c)
		m.handlers(c)
		m.variables(c.path+".env", c.base.Env, c.given.Env, c.result)
		m.arguments(c)
		m.resources(c.path+".resources", c.given.Resources, c.base, c.result)
		m.envFrom(c)
		m.resourceFields(c)
	}
}

// admit judges a container that the base lacks, and reports whether it can stand as a new one.
func (m *merged) admit(c container, field, what string, given []string) bool {
	name, base := c.given.Name, namesOf(containersOf(m.base), containerName)
	otherField, others := "containers", m.result.Containers
	if field == otherField {
		otherField, others = "initContainers", m.result.InitContainers
	}
	_, taken := containerNamed(others, name)
	meant, _ := containerNamed(containersOf(m.result), slip(name, base, given))
	switch {
	case name == "":
		m.add(Refused, c.path, "Give it the name of the container that it is to change.", "has an entry of %s without a name", field)
	case taken:
		m.add(Refused, c.path, "Move it to `"+otherField+"`, or give it another name.", "adds the %s %q, and %s has one of that name", what, name, otherField)
	case c.given.Image == "":
		m.add(NoImage, c.path, hint(name, base, "Give it an image, or name one of "+strings.Join(base, ", ")+"."), "adds the %s %q, which has no image", what, name)
	case meant.Name != "" && meant.Image == "":
		m.add(NoImage, c.path, "Did you mean "+meant.Name+"?", "adds the %s %q, and leaves %q without an image", what, name, meant.Name)
	default:
		m.newName(c.path, what, name)
		m.nearMiss(c.path, what, name, base, given)
		return true
	}
	return false
}

func (m *merged) mounts(c container) {
	volumes := volumesOf(m.With)
	needs := func(path, what, volume string) {
		if !slices.Contains(volumes, volume) {
			m.add(Dangling, path, hint(volume, volumes, "Add the volume, or name one that is there."),
				"gives container %q a %s of the volume %q, which the pod does not have", c.given.Name, what, volume)
		}
	}
	names, paths, base := namesOf(c.given.VolumeMounts, mountName), namesOf(c.given.VolumeMounts, mountPath), namesOf(c.base.VolumeMounts, mountPath)
	for i, mount := range c.given.VolumeMounts {
		path := entry(c.path+".volumeMounts", names, i)
		switch {
		case mount.MountPath == "":
			m.add(Refused, path, "Give the `mountPath`, by which mounts are matched.", "gives container %q a mount without a path", c.given.Name)
		case mount.Name != "":
			needs(path, "mount", mount.Name)
			m.nearMiss(path, "mount path", mount.MountPath, base, paths)
		case !slices.Contains(base, mount.MountPath):
			m.add(Refused, path, hint(mount.MountPath, base, "Give it the `name` of a volume."),
				"gives container %q a new mount at %s, which names no volume", c.given.Name, mount.MountPath)
		}
	}
	names = namesOf(c.given.VolumeDevices, deviceName)
	for i, name := range names {
		needs(entry(c.path+".volumeDevices", names, i), "device", name)
	}
}
