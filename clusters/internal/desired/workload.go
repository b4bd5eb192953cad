package desired

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/merge"
)

const workloadLabel = "seatrial.test/workload"

// OfWorkload returns a ConfigMap for each config, and then the StatefulSet. If in holds the
// objects of an earlier rendering, the pod template changes only for a config that needs a restart.
func OfWorkload(w *v1alpha1.Workload, in Inputs) ([]*unstructured.Unstructured, error) {
	set, err := StatefulSetOf(w)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", v1alpha1.WorkloadKind, w.Name, err)
	}
	liveSet := in.StatefulSet(set.Name)

	var objects []*unstructured.Unstructured
	for _, config := range w.Spec.Configs {
		input, err := inputOf(w, config, in)
		if err != nil {
			return nil, err
		}
		if input.Values, err = valuesOf(w, set, config); err != nil {
			return nil, fmt.Errorf("%w: %s %s: config %s: %w", configfile.ErrRender, v1alpha1.WorkloadKind, w.Name, config.Name, err)
		}
		result, err := configfile.Render(input)
		if err != nil {
			return nil, explainValues(err, w, config)
		}
		files := configMap(w.Namespace, configMapName(w, config), result.Files)
		if err := stamp(config.Name, input.Constraint, files, set, in.ConfigMap(files.Name), liveSet); err != nil {
			return nil, fmt.Errorf("%s: %w", input.Name, err)
		}
		objects = append(objects, Of(files))
	}
	return append(objects, Of(set)), nil
}

func configMapName(w *v1alpha1.Workload, config v1alpha1.WorkloadConfig) string {
	return strings.TrimPrefix(w.Spec.ClusterName+"-"+w.Name+"-"+config.Name, "-")
}

// AroundOverride returns the StatefulSets of a workload without its override and with it. In the
// second, the annotations that record the files stand for the real ones, which take a rendering of the templates.
func AroundOverride(w *v1alpha1.Workload) (without, with *appsv1.StatefulSet, err error) {
	if with, err = StatefulSetOf(w); err != nil {
		return nil, nil, err
	}
	Clean(with)
	for _, config := range w.Spec.Configs {
		revision{"files", "restart"}.record(config.Name, with)
	}
	plain := *w
	plain.Spec.Override = nil
	if without, err = StatefulSetOf(&plain); err != nil {
		without = baseOf(w) // it is whole only with the override
	}
	return without, with, nil
}

// FileNames returns a ConfigMap for each config whose templates are at hand. It has an empty
// value for each file that the rendered one can have.
func FileNames(w *v1alpha1.Workload, neighbours Neighbours) (outlines []*corev1.ConfigMap) {
	for _, config := range w.Spec.Configs {
		templates := []*corev1.ConfigMap{neighbours.ConfigMap(config.TemplateRef)}
		if config.Overlay != nil {
			templates = append(templates, neighbours.ConfigMap(config.Overlay.TemplateRef))
		}
		if slices.Contains(templates, nil) {
			continue
		}
		files := map[string]string{}
		for _, template := range templates {
			for name := range template.Data {
				files[name] = ""
			}
		}
		outlines = append(outlines, configMap(w.Namespace, configMapName(w, config), files))
	}
	return outlines
}

func baseOf(w *v1alpha1.Workload) *appsv1.StatefulSet {
	base := w.Spec.StatefulSet.StatefulSet.DeepCopy()
	base.Name = cmp.Or(base.Name, w.Name)
	base.Spec.ServiceName = cmp.Or(base.Spec.ServiceName, w.Name)
	if base.Spec.Selector == nil {
		base.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{workloadLabel: w.Name}}
		metav1.SetMetaDataLabel(&base.Spec.Template.ObjectMeta, workloadLabel, w.Name)
	}
	return base
}

// StatefulSetOf returns the StatefulSet of a workload, without the annotations that record its files.
func StatefulSetOf(w *v1alpha1.Workload) (*appsv1.StatefulSet, error) {
	set, err := merge.StatefulSet(baseOf(w), &cmp.Or(w.Spec.Override, &v1alpha1.PartialStatefulSet{}).StatefulSet)
	if err != nil {
		return nil, err
	}
	set.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}
	set.Namespace = w.Namespace
	if len(set.Spec.Template.Spec.Containers) == 0 {
		return nil, fmt.Errorf("StatefulSet %s has no container", set.Name)
	}

	volumeOf := func(c v1alpha1.WorkloadConfig) string { return cmp.Or(c.VolumeName, c.Name) }
	for i, config := range w.Spec.Configs {
		if len(validation.IsDNS1123Label(config.Name)) > 0 {
			return nil, fmt.Errorf("config %q: a name has up to 63 lower-case letters, digits and dashes", config.Name)
		}
		for _, earlier := range w.Spec.Configs[:i] {
			if earlier.Name == config.Name || volumeOf(earlier) == volumeOf(config) {
				return nil, fmt.Errorf("configs %s and %s share a name or a volume", earlier.Name, config.Name)
			}
		}
		if err := mount(&set.Spec.Template.Spec, volumeOf(config), configMapName(w, config), config.MountPath); err != nil {
			return nil, fmt.Errorf("config %s: %w", config.Name, err)
		}
	}
	return set, nil
}

