package standin

import (
	"context"
	"errors"
	"net"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/standins"
)

var errForeignManager = errors.New("standin.Dialer and standin.HTTPClient need the manager that a trial passes to the setup of its controllers")

// Dialer returns a function in the place of [net.Dialer.DialContext], for the reconciler of the trial whose manager it is given.
// It takes the addresses and the cluster DNS names of the trial's pods and Services, and never dials anything real.
// With any other manager, each call fails.
func Dialer(mgr manager.Manager) func(ctx context.Context, network, address string) (net.Conn, error) {
	if trial, ok := mgr.(operator.Dialer); ok {
		return trial.DialCluster
	}
	return func(context.Context, string, string) (net.Conn, error) { return nil, errForeignManager }
}

// HTTPClient returns a client that uses the manager's [Dialer].
func HTTPClient(mgr manager.Manager) *http.Client { return standins.HTTPClient(Dialer(mgr)) }
