package kubelet

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

// Use has a runtime told of every pod from now on, and reports whether the API server's execs reach it.
func (k *Kubelet) Use(runtime backend.Runtime) (execs bool) {
	k.runtime.Store(&runtime)
	return k.dispatcher.servesExec.Load()
}

// tell calls the runtime, if there is one.
func (k *Kubelet) tell(call func(backend.Runtime)) {
	if runtime := k.runtime.Load(); runtime != nil {
		call(*runtime)
	}
}

// announce gives the runtime a pod before its status is written.
func (k *Kubelet) announce(pod *corev1.Pod) {
	node, removed := k.knownNode(pod.Spec.NodeName)
	k.tell(func(r backend.Runtime) { r.Run(pod.DeepCopy(), removed || node != nil && down(node)) })
}

// API returns the kubelets' HTTP interface, which the caller must serve. It has only exec, and answers the rest with the refusal.
func (d *Dispatcher) API(refusal string) http.Handler {
	d.servesExec.Store(true)
	refuse := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, refusal, http.StatusBadRequest) }
	mux := http.NewServeMux()
	mux.HandleFunc("/", refuse)
	mux.HandleFunc("/exec/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("pod")}
		if k := d.trial(pod.Namespace); k != nil && k.runtime.Load() != nil {
			k.tell(func(runtime backend.Runtime) { runtime.Exec(w, r, pod, r.PathValue("container")) })
		} else {
			refuse(w, r)
		}
	})
	return mux
}
