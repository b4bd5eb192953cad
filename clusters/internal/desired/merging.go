package desired

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/internal/envrefs"
	"github.com/seatrial/seatrial/internal/manifest"
)

// unmergeable returns the namespaces of plain objects that would change the outcome if they were one with the earlier ones:
// two objects would have one name, or a pod would find what its own namespace lacks.
// An object that names no namespace may be meant for any, so it neither lacks anything nor is lacked.
func unmergeable(objects []Object) (apart []string) {
	var order []string
	has, needs, anywhere := map[string]sets.Set[string]{}, map[string]sets.Set[string]{}, sets.New[string]()
	meet := func(object Object) string {
		home := homeOf(object.GetNamespace())
		if has[home] == nil {
			order, has[home], needs[home] = append(order, home), sets.New[string](), sets.New[string]()
		}
		return home
	}
	// seatrial's own kinds always go into the trial's namespace, so what lies with them must too.
	if i := slices.IndexFunc(objects, func(o Object) bool { return kindOf(o).Group == v1alpha1.GroupVersion.Group }); i >= 0 {
		meet(objects[i])
	}
	namespaced := scopeAmong(objects)
	for _, object := range objects {
		if !IsPlain(object) || !namespaced(object) {
			continue
		}
		home, id := meet(object), kindOf(object).String()+"/"+object.GetName()
		if has[home].Insert(id); object.GetNamespace() == "" {
			anywhere.Insert(id)
		} else if plain, untyped := object.(*unstructured.Unstructured); untyped {
			needs[home].Insert(needsOf(manifest.PodOf(plain))...)
		}
	}
	taken, lacked := sets.New[string](), sets.New[string]()
	for _, home := range order {
		own, lacks := has[home].UnsortedList(), needs[home].Difference(has[home]).Difference(anywhere).UnsortedList()
		if taken.HasAny(own...) || taken.HasAny(lacks...) || lacked.HasAny(own...) {
			apart = append(apart, home)
		} else {
			taken.Insert(own...)
			lacked.Insert(lacks...)
		}
	}
	return apart
}

// needsOf returns the kind and name of each object without which a pod does not start.
func needsOf(pod corev1.PodSpec) (needs []string) {
	add := func(kind, name string, optional *bool) {
		if optional == nil || !*optional {
			needs = append(needs, kind+"/"+name)
		}
	}
	if account := pod.ServiceAccountName; account != "" && account != "default" {
		add("ServiceAccount", account, nil)
	}
	for _, v := range pod.Volumes {
		switch {
		case v.ConfigMap != nil:
			add("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Optional)
		case v.Secret != nil:
			add("Secret", v.Secret.SecretName, v.Secret.Optional)
		case v.PersistentVolumeClaim != nil:
			add("PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName, nil)
		case v.Projected != nil:
			for _, source := range v.Projected.Sources {
				if ref := source.ConfigMap; ref != nil {
					add("ConfigMap", ref.Name, ref.Optional)
				}
				if ref := source.Secret; ref != nil {
					add("Secret", ref.Name, ref.Optional)
				}
			}
		}
	}
	for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, ref := range envrefs.Of(c) {
			add(ref.Kind, ref.Name, ref.Optional)
		}
	}
	return needs
}
