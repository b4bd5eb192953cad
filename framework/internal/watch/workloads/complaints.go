package workloads

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/watch/references"
)

// complaint is what Kubernetes says, in an event or a status, is in an object's way. It stays there after its
// cause has gone, until the next try; and a busy cluster makes some that the next try does not bear out.
type complaint struct {
	about   types.UID
	message string
}

func complaintIn(event *corev1.Event) complaint {
	return complaint{event.InvolvedObject.UID, event.Message}
}

// review dismisses the complaints that the cluster, as it is now, shows to be out of date. One that the user may not check stands.
func (s *Snapshot) review(ctx context.Context, api kubernetes.Interface) error {
	errs := []error{s.reviewRefusals(ctx, api)}
	nodes := sync.OnceValues(func() ([]*corev1.Node, error) { return s.listNodes(ctx, api, mostNodes) })
	for _, pod := range s.Pods {
		if pod.Spec.NodeName == "" {
			errs = append(errs, s.reviewVerdict(ctx, api, pod, nodes))
		} else if !s.Simulated { // a simulated kubelet is asked to look again instead
			errs = append(errs, s.reviewReferences(ctx, api, pod))
		}
	}
	return errors.Join(slices.DeleteFunc(errs, apierrors.IsForbidden)...)
}

var (
	// ofReference matches what a kubelet says of a ConfigMap, a Secret or a key that is missing.
	ofReference = regexp.MustCompile(`(configmap|secret) "[^"]*" not found|references non-existent \w+ key|couldn't find key`)
	// ofLoad matches what a kubelet says of a container that it could not create or start for want of time.
	ofLoad = regexp.MustCompile(`^(Create|Run)Container\w*Error: .*(failed to sync \w+ cache|no relationship found|context deadline exceeded|is reserved for)`)
)

func (s *Snapshot) reviewReferences(ctx context.Context, api kubernetes.Interface, pod *corev1.Pod) error {
	var said []string
	for _, event := range s.warningsOf(pod.UID, "FailedMount") {
		said = append(said, event.Message)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.State.Waiting != nil {
			said = append(said, status.State.Waiting.Message)
		}
	}
	if said = slices.DeleteFunc(said, func(message string) bool { return !ofReference.MatchString(message) }); len(said) == 0 || Ready(pod) {
		return nil
	}
	broken, err := references.Check(ctx, api, pod)
	if err != nil {
		return err
	}
	for _, message := range said {
		if !slices.ContainsFunc(broken, func(b references.Broken) bool { return strings.Contains(message, b.Problem) }) {
			s.dismissed.Insert(complaint{pod.UID, message})
		}
	}
	return nil
}

// warningsOf returns the warnings about an object that have a reason and are not dismissed, the newest first.
func (s *Snapshot) warningsOf(uid types.UID, reason string) (events []*corev1.Event) {
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == uid && event.Reason == reason && !s.dismissed.Has(complaintIn(event)) {
			events = append(events, event)
		}
	}
	return events
}

// manyWarnings is a count that a kubelet reaches before it falls silent: after 25 events about a pod, it sends one in five minutes.
const manyWarnings = 15

// persists reports whether a pod's warnings of one reason, whose texts may differ, have gone on for too long to be those of a start.
func persists(pod *corev1.Pod, events []*corev1.Event) bool {
	if len(events) == 0 {
		return false
	}
	var times []time.Time
	var count int32
	for _, event := range events {
		times, count = append(times, event.FirstTimestamp.Time, event.LastTimestamp.Time), count+event.Count
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	if unready := conditionOf(pod, corev1.PodReady).LastTransitionTime.Time; unready.After(first) {
		first = unready
	}
	return last.Sub(first) >= startGrace || count >= manyWarnings && time.Since(first) >= startGrace
}

// LastWarning returns the newest warning about an object, whether or not it still holds, or "".
func (s *Snapshot) LastWarning(uid types.UID) string { return s.lastWarning(uid, "") }

// lastWarning takes "" for any reason.
func (s *Snapshot) lastWarning(uid types.UID, reason string) string {
	for _, event := range slices.Backward(s.warnings) {
		if event.InvolvedObject.UID == uid && (reason == "" || event.Reason == reason) {
			return sentence(event.Reason, event.Message)
		}
	}
	return ""
}
