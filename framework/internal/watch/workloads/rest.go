package workloads

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// workload is what StatefulSets, Deployments, ReplicaSets and DaemonSets have in common.
type workload struct {
	metav1.Object
	kind                               string
	observed                           int64
	desired, current, ready, available int32
	strays                             int32  // pods of a DaemonSet that stay on a Node where it would start none, and count in nothing else
	outdated                           int32  // pods of an older template that are to be replaced
	staged                             string // the new revision of a StatefulSet whose old pods are left for an operator to replace
	minReady                           time.Duration
	rolledOut                          bool
	parallel                           bool // makes all its pods although one is stuck
	recreates                          bool // makes no new pod while an old one is stopping
	misjudges                          bool // is a DaemonSet whose controller has yet to see a change of the Nodes

	template *corev1.PodTemplateSpec // nil for a Deployment, which makes no pods itself
}

func (s *Snapshot) all() []workload {
	var all []workload
	for _, o := range s.statefulSets {
		desired, strategy := ptr.Deref(o.Spec.Replicas, 1), o.Spec.UpdateStrategy
		var partition int32
		if strategy.RollingUpdate != nil {
			partition = ptr.Deref(strategy.RollingUpdate.Partition, 0)
		}
		outdated := min(o.Status.Replicas, desired) - o.Status.UpdatedReplicas - partition
		if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			outdated = 0
		}
		var staged string
		if outdated <= 0 && o.Status.UpdatedReplicas < o.Status.Replicas {
			staged = o.Status.UpdateRevision
		}
		all = append(all, workload{
			Object: o, kind: "StatefulSet", staged: staged, observed: o.Status.ObservedGeneration, outdated: outdated, minReady: seconds(o.Spec.MinReadySeconds),
			desired: desired, current: o.Status.Replicas, ready: o.Status.ReadyReplicas, available: o.Status.AvailableReplicas,
			rolledOut: strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || o.Status.UpdatedReplicas >= desired-partition,
			parallel:  o.Spec.PodManagementPolicy == appsv1.ParallelPodManagement, template: &o.Spec.Template,
		})
	}
	for _, o := range s.deployments {
		desired, outdated := ptr.Deref(o.Spec.Replicas, 1), o.Status.Replicas-o.Status.UpdatedReplicas
		if o.Spec.Paused {
			desired, outdated = o.Status.Replicas, 0
		}
		all = append(all, workload{
			Object: o, kind: "Deployment", observed: o.Status.ObservedGeneration, outdated: outdated, minReady: seconds(o.Spec.MinReadySeconds),
			desired: desired, current: o.Status.Replicas, ready: o.Status.ReadyReplicas, available: o.Status.AvailableReplicas,
			rolledOut: o.Spec.Paused || o.Status.UpdatedReplicas == desired, recreates: o.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType,
		})
	}
	for _, o := range s.replicaSets {
		all = append(all, workload{
			Object: o, kind: "ReplicaSet", observed: o.Status.ObservedGeneration, minReady: seconds(o.Spec.MinReadySeconds),
			desired: ptr.Deref(o.Spec.Replicas, 1), current: o.Status.Replicas, ready: o.Status.ReadyReplicas, available: o.Status.AvailableReplicas,
			rolledOut: true, parallel: true, template: &o.Spec.Template,
		})
	}
	for _, o := range s.daemonSets {
		outdated := o.Status.CurrentNumberScheduled - o.Status.UpdatedNumberScheduled
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			outdated = 0
		}
		all = append(all, workload{
			Object: o, kind: "DaemonSet", observed: o.Status.ObservedGeneration, outdated: outdated, minReady: seconds(o.Spec.MinReadySeconds),
			desired: o.Status.DesiredNumberScheduled, current: o.Status.CurrentNumberScheduled, ready: o.Status.NumberReady, available: o.Status.NumberAvailable,
			rolledOut: o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType || o.Status.UpdatedNumberScheduled == o.Status.DesiredNumberScheduled,
			strays:    o.Status.NumberMisscheduled, misjudges: s.nodes != nil && s.nodesServed(o) != o.Status.DesiredNumberScheduled+o.Status.NumberMisscheduled,
			template: &o.Spec.Template,
		})
	}
	return all
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// longMinReady is the longest minReadySeconds that an impatient snapshot waits out.
const longMinReady = 5 * time.Second

