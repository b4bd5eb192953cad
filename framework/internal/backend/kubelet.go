package backend

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// Kubelet steers the simulated kubelet of one trial. Pods are named; no names means
// every pod, present and future. A state holds for a later pod of the same name too.
type Kubelet interface {
	// Hold keeps pods from starting. Their containers wait with the reason "Held". Running pods go on running.
	Hold(pods ...string)
	// Fail makes pods unready, their containers waiting with the reason "CrashLoopBackOff".
	Fail(pods ...string)
	// Release undoes Hold and Fail.
	Release(pods ...string)
	// Unmatched returns the names given to Hold, Fail and Release that no scheduled pod has had since.
	Unmatched() []string
	// OnStart adds a hook that runs just before a pod becomes ready. Its changes to the pod's labels and
	// annotations are saved. An error leaves the pod waiting with the reason "StartHookError" and that text.
	OnStart(hook func(ctx context.Context, pod *corev1.Pod) error)
	// Sync returns once every pod's status reflects the calls above and what the API server held when it was called.
	Sync(ctx context.Context) error
}
