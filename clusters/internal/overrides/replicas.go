package overrides

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// outscaled reports a count that an autoscaler of the config changes at once. It leaves a workload without replicas alone.
func (f *faults) outscaled(path, kind, name string, count int32) {
	for _, a := range f.neighbours.Autoscalers {
		least, most := ptr.Deref(a.Spec.MinReplicas, 1), a.Spec.MaxReplicas
		if target := a.Spec.ScaleTargetRef; target.Kind == kind && target.Name == name && count > 0 && (count < least || count > most) {
			f.add(NoEffect, path, "Change the autoscaler instead.",
				"sets replicas to %d to no effect, as HorizontalPodAutoscaler %q keeps the %s between %d and %d", count, a.Name, kind, least, most)
		}
	}
}

// replicas holds the count that an override gives against the one that its workload ends up with.
func (f *faults) replicas(path string, count int32, targets []target, results []unstructured.Unstructured) {
	scalable := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.result.Kind == "Job" })
	if len(scalable) == 0 && len(targets) > 0 {
		f.add(NoEffect, path, "Remove it, and set the Job's `parallelism` in its manifest.", "sets replicas to no effect, as a Job has none")
	}
	for _, t := range scalable {
		autoscaler, minimum := autoscalerOf(t.result, results)
		switch stays := ptr.Deref(t.result.Spec.Replicas, 1); {
		case autoscaler != "" && minimum != int64(count):
			f.add(NoEffect, path, "Change the autoscaler's manifest, or remove it from the set.",
				"sets replicas to %d to no effect, as HorizontalPodAutoscaler %q scales the %s, and an override never lowers its minimum of %d", count, autoscaler, t.result.Kind, minimum)
		case autoscaler == "" && stays != count:
			f.add(NoEffect, path, "Add its HorizontalPodAutoscaler to the set, or set `replicas` in its manifest.",
				"sets replicas to %d to no effect, as a %s of that name counts as autoscaled, and the set has no autoscaler for it", count, t.result.Kind)
		case autoscaler == "":
			f.outscaled(path, t.result.Kind, t.result.Name, count)
		}
	}
}

func autoscalerOf(w workload, manifests []unstructured.Unstructured) (name string, minimum int64) {
	for _, m := range manifests {
		spec := child(m.Object, "spec")
		if ref := child(spec, "scaleTargetRef"); m.GetKind() == "HorizontalPodAutoscaler" && child(ref, "kind") == w.Kind && child(ref, "name") == w.Name {
			minimum, given := child(spec, "minReplicas").(int64)
			if !given {
				minimum = 1
			}
			return cmp.Or(m.GetName(), m.GetGenerateName()), minimum
		}
	}
	return "", 0
}
