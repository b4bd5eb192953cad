package overrides

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

// setting is one value that an override of a component set's workload sets. Of those with one key, the last counts.
type setting struct {
	key, path string
	value     any
}

// settingsOf lists what an override sets, in the order in which it is applied.
func settingsOf(w v1alpha1.WorkloadOverride) (all []setting) {
	add := func(given bool, key, path string, value any) {
		if given {
			all = append(all, setting{key, path, value})
		}
	}
	field := func(given bool, name string, value any) { add(given, name, name, value) }
	field(w.Replicas != nil, "replicas", w.Replicas)
	field(len(w.NodeSelector) > 0, "nodeSelector", w.NodeSelector)
	field(len(w.Tolerations) > 0, "tolerations", w.Tolerations)
	field(len(w.TopologySpreadConstraints) > 0, "topologySpreadConstraints", w.TopologySpreadConstraints)
	field(w.Affinity != nil && *w.Affinity != corev1.Affinity{}, "affinity", w.Affinity)
	field(w.HostNetwork != nil, "hostNetwork", w.HostNetwork)
	for key, value := range w.Labels {
		field(true, "labels["+key+"]", value)
	}
	for key, value := range w.Annotations {
		field(true, "annotations["+key+"]", value)
	}
	for i, r := range w.Resources {
		for side, list := range map[string]corev1.ResourceList{"limits": r.Limits, "requests": r.Requests} {
			for name, quantity := range list {
				at := fmt.Sprintf("%s[%s]", side, name)
				add(true, fmt.Sprintf("%s of container %q", at, r.Container), index("resources", i)+"."+at, quantity)
			}
		}
	}
	for i, e := range w.Env {
		names := namesOf(e.EnvVars, variableName)
		for j, v := range e.EnvVars {
			add(true, fmt.Sprintf("the variable %q of container %q", v.Name, e.Container), entry(index("env", i)+".envVars", names, j), v)
		}
	}
	for probe, list := range map[string][]v1alpha1.ProbeOverride{"readinessProbe": w.ReadinessProbes, "livenessProbe": w.LivenessProbes} {
		for i, p := range list {
			removes := p == v1alpha1.ProbeOverride{Container: p.Container}
			for name, value := range map[string]any{
				"initialDelaySeconds": p.InitialDelaySeconds, "timeoutSeconds": p.TimeoutSeconds, "periodSeconds": p.PeriodSeconds,
				"successThreshold": p.SuccessThreshold, "failureThreshold": p.FailureThreshold, "terminationGracePeriodSeconds": p.TerminationGracePeriodSeconds,
			} {
				key, path := fmt.Sprintf("%s.%s of container %q", probe, name, p.Container), index(probe+"s", i)+"."+name
				add(!reflect.ValueOf(value).IsNil(), key, path, value)
				add(removes, key, path, nil)
			}
		}
	}
	return all
}

// undone reports what an override sets and a later entry of it, or a later override of the workload, sets to something else.
func (f *faults) undone(path string, w v1alpha1.WorkloadOverride, later []v1alpha1.WorkloadOverride) {
	last := map[string]any{}
	for _, override := range slices.Insert(slices.Clone(later), 0, w) {
		for _, s := range settingsOf(override) {
			last[s.key] = s.value
		}
	}
	for _, s := range settingsOf(w) {
		switch {
		case s.value == nil:
		case last[s.key] == nil:
			f.add(NoEffect, path+"."+s.path, "Remove one of the two.", "sets %s to no effect, as a later entry removes the probe", s.key)
		case !equality.Semantic.DeepEqual(s.value, last[s.key]):
			f.add(NoEffect, path+"."+s.path, "Remove one of the two.", "sets %s to no effect, as a later entry sets it to something else", s.key)
		}
	}
}

func ofBudgets(set *v1alpha1.ComponentSet, path string) (all []Fault) {
	budgets, last := set.Spec.HighAvailability.Budgets, map[string]v1alpha1.Budget{}
	for _, b := range budgets {
		if b.Budget != (v1alpha1.Budget{}) {
			last[b.Name] = b.Budget
		}
	}
	names := namesOf(budgets, func(b v1alpha1.BudgetOverride) string { return b.Name })
	for i, b := range budgets {
		f := &faults{subject: fmt.Sprintf("PodDisruptionBudget %q in ComponentSet %q", b.Name, set.Name)}
		if b.Budget == (v1alpha1.Budget{}) {
			f.add(NoEffect, entry(path, names, i), "Give `minAvailable` or `maxUnavailable`, or remove it.", "has no effect, as it gives no limit")
		} else if !equality.Semantic.DeepEqual(b.Budget, last[b.Name]) {
			f.add(NoEffect, entry(path, names, i), "Remove one of the two.", "has no effect, as a later entry gives another limit")
		}
		all = append(all, f.list...)
	}
	return all
}
