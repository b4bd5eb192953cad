// Package workloads tells how far the workloads of a trial have got, and what holds them up.
// Every answer comes from objects that are known to be up to date, never from a cache that may lag.
//
// [Read] lists the pods, their controllers and the warning events into a [Snapshot], whose methods judge them.
// It also checks each complaint of a kubelet, a controller or the scheduler against what the cluster has now.
// A [Mirror] watches the same kinds, only to tell a waiting caller when another Read is worth making.
// On a simulated cluster, [Replicated] takes the place of both.
package workloads

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Trial says whose workloads are meant.
type Trial struct {
	Namespaces []string // the first is the trial's name
	// Simulated says that the cluster has no scheduler but the default one, and no kubelet but those of the trial's Nodes.
	Simulated bool
	// Down has the Nodes that the test has cut off, and since when.
	Down map[string]time.Time
}

// Snapshot is the workloads of a trial.
type Snapshot struct {
	Trial
	// Impatient makes a workload that waits out a long minReadySeconds, and a Job that has run for long, count as at rest.
	Impatient bool

	Pods         []*corev1.Pod
	warnings     []*corev1.Event
	statefulSets []*appsv1.StatefulSet
	deployments  []*appsv1.Deployment
	replicaSets  []*appsv1.ReplicaSet
	daemonSets   []*appsv1.DaemonSet
	jobs         []*batchv1.Job
	nodes        []*corev1.Node // read only where DaemonSets are simulated
	versions     []string
	dismissed    sets.Set[complaint]
}

func snapshotOf(trial Trial, objects []runtime.Object) *Snapshot {
	slices.SortFunc(objects, func(a, b runtime.Object) int {
		return strings.Compare(a.(metav1.Object).GetName(), b.(metav1.Object).GetName())
	})
	s := &Snapshot{Trial: trial, dismissed: sets.New[complaint]()}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *corev1.Event:
			s.warnings = append(s.warnings, obj)
			continue // a warning is repeated for as long as its cause lasts, so its version says nothing
		case *corev1.Pod:
			if s.Pods = append(s.Pods, obj); obj.Spec.NodeName == "" {
				s.versions = append(s.versions, string(obj.UID))
				continue // the scheduler's verdict on it changes with the Nodes of every other trial
			}
		case *appsv1.StatefulSet:
			s.statefulSets = append(s.statefulSets, obj)
		case *appsv1.Deployment:
			s.deployments = append(s.deployments, obj)
		case *appsv1.ReplicaSet:
			s.replicaSets = append(s.replicaSets, obj)
		case *appsv1.DaemonSet:
			s.daemonSets = append(s.daemonSets, obj)
		case *batchv1.Job:
			s.jobs = append(s.jobs, obj)
		}
		s.versions = append(s.versions, obj.(metav1.Object).GetResourceVersion())
	}
	return s
}

// Versions is a text that changes whenever a pod or a workload does.
func (s *Snapshot) Versions() string {
	return strings.Join(slices.Sorted(slices.Values(s.versions)), " ")
}

// AllRunning reports whether each pod has succeeded, or is ready and has nothing in its spec that a kubelet may yet act on.
func (s *Snapshot) AllRunning() bool {
	return !slices.ContainsFunc(s.Pods, func(pod *corev1.Pod) bool {
		current := slices.EqualFunc(pod.Spec.Containers, pod.Status.ContainerStatuses, func(c corev1.Container, status corev1.ContainerStatus) bool {
			return c.Image == status.Image && (status.Resources == nil ||
				equality.Semantic.DeepEqual(c.Resources.Requests, status.Resources.Requests) && equality.Semantic.DeepEqual(c.Resources.Limits, status.Resources.Limits))
		})
		running := Ready(pod) && current && pod.DeletionTimestamp == nil && len(pod.Spec.ReadinessGates) == 0
		return !running && pod.Status.Phase != corev1.PodSucceeded
	})
}

// Ready reports whether a pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool { return hasCondition(pod, corev1.PodReady) }

// Finished reports whether a pod has succeeded or failed.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func hasCondition(pod *corev1.Pod, kind corev1.PodConditionType) bool {
	return conditionOf(pod, kind).Status == corev1.ConditionTrue
}

// conditionOf returns the zero value for a condition that the pod lacks.
func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

// NamesOf returns what a test can call a pod: by its name, or as in "job/migrate" by a workload that controls it.
func NamesOf(pod *corev1.Pod) []string {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return []string{pod.Name}
	}
	names := []string{pod.Name, strings.ToLower(owner.Kind) + "/" + owner.Name}
	if deployment, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok && owner.Kind == "ReplicaSet" {
		names = append(names, "deployment/"+deployment)
	}
	return names
}
