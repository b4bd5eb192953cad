package standins

import (
	"context"
	"io"
	"net"
	"net/netip"
	"sync"
)

// accept records a connection, and returns the function that serves and closes it, or else why nothing answers.
func (n *Network) accept(ctx context.Context, r route, address string, record recorder) (serve func(net.Conn), why string) {
	var program net.Conn
	if r.why == "" && r.standIn == nil {
		var err error
		if program, err = n.cfg.Box.Dial(ctx, netip.AddrPortFrom(r.pod.address(), uint16(r.port))); err != nil {
			r = n.notListening(r)
		}
	}
	connection := record(n.call(r, address))
	if r.why != "" {
		return nil, r.why
	}
	var holds func(pod) bool
	if r.service != nil {
		holds = r.service.hasEndpoint
	}
	return func(conn net.Conn) {
		ctx, end := n.during(r.pod, containerAt(r.pod.Pod, r.port), holds)
		defer end()
		defer closeWith(ctx, conn)()
		switch s := r.standIn; {
		case s == nil:
			defer closeWith(ctx, program)()
			splice(conn, program)
		case s.HTTP != nil:
			n.serveHTTP(ctx, conn, r, connection, record)
		default:
			n.guard(s, r.pod.Pod, func() error { return s.TCP(r.pod.DeepCopy(), conn) })
		}
	}, ""
}

// splice copies both ways until both sides have finished.
func splice(a, b net.Conn) {
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
		} else {
			_ = to.Close()
		}
	}
	var back sync.WaitGroup
	back.Go(func() { pass(a, b) })
	pass(b, a)
	back.Wait()
}
