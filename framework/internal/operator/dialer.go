package operator

import (
	"context"
	"net"
)

// Dialer is what the manager of a reconciler in the test process offers beside its own methods.
type Dialer interface {
	// DialCluster is [Config.Dial].
	DialCluster(ctx context.Context, network, address string) (net.Conn, error)
}
