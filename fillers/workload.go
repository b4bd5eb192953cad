package fillers

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/suggest"
)

// WorkloadFiller changes one workload. [WithWorkload] chooses which.
type WorkloadFiller = fill.Filler[v1alpha1.Workload]

var workloads = objectList[v1alpha1.Workload, *v1alpha1.Workload]{
	v1alpha1.GroupVersion.WithKind(v1alpha1.WorkloadKind),
	func(c *clusters.Config) *[]*v1alpha1.Workload { return &c.Workloads },
}

// WithWorkload changes the workload of that name, which it adds if need be.
func WithWorkload(name string, fs ...WorkloadFiller) Filler { return workloads.with(name, fs...) }

// RemoveWorkload removes a workload. Its templates and constraints stay.
func RemoveWorkload(name string) Filler { return workloads.remove(name) }

// WithStatefulSet replaces the base StatefulSet.
func WithStatefulSet(set *appsv1.StatefulSet) WorkloadFiller {
	return fill.Set(func(w *v1alpha1.Workload) {
		w.Spec.StatefulSet = v1alpha1.PartialStatefulSet{}
		if set != nil {
			set.DeepCopyInto(&w.Spec.StatefulSet.StatefulSet)
		}
	})
}

// WithReplicas sets the size of the base StatefulSet. A size in the override still wins.
func WithReplicas(n int32) WorkloadFiller {
	return fill.Set(func(w *v1alpha1.Workload) { w.Spec.StatefulSet.Spec.Replicas = new(n) })
}

// WithContainer adds a container to the base StatefulSet, or replaces the one of its name.
func WithContainer(container corev1.Container) WorkloadFiller {
	return fill.Set(func(w *v1alpha1.Workload) {
		put(&w.Spec.StatefulSet.Spec.Template.Spec.Containers, *container.DeepCopy(), func(c corev1.Container) string { return c.Name })
	})
}

// WithOverride merges a partial StatefulSet into what is laid over the base, so several uses add up.
// Nil removes the override.
func WithOverride(override *appsv1.StatefulSet) WorkloadFiller {
	override = override.DeepCopy()
	return fill.Func(func(w *v1alpha1.Workload) error { return addOverride(&w.Spec.Override, override) })
}

// WithPodOverride is [WithOverride] for the pod spec alone.
func WithPodOverride(pod corev1.PodSpec) WorkloadFiller { return WithOverride(ofPod(pod)) }

// WithConfig gives the workload a ConfigMap that is rendered from a template: see [WithConfigTemplate].
// Of a config that exists, only the template changes.
func WithConfig(config, template string) WorkloadFiller {
	return fill.Set(func(w *v1alpha1.Workload) {
		if existing, err := findNamed(w.Spec.Configs, "config", config, configName); err == nil {
			existing.TemplateRef = template
		} else {
			w.Spec.Configs = append(w.Spec.Configs, v1alpha1.WorkloadConfig{Name: config, TemplateRef: template})
		}
	})
}

// RemoveConfig removes a config, and so its ConfigMap and volume.
func RemoveConfig(config string) WorkloadFiller {
	return fill.Func(func(w *v1alpha1.Workload) error { return removeNamed(&w.Spec.Configs, "config", config, configName) })
}

// WithConstraintRef names the constraint of a config: see [WithConfigConstraint]. Overlays and parameters need one.
func WithConstraintRef(config, constraint string) WorkloadFiller {
	return onWorkloadConfig(config, func(c *v1alpha1.WorkloadConfig) { c.ConstraintRef = constraint })
}

// WithConfigMount mounts the files of a config in the first container.
func WithConfigMount(config, path string) WorkloadFiller {
	return onWorkloadConfig(config, func(c *v1alpha1.WorkloadConfig) { c.MountPath = path })
}

// WithConfigOverlay lays a second template over a config, in place of any earlier overlay.
func WithConfigOverlay(config, template string, policy v1alpha1.MergePolicy) WorkloadFiller {
	return onWorkloadConfig(config, func(c *v1alpha1.WorkloadConfig) {
		c.Overlay = &v1alpha1.ConfigOverlay{TemplateRef: template, Policy: policy}
	})
}

// RemoveConfigOverlay leaves a config with its base template.
func RemoveConfigOverlay(config string) WorkloadFiller {
	return onWorkloadConfig(config, func(c *v1alpha1.WorkloadConfig) { c.Overlay = nil })
}

// WithConfigValue gives the templates of a config a value, which they read as {{ .name }}. It is
// anything that JSON can hold, and replaces an earlier value of that name.
func WithConfigValue(config, name string, value any) WorkloadFiller {
	text, invalid := json.Marshal(value)
	return fill.Func(func(w *v1alpha1.Workload) error {
		c, err := findNamed(w.Spec.Configs, "config", config, configName)
		switch {
		case err != nil:
			return err
		case invalid != nil:
			return fmt.Errorf("value %q: %w", name, invalid)
		case string(text) == "null":
			return fmt.Errorf("value %q is nil; RemoveConfigValue removes a value", name)
		case c.Values == nil:
			c.Values = map[string]apiextensionsv1.JSON{}
		}
		c.Values[name] = apiextensionsv1.JSON{Raw: slices.Clone(text)}
		return nil
	})
}

// RemoveConfigValue takes a value away from the templates of a config.
func RemoveConfigValue(config, name string) WorkloadFiller {
	return fill.Func(func(w *v1alpha1.Workload) error {
		c, err := findNamed(w.Spec.Configs, "config", config, configName)
		if err != nil {
			return err
		}
		if _, given := c.Values[name]; !given {
			return fmt.Errorf("config %q has no value %q%s", config, name, suggest.Hint(name, slices.Collect(maps.Keys(c.Values))))
		}
		delete(c.Values, name)
		return nil
	})
}

// WithParameter sets one parameter of a file, whatever the template and the overlay say.
func WithParameter(config, file, name, value string) WorkloadFiller {
	return onParameter(config, file, name, func(u *v1alpha1.FileUpdate) { setKey(&u.Set, name, value) })
}

// RemoveParameter deletes one parameter from a file, whatever the template and the overlay say.
func RemoveParameter(config, file, name string) WorkloadFiller {
	return onParameter(config, file, name, func(u *v1alpha1.FileUpdate) { u.Remove = append(u.Remove, name) })
}

// onParameter forgets what was said of a parameter before it calls change, so that the last write wins.
func onParameter(config, file, name string, change func(*v1alpha1.FileUpdate)) WorkloadFiller {
	return onWorkloadConfig(config, func(c *v1alpha1.WorkloadConfig) {
		update := c.Updates[file]
		delete(update.Set, name)
		update.Remove = slices.DeleteFunc(update.Remove, func(n string) bool { return n == name })
		change(&update)
		if c.Updates == nil {
			c.Updates = map[string]v1alpha1.FileUpdate{}
		}
		c.Updates[file] = update
	})
}

func onWorkloadConfig(name string, change func(*v1alpha1.WorkloadConfig)) WorkloadFiller {
	return fill.Func(func(w *v1alpha1.Workload) error {
		config, err := findNamed(w.Spec.Configs, "config", name, configName)
		if err == nil {
			change(config)
		}
		return err
	})
}

func configName(c v1alpha1.WorkloadConfig) string { return c.Name }
