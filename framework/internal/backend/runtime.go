package backend

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Runtime stands where a kubelet has its container runtime. The calls about one pod come one at a time, and in order.
// It may keep the pods that it is given, and must not change them.
type Runtime interface {
	// Run is given a pod with the status that the kubelet is about to write, so nobody has seen that status yet.
	// The write waits for it, and may then fail. A pod is cut off while its Node is down or gone.
	Run(pod *corev1.Pod, cutOff bool)
	// Stored is given the pod as the API server has it, after Run.
	Stored(pod *corev1.Pod)
	// Remove says that a pod is about to go, or has gone. It may be said more than once.
	Remove(uid types.UID)
	// Exec serves the API server's request to run a command in a container.
	Exec(w http.ResponseWriter, r *http.Request, pod types.NamespacedName, container string)
}
