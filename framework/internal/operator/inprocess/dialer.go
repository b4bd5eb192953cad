package inprocess

import (
	"context"
	"net"
)

// DialCluster implements [operator.Dialer].
func (m *trackingManager) DialCluster(ctx context.Context, network, address string) (net.Conn, error) {
	return m.run.runner.cfg.Dial(ctx, network, address)
}
