// Package workloads reads how far the workloads of a namespace have got, and what holds them up.
package workloads

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/framework/internal/follow"
)

// Snapshot is the workloads of a namespace.
type Snapshot struct {
	Pods         []*corev1.Pod
	warnings     []*corev1.Event
	statefulSets []*appsv1.StatefulSet
	deployments  []*appsv1.Deployment
	replicaSets  []*appsv1.ReplicaSet
	daemonSets   []*appsv1.DaemonSet
	jobs         []*batchv1.Job
	patience     time.Duration // see SkipMinReady
	parsed       map[*unstructured.Unstructured]metav1.Object
}

// The indexes of the sources.
const (
	podsAt = iota
	warningsAt
	statefulSetsAt
	deploymentsAt
	replicaSetsAt
	daemonSetsAt
	jobsAt
)

// Sources are what Parse expects, in its order.
func Sources(client dynamic.Interface, namespace string) []follow.Source {
	// A kind is likely to change only where there are objects of it already, or of the kind that makes them.
	source := func(group schema.GroupVersion, resource, fields string, likelyWith ...int) follow.Source {
		return follow.Source{
			Resource: client.Resource(group.WithResource(resource)).Namespace(namespace),
			Options:  metav1.ListOptions{FieldSelector: fields},
			Quiet: func(state follow.State) bool {
				return len(likelyWith) > 0 && !slices.ContainsFunc(likelyWith, func(i int) bool { return len(state[i]) > 0 })
			},
		}
	}
	return []follow.Source{
		podsAt:         source(corev1.SchemeGroupVersion, "pods", ""),
		warningsAt:     source(corev1.SchemeGroupVersion, "events", "type=Warning", warningsAt),
		statefulSetsAt: source(appsv1.SchemeGroupVersion, "statefulsets", "", statefulSetsAt),
		deploymentsAt:  source(appsv1.SchemeGroupVersion, "deployments", "", deploymentsAt),
		replicaSetsAt:  source(appsv1.SchemeGroupVersion, "replicasets", "", replicaSetsAt, deploymentsAt),
		daemonSetsAt:   source(appsv1.SchemeGroupVersion, "daemonsets", "", daemonSetsAt),
		jobsAt:         source(batchv1.SchemeGroupVersion, "jobs", "", jobsAt),
	}
}

// Parse types the state of Sources.
func Parse(state follow.State) (*Snapshot, error) { return (*Snapshot)(nil).Next(state) }

// Next is Parse for the state that follows that of s, which may be nil. It types only what has changed.
func (s *Snapshot) Next(state follow.State) (*Snapshot, error) {
	p := &parser{now: map[*unstructured.Unstructured]metav1.Object{}}
	if s != nil {
		p.before = s.parsed
	}
	next := &Snapshot{
		Pods:         typed[corev1.Pod](p, state[podsAt]),
		warnings:     typed[corev1.Event](p, state[warningsAt]),
		statefulSets: typed[appsv1.StatefulSet](p, state[statefulSetsAt]),
		deployments:  typed[appsv1.Deployment](p, state[deploymentsAt]),
		replicaSets:  typed[appsv1.ReplicaSet](p, state[replicaSetsAt]),
		daemonSets:   typed[appsv1.DaemonSet](p, state[daemonSetsAt]),
		jobs:         typed[batchv1.Job](p, state[jobsAt]),
		parsed:       p.now,
	}
	return next, p.err
}

type parser struct {
	before, now map[*unstructured.Unstructured]metav1.Object
	err         error
}

func typed[T any, P interface {
	*T
	metav1.Object
}](p *parser, objects []*unstructured.Unstructured) []P {
	out := make([]P, len(objects))
	for i, obj := range objects {
		if out[i], _ = p.before[obj].(P); out[i] == nil {
			out[i] = new(T)
			obj.SetManagedFields(nil) // they take longer to type than all the rest
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, out[i]); err != nil && p.err == nil {
				p.err = fmt.Errorf("read %s %q: %w", obj.GetKind(), obj.GetName(), err)
			}
		}
		p.now[obj] = out[i]
	}
	return out
}

// Versions is a text that changes whenever a pod or a workload does.
func (s *Snapshot) Versions() string {
	var versions []string
	for _, obj := range s.parsed {
		if _, repeats := obj.(*corev1.Event); !repeats { // a warning is repeated for as long as its cause lasts
			versions = append(versions, obj.GetResourceVersion())
		}
	}
	slices.Sort(versions)
	return strings.Join(versions, " ")
}

// AllRunning reports whether each pod has succeeded, or is ready and has nothing in its spec that a kubelet may yet act on.
func (s *Snapshot) AllRunning() bool {
	return !slices.ContainsFunc(s.Pods, func(pod *corev1.Pod) bool {
		current := slices.EqualFunc(pod.Spec.Containers, pod.Status.ContainerStatuses, func(c corev1.Container, status corev1.ContainerStatus) bool {
			return c.Image == status.Image
		})
		running := Ready(pod) && current && pod.DeletionTimestamp == nil && len(pod.Spec.ReadinessGates) == 0
		return !running && pod.Status.Phase != corev1.PodSucceeded
	})
}

// Ready reports whether a pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Obstacle returns why a pod is not getting ready, or "" if it is ready, finished or on its way.
func (s *Snapshot) Obstacle(pod *corev1.Pod) string {
	if Ready(pod) || pod.Status.Phase == corev1.PodSucceeded {
		return ""
	}
	if pod.Status.Phase == corev1.PodFailed {
		return sentence("Failed", pod.Status.Reason, pod.Status.Message)
	}
	for _, c := range pod.Status.Conditions {
		unscheduled := c.Type == corev1.PodScheduled && c.Reason != corev1.PodReasonSchedulerError
		if c.Status == corev1.ConditionFalse && (unscheduled || c.Reason == "ReadinessGatesNotReady") {
			return sentence(c.Reason, c.Message)
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		w := status.State.Waiting
		if w != nil && (w.Message != "" || !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason)) {
			return sentence(w.Reason, w.Message)
		}
	}
	if pod.Status.Phase == corev1.PodPending {
		return s.warning(pod.UID, "FailedMount") // a real kubelet tells of a missing volume only in an event
	}
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == pod.UID && event.Reason == "Unhealthy" && event.LastTimestamp.Sub(event.FirstTimestamp.Time) >= probeGrace {
			return sentence(event.Reason, event.Message)
		}
	}
	return ""
}

// probeGrace is how long a probe must have failed before its pod counts as held up and not as starting.
// A kubelet reports only the first 25 failures at once, so it cannot be much longer.
const probeGrace = 20 * time.Second

// Refusals lists the workloads that are short of pods because the API server refused one.
func (s *Snapshot) Refusals() []string {
	var found []string
	for _, w := range s.all() {
		if refusal := s.warning(w.GetUID(), "FailedCreate"); refusal != "" && len(s.podsOf(w.GetUID())) < int(w.desired) {
			found = append(found, fmt.Sprintf("%s %q: %s", w.kind, w.GetName(), refusal))
		}
	}
	return found
}

func (s *Snapshot) warning(uid types.UID, reason string) string {
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == uid && event.Reason == reason {
			return sentence(reason, event.Message)
		}
	}
	return ""
}

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
