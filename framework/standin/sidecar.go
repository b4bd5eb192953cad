package standin

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/standins"
)

// Pod is a sidecar's pod. The sidecar's writes do not count as the operator's.
type Pod interface {
	Name() string
	Namespace() string
	// Get reads the pod from the API server.
	Get(ctx context.Context) (*corev1.Pod, error)
	// Next returns the pod, and from the second call on first waits for it to change. It fails only when the context ends.
	Next(ctx context.Context) (*corev1.Pod, error)
	SetLabel(ctx context.Context, key, value string) error
	SetAnnotation(ctx context.Context, key, value string) error
	// Client works in the pod's namespace. It has full rights, as RESTConfig has.
	Client() client.Client
	RESTConfig() *rest.Config
}

// Sidecar calls run once each selected pod runs, and ends its context when the pod stops or its labels no longer match.
// It is called again if the pod comes back. It may return nil at any time. An error fails the test, unless the pod has stopped.
//
// A trial does not settle until run has returned, waits in [Pod.Next], or has called ctx.Done itself. If it does none of
// these, the trial goes on after five seconds. Of its later work, the trial waits only for what follows a return from Next.
// Once it has called Next, a call of ctx.Done only limits that wait to five more seconds.
func Sidecar(selector string, run func(ctx context.Context, pod Pod) error) framework.Option {
	s := standins.StandIn{Origin: fmt.Sprintf("standin.Sidecar(%q)", selector), Selector: selector}
	if run != nil {
		s.Sidecar = func(ctx context.Context, pod *standins.Sidecar) error { return run(ctx, pod) }
	}
	return option(s)
}