// dawdles reports whether a workload, whose status is current, waits for nothing but a long minReadySeconds.
func (s *Snapshot) dawdles(w workload) bool {
	pods := s.podsOf(w.GetUID())
	return s.Impatient && w.minReady > longMinReady && w.observed >= w.GetGeneration() && w.available < w.ready &&
		int(w.ready) == len(pods) && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !Ready(pod) }) &&
		(w.ready >= w.desired || w.kind == "StatefulSet" && !w.parallel)
}

// Moving names something that will change by itself. It returns "" when every workload
// has rolled out or is held up by an obstacle, and has a status that says so.
func (s *Snapshot) Moving() string {
	all := s.all()
	for _, pod := range s.Pods {
		switch {
		case s.Lingers(pod):
		case pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0:
			return fmt.Sprintf("Pod %q is stopping", pod.Name)
		case Ready(pod) && pod.DeletionTimestamp == nil && resizing(pod):
			return fmt.Sprintf("Pod %q is being changed in place", pod.Name)
		case !Finished(pod) && s.Down[pod.Spec.NodeName].IsZero() && Overdue(pod):
			return fmt.Sprintf("Pod %q is past its deadline", pod.Name)
		case !Ready(pod) && pod.Status.Phase != corev1.PodSucceeded && s.Obstacle(pod) == "":
			return fmt.Sprintf("Pod %q is starting", pod.Name)
		case orphaned(pod, all) && pod.DeletionTimestamp == nil:
			return fmt.Sprintf("Pod %q waits for the garbage collector", pod.Name)
		}
	}
	for _, w := range all {
		if !s.rests(w) {
			return fmt.Sprintf("%s %q is rolling out", w.kind, w.GetName())
		}
	}
	for _, job := range s.jobs {
		if !s.jobRests(job) {
			return fmt.Sprintf("Job %q is running", job.Name)
		}
	}
	return ""
}

// resizing reports whether the kubelet has yet to see a pod's spec, or is still applying its resources.
func resizing(pod *corev1.Pod) bool {
	progress := conditionOf(pod, corev1.PodResizeInProgress)
	return pod.Status.ObservedGeneration > 0 && pod.Status.ObservedGeneration < pod.Generation ||
		progress.Status == corev1.ConditionTrue && progress.Reason != corev1.PodReasonError
}

func orphaned(pod *corev1.Pod, all []workload) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.APIVersion == appsv1.SchemeGroupVersion.String() &&
		!slices.ContainsFunc(all, func(w workload) bool { return w.GetUID() == owner.UID })
}

func (s *Snapshot) rests(w workload) bool {
	if w.GetDeletionTimestamp() != nil {
		return true // what is left of it is its pods
	}
	if s.dawdles(w) {
		return true
	}
	pods, waits := s.countedPods(w), w.recreates && slices.ContainsFunc(s.podsOf(w.GetUID()), s.Lingers)
	var ready int32
	for _, pod := range pods {
		if Ready(pod) {
			ready++
		}
	}
	if ready > w.ready {
		ready = max(ready-w.strays, w.ready)
	}
	switch count := int32(len(pods)) - w.strays; {
	case s.refused(w) && ready == w.ready && (count < w.desired || w.kind == "Deployment" && w.current == count):
		return true
	case w.observed < w.GetGeneration() || w.ready != ready || w.available != ready || w.misjudges:
		return false
	case waits || s.stuck(pods):
		return (w.current == count || w.kind == "DaemonSet" && w.current >= w.desired) && (!w.parallel || count >= w.desired)
	default:
		return w.rolledOut && w.current == count && count == w.desired
	}
}

// countedPods are those that a workload's controller counts. That of a ReplicaSet counts a pod no longer once it is deleted.
func (s *Snapshot) countedPods(w workload) []*corev1.Pod {
	return slices.DeleteFunc(s.podsOf(w.GetUID()), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && (w.kind == "Deployment" || w.kind == "ReplicaSet")
	})
}

func (s *Snapshot) stuck(pods []*corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return s.Obstacle(pod) != "" })
}

// family is a workload and the ReplicaSets that it controls.
func (s *Snapshot) family(uid types.UID) []types.UID {
	family := []types.UID{uid}
	for _, rs := range s.replicaSets {
		if owner := metav1.GetControllerOf(rs); owner != nil && owner.UID == uid {
			family = append(family, rs.UID)
		}
	}
	return family
}

func (s *Snapshot) podsOf(uid types.UID) []*corev1.Pod {
	family := s.family(uid)
	var pods []*corev1.Pod
	for _, pod := range s.Pods {
		if owner := metav1.GetControllerOf(pod); owner != nil && slices.Contains(family, owner.UID) && pod.Status.Phase != corev1.PodFailed {
			pods = append(pods, pod)
		}
	}
	return pods
}
