package backend

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// Kubelet steers the simulated kubelet of one trial.
type Kubelet interface {
	// Steer gives pods an order, in place of any earlier one. A name is a pod's, or as in "job/migrate" that of the workload
	// which controls it. No names means every pod. The order holds for later pods too, in any of the trial's namespaces.
	Steer(order Order, names ...string)
	// Unmatched returns the names in orders that no scheduled pod has had since, and the containers that no steered pod has had.
	Unmatched() (names, containers []string)
	// OnStart adds a hook that runs just before a pod becomes ready. Its changes to the pod's labels and
	// annotations are saved. An error leaves the pod waiting with the reason "StartHookError" and that text.
	OnStart(hook func(ctx context.Context, pod *corev1.Pod) error)
	// Use has a runtime told of every pod from now on, and reports whether the API server's execs reach it: see [Request.Exec].
	Use(runtime Runtime) (execs bool)
	// Sync returns once every pod's status reflects the calls above and what the API server held when it was called.
	Sync(ctx context.Context) error
}

// Order is what a test asks of pods. The zero Order lets them run.
type Order struct {
	Action Action
	// Container is the one that exits or is not ready. Empty means all but the init containers.
	Container string
	// ExitCode and OutOfMemory say how a container exits. It does so Times times, or with 0 whenever it starts.
	ExitCode    int32
	OutOfMemory bool
	Times       int
}

// Action is the kind of an [Order].
type Action int

// The actions.
const (
	Run             Action = iota
	Hold                   // containers wait with the reason "Held"; those that run go on
	Exit                   // containers end, and restart as their policy says
	StayUnready            // containers run, and are not ready
	StayRunning            // a Job's pod does not complete
	StayTerminating        // a pod that is deleted goes on running
)
