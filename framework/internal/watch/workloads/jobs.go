package workloads

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func jobIs(job *batchv1.Job, kinds ...batchv1.JobConditionType) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && slices.Contains(kinds, c.Type)
	})
}

func jobIsIdle(job *batchv1.Job) bool {
	return jobIs(job, batchv1.JobComplete, batchv1.JobFailed, batchv1.JobSuspended) || ptr.Deref(job.Spec.Parallelism, 1) == 0 ||
		ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName
}

// jobRests reports whether a Job is over, or is held up and has a status that says so.
func (s *Snapshot) jobRests(job *batchv1.Job) bool {
	if jobIsIdle(job) || s.Impatient && isOld(job) {
		return true
	}
	var active, ready, restarts int32
	var blocked, lingers bool
	tally := ptr.Deref(job.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	uncounted := len(tally.Succeeded)+len(tally.Failed) > 0
	for _, pod := range s.Pods {
		switch {
		case !metav1.IsControlledBy(pod, job):
		case Finished(pod):
			uncounted = uncounted || slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
		case pod.DeletionTimestamp != nil:
			lingers = lingers || s.Lingers(pod)
		default:
			if active++; Ready(pod) {
				ready++
			}
			for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
				restarts += c.RestartCount
			}
			// A simulated pod of a Job runs only for as long as the test keeps it from completing.
			blocked = blocked || s.Obstacle(pod) != "" || s.Simulated && pod.Status.Phase == corev1.PodRunning
		}
	}
	ending := jobIs(job, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet)
	if lingers && active == 0 && (ending || ptr.Deref(job.Spec.PodReplacementPolicy, "") == batchv1.Failed) {
		return job.Status.Active == 0
	}
	blocked = blocked || active == 0 && s.hasRefusal(job.UID)
	limit := RestartLimit(job)
	return blocked && !ending && (limit == 0 || restarts < limit) && !uncounted && !passed(jobDeadline(job)) &&
		job.Status.Active == active && ptr.Deref(job.Status.Ready, ready) == ready
}

// RestartLimit returns the number of restarts of its containers at which a Job fails, or 0 if they are not restarted.
func RestartLimit(job *batchv1.Job) int32 {
	if job.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return 0
	}
	return max(ptr.Deref(job.Spec.BackoffLimit, 0), 1)
}

// deadline is the zero time for what has none, or has not started.
func deadline(start *metav1.Time, seconds *int64) time.Time {
	if start == nil || seconds == nil {
		return time.Time{}
	}
	return start.Add(time.Duration(*seconds) * time.Second)
}

func jobDeadline(job *batchv1.Job) time.Time {
	return deadline(job.Status.StartTime, job.Spec.ActiveDeadlineSeconds)
}

// PodDeadline returns when a pod's activeDeadlineSeconds are over, or the zero time.
func PodDeadline(pod *corev1.Pod) time.Time {
	return deadline(pod.Status.StartTime, pod.Spec.ActiveDeadlineSeconds)
}

// Overdue reports whether a pod's activeDeadlineSeconds are over.
func Overdue(pod *corev1.Pod) bool { return passed(PodDeadline(pod)) }

func passed(due time.Time) bool { return !due.IsZero() && !time.Now().Before(due) }

// Due returns the next moment at which Kubernetes acts by the clock: a deadline of a pod or a Job,
// or the end of a pod's toleration of its Node's failure. It is the zero time if there is none.
func (s *Snapshot) Due() (next time.Time) {
	consider := func(due time.Time) {
		if !due.IsZero() && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	for _, job := range s.jobs {
		if !jobIsIdle(job) {
			consider(jobDeadline(job))
		}
	}
	for _, pod := range s.Pods {
		if since, down := s.Down[pod.Spec.NodeName]; !down && !Finished(pod) {
			consider(PodDeadline(pod))
		} else if limit, limited := Patience(pod); down && limited && pod.DeletionTimestamp == nil {
			consider(since.Add(limit))
		}
	}
	return next
}