// mount points a volume at a ConfigMap, and mounts it in the first container if there is a path.
func mount(pod *corev1.PodSpec, volume, configMap, path string) error {
	i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == volume })
	if i < 0 {
		i, pod.Volumes = len(pod.Volumes), append(pod.Volumes, corev1.Volume{Name: volume})
	}
	source := &pod.Volumes[i].VolumeSource
	if *source != (corev1.VolumeSource{ConfigMap: source.ConfigMap}) {
		return fmt.Errorf("the pod's volume %s is no ConfigMap volume; choose another volumeName", volume)
	}
	source.ConfigMap = cmp.Or(source.ConfigMap, &corev1.ConfigMapVolumeSource{})
	source.ConfigMap.Name = configMap
	if path == "" {
		return nil
	}

	first := &pod.Containers[0]
	switch i := slices.IndexFunc(first.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == path }); {
	case i < 0:
		first.VolumeMounts = append(first.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path})
	case first.VolumeMounts[i].Name != volume:
		return fmt.Errorf("container %s already mounts volume %s at %s", first.Name, first.VolumeMounts[i].Name, path)
	}
	return nil
}

func inputOf(w *v1alpha1.Workload, config v1alpha1.WorkloadConfig, in Inputs) (input configfile.Input, err error) {
	template := func(name string) (configfile.Template, error) {
		source := in.ConfigMap(name)
		if source == nil {
			return configfile.Template{}, fmt.Errorf("%w: %w", configfile.ErrRender, missing(v1alpha1.WorkloadKind, w.Name, "ConfigMap", name))
		}
		return configfile.Template{Name: "ConfigMap " + name, Files: source.Data}, nil
	}
	input.Name, input.ConfigMap = "ConfigMap "+configMapName(w, config), in.ConfigMap
	if input.Base, err = template(config.TemplateRef); err != nil {
		return input, err
	}
	if overlay := config.Overlay; overlay != nil {
		input.Policy = configfile.Policy(overlay.Policy)
		if input.Overlay, err = template(overlay.TemplateRef); err != nil {
			return input, err
		}
	}
	if config.ConstraintRef != "" {
		constraint := in.Constraint(config.ConstraintRef)
		if constraint == nil {
			return input, fmt.Errorf("%w: %w", configfile.ErrConstraint, missing(v1alpha1.WorkloadKind, w.Name, v1alpha1.ConfigConstraintKind, config.ConstraintRef))
		}
		if input.Constraint, err = constraintOf(constraint); err != nil {
			return input, fmt.Errorf("%w: %s: %w", configfile.ErrConstraint, input.Constraint.Name, err)
		}
	}
	if input.Updates, err = updatesOf(config.Updates); err != nil {
		return input, fmt.Errorf("%w: %s: %w", configfile.ErrConstraint, input.Name, err)
	}
	return input, nil
}

func constraintOf(c *v1alpha1.ConfigConstraint) (constraint configfile.Constraint, err error) {
	constraint = configfile.Constraint{
		Name:   v1alpha1.ConfigConstraintKind + " " + c.Name,
		Format: configfile.Format(c.Spec.Format), Section: c.Spec.Section, Keys: c.Spec.Keys,
		Static: c.Spec.Static, Dynamic: c.Spec.Dynamic, Immutable: c.Spec.Immutable,
	}
	if c.Spec.Schema != nil {
		constraint.Schema, err = json.Marshal(c.Spec.Schema)
	}
	return constraint, err
}

func updatesOf(files map[string]v1alpha1.FileUpdate) (map[string]map[string]*string, error) {
	updates := map[string]map[string]*string{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		parameters := map[string]*string{}
		for name, value := range files[file].Set {
			parameters[name] = &value
		}
		for _, name := range files[file].Remove {
			if parameters[name] != nil {
				return nil, fmt.Errorf("file %q: parameter %q is both set and removed", file, name)
			}
			parameters[name] = nil
		}
		updates[file] = parameters
	}
	return updates, nil
}
