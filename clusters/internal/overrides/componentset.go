package overrides

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/ha"
)

// workload has the fields that a Deployment, a StatefulSet and a Job share.
type workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32                 `json:"replicas"`
		Selector *metav1.LabelSelector  `json:"selector"`
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// target is a workload that an override names, before and after all the overrides.
type target struct{ base, result workload }

// OfComponentSet returns what is wrong with the overrides of a set, to whose highAvailability path leads.
// It returns nothing for a set that cannot be transformed, as its rendering says why.
func OfComponentSet(set *v1alpha1.ComponentSet, path string, neighbours desired.Neighbours) (all []Fault) {
	settings := set.Spec.HighAvailability
	results, err := ha.Transform(set.Spec.Manifests, settings)
	if err != nil {
		return nil
	}
	names := namesOf(settings.Workloads, func(w v1alpha1.WorkloadOverride) string { return w.Name })
	for i, w := range settings.Workloads {
		f := &faults{subject: fmt.Sprintf("%q in ComponentSet %q", w.Name, set.Name), neighbours: neighbours}
		at, later := entry(path+".workloads", names, i), namesakes(settings.Workloads[i+1:], w.Name)
		f.undone(at, w, later)
		targets := targetsOf(w.Name, set.Spec.Manifests, results)
		if w.Replicas != nil && !slices.ContainsFunc(later, func(l v1alpha1.WorkloadOverride) bool { return l.Replicas != nil }) {
			f.replicas(at+".replicas", *w.Replicas, targets, results)
		}
		for _, t := range targets {
			f.empties(at, w, namesakes(settings.Workloads[:i], w.Name), t)
			f.additions(at, w, t)
		}
		if len(f.list) == 0 && len(settingsOf(w)) == 0 {
			f.add(NoEffect, at, "Give it a value to set, or remove it.", "has no effect, as it sets nothing")
		}
		all = append(all, f.list...)
	}
	return append(all, ofBudgets(set, path+".budgets")...)
}

func namesakes(list []v1alpha1.WorkloadOverride, name string) []v1alpha1.WorkloadOverride {
	return slices.DeleteFunc(slices.Clone(list), func(w v1alpha1.WorkloadOverride) bool { return w.Name != name })
}

// targetsOf leaves out a manifest that does not fit its type, which the API server refuses.
func targetsOf(name string, manifests, results []unstructured.Unstructured) (targets []target) {
	for i := range results {
		kind, called := results[i].GetKind(), results[i].GetName()
		if kind == "Job" {
			called = cmp.Or(results[i].GetGenerateName(), called)
		}
		if called != name || !slices.Contains([]string{"Deployment", "StatefulSet", "Job"}, kind) {
			continue
		}
		var t target
		convert := runtime.DefaultUnstructuredConverter.FromUnstructured
		if convert(manifests[i].Object, &t.base) == nil && convert(results[i].Object, &t.result) == nil {
			targets = append(targets, t)
		}
	}
	return targets
}

// empties reports an empty value that is meant to clear what the manifest or an earlier override has.
func (f *faults) empties(path string, w v1alpha1.WorkloadOverride, earlier []v1alpha1.WorkloadOverride, t target) {
	ignored := func(field string, given, empty, present bool) {
		if given && empty && present {
			f.add(NoEffect, path+"."+field, "Remove it, and change the manifest instead.", "does not clear %s, as an empty value is taken for none", field)
		}
	}
	pod, set := &t.base.Spec.Template.Spec, []string{}
	for _, e := range earlier {
		set = append(set, namesOf(settingsOf(e), func(s setting) string { return s.key })...)
	}
	noAffinity := func(a *corev1.Affinity) bool { return a == nil || *a == corev1.Affinity{} }
	ignored("nodeSelector", w.NodeSelector != nil, len(w.NodeSelector) == 0, len(pod.NodeSelector) > 0 || slices.Contains(set, "nodeSelector"))
	ignored("tolerations", w.Tolerations != nil, len(w.Tolerations) == 0, len(pod.Tolerations) > 0 || slices.Contains(set, "tolerations"))
	ignored("topologySpreadConstraints", w.TopologySpreadConstraints != nil, len(w.TopologySpreadConstraints) == 0,
		len(pod.TopologySpreadConstraints) > 0 || slices.Contains(set, "topologySpreadConstraints"))
	ignored("affinity", w.Affinity != nil, noAffinity(w.Affinity), !noAffinity(pod.Affinity) || slices.Contains(set, "affinity"))
	for i, r := range w.Resources {
		c, _ := containerNamed(containersOf(pod), r.Container)
		ignored(index("resources", i)+".limits", r.Limits != nil, len(r.Limits) == 0, len(c.Resources.Limits) > 0)
		ignored(index("resources", i)+".requests", r.Requests != nil, len(r.Requests) == 0, len(c.Resources.Requests) > 0)
	}
	for i, e := range w.Env {
		c, _ := containerNamed(containersOf(pod), e.Container)
		ignored(index("env", i)+".envVars", e.EnvVars != nil, len(e.EnvVars) == 0, len(c.Env) > 0)
	}
}

// additions judges the names that an override brings to a workload.
func (f *faults) additions(path string, w v1alpha1.WorkloadOverride, t target) {
	base, result := &t.base.Spec.Template, &t.result.Spec.Template
	f.keys(path+".labels", "label", labels.Merge(t.base.Labels, base.Labels), w.Labels)
	f.keys(path+".annotations", "annotation", labels.Merge(t.base.Annotations, base.Annotations), w.Annotations)
	if selector, err := metav1.LabelSelectorAsSelector(t.base.Spec.Selector); err == nil && selector.Matches(labels.Set(base.Labels)) && !selector.Matches(labels.Set(result.Labels)) {
		for _, key := range keysOf(w.Labels) {
			if !selector.Matches(labels.Merge(base.Labels, labels.Set{key: w.Labels[key]})) {
				f.add(Refused, path+".labels["+key+"]", "Use another key.", "changes the label %q, by which the %s selects its pods", key, t.base.Kind)
			}
		}
	}
	f.replacements(path+".nodeSelector", "node selector", keysOf(base.Spec.NodeSelector), keysOf(w.NodeSelector))
	f.replacements(path+".topologySpreadConstraints", "topology key",
		namesOf(base.Spec.TopologySpreadConstraints, topologyKey), namesOf(w.TopologySpreadConstraints, topologyKey))
	find := func(name string) (before, after corev1.Container) {
		before, _ = containerNamed(containersOf(&base.Spec), name)
		after, _ = containerNamed(containersOf(&result.Spec), name)
		return before, after
	}
	for i, r := range w.Resources {
		before, after := find(r.Container)
		f.resources(index(path+".resources", i), corev1.ResourceRequirements{Limits: r.Limits, Requests: r.Requests}, before, after)
	}
	for i, e := range w.Env {
		before, after := find(e.Container)
		f.variables(index(path+".env", i)+".envVars", before.Env, e.EnvVars, after)
	}
}

// replacements judges the names in a field that takes the place of the manifest's.
func (f *faults) replacements(path, what string, base, given []string) {
	for _, name := range given {
		if meant := slip(name, base, given); meant != "" {
			f.add(NearMiss, path, "Did you mean "+meant+"?", "gives the %s %q in place of %q", what, name, meant)
		}
	}
}
