package workloads

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

const failedCreate = "FailedCreate"

// maker is a controller's object that has too few pods.
type maker struct {
	metav1.Object
	apiVersion, kind string
	template         *corev1.PodTemplateSpec
}

func (s *Snapshot) makers() (makers []maker) {
	for _, w := range s.all() {
		if w.template != nil && len(s.countedPods(w))-int(w.strays) < int(w.desired) {
			makers = append(makers, maker{w.Object, "apps/v1", w.kind, w.template})
		}
	}
	for _, job := range s.jobs {
		if !jobIsIdle(job) && job.Status.Active == 0 {
			makers = append(makers, maker{job, "batch/v1", "Job", &job.Spec.Template})
		}
	}
	return makers
}

// Refusals lists the workloads that are short of pods, with the last word on one that the API server refused.
func (s *Snapshot) Refusals() (found []string) {
	for _, m := range s.makers() {
		if events := s.warningsOf(m.GetUID(), failedCreate); len(events) > 0 {
			found = append(found, fmt.Sprintf("%s %q: %s", m.kind, m.GetName(), sentence(failedCreate, events[0].Message)))
		} else if warning := s.lastWarning(m.GetUID(), failedCreate); warning != "" {
			found = append(found, fmt.Sprintf("%s %q has yet to make a pod since this refusal, which may be over: %s", m.kind, m.GetName(), warning))
		}
	}
	return found
}

// refused reports whether the API server turns down a pod of the workload. The event that says so outlives
// its cause, so it counts only while a ReplicaSet's condition agrees, or the pod that it names is missing.
func (s *Snapshot) refused(w workload) bool {
	if w.observed < w.GetGeneration() {
		return false
	}
	if w.kind == "Deployment" || w.kind == "ReplicaSet" {
		const revision = "deployment.kubernetes.io/revision"
		family := s.family(w.GetUID())
		return slices.ContainsFunc(s.replicaSets, func(rs *appsv1.ReplicaSet) bool {
			failing := slices.ContainsFunc(rs.Status.Conditions, func(c appsv1.ReplicaSetCondition) bool {
				return c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue
			})
			newest := rs.Annotations[revision] == w.GetAnnotations()[revision]
			return slices.Contains(family, rs.UID) && newest && failing && s.hasRefusal(rs.UID)
		})
	}
	return slices.ContainsFunc(s.warningsOf(w.GetUID(), failedCreate), func(event *corev1.Event) bool {
		return !slices.ContainsFunc(s.podsOf(w.GetUID()), func(pod *corev1.Pod) bool { return strings.Contains(event.Message, " Pod "+pod.Name+" ") })
	})
}

func (s *Snapshot) hasRefusal(uid types.UID) bool { return len(s.warningsOf(uid, failedCreate)) > 0 }

// beyondDryRun matches the refusals that may rest on what the controller adds to a pod, or on who asks.
var beyondDryRun = regexp.MustCompile(`is invalid: \[?metadata\.|security context constraint`)

// reviewRefusals asks the API server again, in a dry run, for a pod of each workload whose controller it has refused.
func (s *Snapshot) reviewRefusals(ctx context.Context, api kubernetes.Interface) error {
	if len(s.warnings) == 0 {
		return nil
	}
	for _, m := range s.makers() {
		events := slices.DeleteFunc(s.warningsOf(m.GetUID(), failedCreate), func(e *corev1.Event) bool { return beyondDryRun.MatchString(e.Message) })
		if len(events) == 0 {
			continue
		}
		answer := s.dryRun(ctx, api, m)
		if isRefusal(answer) && !s.quotaLags(ctx, api, m.GetNamespace(), answer.Error()) {
			continue
		}
		for _, event := range events {
			// No answer in time bears out only a webhook that hangs. Otherwise the cluster is busy, and the next Read asks again.
			if !errors.Is(answer, context.DeadlineExceeded) && !apierrors.IsTimeout(answer) || !strings.Contains(event.Message, "failed calling webhook") {
				s.dismissed.Insert(complaintIn(event))
			}
		}
	}
	return context.Cause(ctx)
}

// isRefusal reports whether the answer to a dry run is a no that will not pass by itself.
func isRefusal(answer error) bool {
	if _, answered := errors.AsType[*apierrors.StatusError](answer); !answered {
		return false
	}
	busy := apierrors.IsTooManyRequests(answer) || apierrors.IsTimeout(answer) || apierrors.IsServerTimeout(answer)
	// Kubernetes gives each new namespace this account.
	return !busy && !apierrors.IsAlreadyExists(answer) && !strings.Contains(answer.Error(), `serviceaccount "default" not found`)
}
