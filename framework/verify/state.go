package verify

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

type objects = []*unstructured.Unstructured

const claimKind = "PersistentVolumeClaim"

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

func identify(ref object.Ref) identity {
	return identity{ref.Kind.GroupKind(), ref.Namespace, ref.Name}
}

// survey knows which objects a subject has caused, and where to look for them.
type survey struct {
	targets []object.Ref
	listed  map[identity]bool
	// touched are those that the test or the operator has written to.
	touched map[identity]compare.Origin
	made    map[types.UID]bool
	// pods and claims have the workloads by how the names of their own begin.
	pods, claims map[string]compare.Workload
}

func (v *survey) list(ref object.Ref) {
	if ref.Name = ""; !v.listed[identify(ref)] {
		v.listed[identify(ref)] = true
		v.targets = append(v.targets, ref)
	}
}

func (v *survey) note(ref object.Ref, obj *unstructured.Unstructured, origin compare.Origin) {
	if _, noted := v.touched[identify(ref)]; !noted {
		v.touched[identify(ref)] = origin
	}
	if v.list(ref); obj == nil || !isWorkload(ref.Kind.Kind) && ref.Kind.Kind != "Job" || !kinds.HasPods(ref.Kind) {
		return
	}
	v.list(object.Ref{Kind: kinds.Pod, Namespace: ref.Namespace})
	workload := compare.Workload{Kind: ref.Kind.Kind, Name: ref.Name}
	v.pods[ref.Name+"-"] = workload
	templates, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "volumeClaimTemplates")
	list, _ := templates.([]any)
	for _, item := range list {
		template, _ := item.(map[string]any)
		name, _, _ := unstructured.NestedString(template, "metadata", "name")
		v.list(object.Ref{Kind: corev1.SchemeGroupVersion.WithKind(claimKind), Namespace: ref.Namespace})
		v.claims[name+"-"+ref.Name+"-"] = workload
	}
}

// workloadOf returns the one for which Kubernetes has made an object, if it has.
func (v *survey) workloadOf(obj *unstructured.Unstructured) (workload compare.Workload, ok bool) {
	name, byPrefix := obj.GetName(), v.pods
	switch owner := metav1.GetControllerOf(obj); {
	case obj.GetKind() == "Pod" && (owner == nil || owner.Kind != "Job"): // how many pods a Job takes is not the operator's doing
		name = obj.GetGenerateName()
	case obj.GetKind() == claimKind:
		byPrefix = v.claims
	case obj.GetKind() != "ReplicaSet":
		return workload, false
	}
	for ; name != "" && !ok; name = name[:len(name)-1] { // the longest, as one workload's name may begin with another's
		workload, ok = byPrefix[name]
	}
	return workload, ok
}

func (v *survey) classify(obj *unstructured.Unstructured) compare.Found {
	origin, touched := v.touched[identify(object.RefOf(obj))]
	switch workload, derived := v.workloadOf(obj); {
	case v.made[obj.GetUID()]:
		return compare.Found{Object: obj, Origin: compare.Operator}
	case derived:
		return compare.Found{Object: obj, Origin: compare.Kubernetes, Of: workload, Bystander: obj.GetKind() == "ReplicaSet" && !touched}
	case touched:
		return compare.Found{Object: obj, Origin: origin}
	}
	return compare.Found{Object: obj, Origin: compare.Elsewhere, Bystander: true}
}

// read returns the objects that concern the subject with their neighbours, and those that Kubernetes is about to remove.
// It also looks at the kinds which the operator has only changed in other stages, as that is no difference by itself.
func read(ctx context.Context, s checks.Subject, others ...[]stage) (found []compare.Found, going objects, err error) {
	v := &survey{
		listed: map[identity]bool{}, touched: map[identity]compare.Origin{}, made: map[types.UID]bool{},
		pods: map[string]compare.Workload{}, claims: map[string]compare.Workload{},
	}
	for _, obj := range s.Inputs().Current {
		v.note(object.RefOf(obj), obj, compare.Test)
	}
	for _, w := range writesFor(s) {
		if w.Succeeded() {
			v.note(w.Ref, w.Object, compare.Elsewhere)
		}
		if w.Created() && w.Object != nil {
			v.made[w.Object.GetUID()] = true
		}
	}
	for _, st := range slices.Concat(others...) {
		for _, item := range st.state.Own() {
			if item.Origin == compare.Elsewhere {
				v.list(object.Ref{Kind: item.Live.GroupVersionKind()})
			}
		}
	}
	all, err := v.read(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	for _, obj := range all {
		found = append(found, v.classify(obj))
	}
	going = slices.DeleteFunc(garbage.Collectable(all), func(obj *unstructured.Unstructured) bool {
		return v.classify(obj).Origin == compare.Elsewhere && v.classify(obj).Bystander || !s.Cluster().CanCollect(obj) || mounted(obj, all)
	})
	return found, going, nil
}

// read takes in the kinds of the owners too, to tell which objects have lost theirs.
func (v *survey) read(ctx context.Context, s checks.Subject) (all objects, _ error) {
	seen := map[types.UID]bool{}
	for len(v.targets) > 0 {
		found, err := s.Cluster().Read(ctx, v.targets...)
		if err != nil {
			return nil, err
		}
		v.targets = nil
		for _, obj := range found {
			if seen[obj.GetUID()] {
				continue
			}
			all, seen[obj.GetUID()] = append(all, obj), true
			for _, owner := range obj.GetOwnerReferences() {
				v.list(object.Ref{Kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), Namespace: obj.GetNamespace()})
			}
		}
	}
	return all, nil
}

// mounted reports whether an object is a claim that a pod keeps from going.
func mounted(claim *unstructured.Unstructured, all objects) bool {
	return claim.GetKind() == claimKind && claim.GetDeletionTimestamp() != nil && slices.ContainsFunc(all, func(pod *unstructured.Unstructured) bool {
		volumes, _, _ := unstructured.NestedSlice(pod.Object, "spec", "volumes")
		return pod.GetKind() == "Pod" && slices.ContainsFunc(volumes, func(item any) bool {
			volume, _ := item.(map[string]any)
			name, _, _ := unstructured.NestedString(volume, "persistentVolumeClaim", "claimName")
			return name == claim.GetName()
		})
	})
}
