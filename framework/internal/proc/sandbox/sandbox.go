// Package sandbox gives programs a network and files of their own, where Linux lets an ordinary user have namespaces.
//
//   - No packet leaves a [Box]. A connection is answered by a listener of this process, or by a [Pod], or is refused at once.
//   - Each Pod has an address and ports of its own, so any number of programs can listen on the same port.
//   - A program sees the host's files, and its mounts at any path. No mount point is made among the host's files.
//   - All that runs in a Box is killed when it is closed or this process ends, even a process that has left its session.
//
// A Box keeps programs from meeting by accident. It is no defence against a hostile one, which can write wherever the user can.
//
// The Box's own network is the hub, in which every address is local. A veth pair joins each Pod to it. Package hub
// is the process that holds the namespaces. It passes sockets out, and a socket stays in the network that it was made in.
package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"syscall"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox/hub"
)

var (
	// Gateway is the hub's own address. It is the name server of the Pods.
	Gateway = hub.Gateway
	// OperatorAddress is kept for the Pod of a trial's operator.
	OperatorAddress = Gateway.Next()
)

// Box is one private network. Its methods may be called from many goroutines.
type Box struct {
	network
	refusals refusals
}

// New starts a Box with no Pods.
func New() (*Box, error) {
	h, err := startHub()
	if err != nil {
		return nil, err
	}
	if _, _, err := h.ask(hub.Request{Operation: hub.Open}); err != nil {
		return nil, errors.Join(err, h.stop())
	}
	return &Box{network: network{hub: h}}, nil
}

// Close kills all that runs in the Box. The caller closes the listeners and connections that it has got.
func (b *Box) Close() error {
	b.refusals.close()
	return b.hub.stop()
}

// Refused returns where a Pod's connection has been refused so far, oldest first. A later call returns the same, and more.
func (b *Box) Refused() []netip.AddrPort { return b.refusals.list() }

// Unavailable returns why there can be no Box on this machine, or nil. The first call tries one out.
func Unavailable() error { return probe() }

var probe = sync.OnceValue(func() error {
	box, err := New()
	if err != nil {
		return err
	}
	pod, err := box.AddPod(PodSpec{Address: OperatorAddress, Hostname: "probe"})
	if err == nil {
		_, err = pod.launch(hub.Program{Path: "/bin/sh", Args: []string{"sh", "-c", ""}, Dir: "/"})
	}
	return errors.Join(err, box.Close())
})

// network is that of the hub, or of a Pod.
type network struct {
	hub *hubProcess
	pod netip.Addr // zero for the hub
}

// Listen accepts TCP connections. In the hub, the address may be any that is no Pod's.
func (n network) Listen(address netip.AddrPort) (net.Listener, error) {
	config := net.ListenConfig{Control: n.replaceSocket(syscall.SOCK_STREAM)}
	return config.Listen(context.Background(), "tcp4", address.String())
}

// ListenPacket is Listen for UDP.
func (n network) ListenPacket(address netip.AddrPort) (net.PacketConn, error) {
	config := net.ListenConfig{Control: n.replaceSocket(syscall.SOCK_DGRAM)}
	return config.ListenPacket(context.Background(), "udp4", address.String())
}

// Dial makes a TCP connection from inside.
func (n network) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	dialer := net.Dialer{Control: n.replaceSocket(syscall.SOCK_STREAM)}
	return dialer.DialContext(ctx, "tcp4", address.String())
}

// replaceSocket puts a socket of this network in the place of the one that package net has just made, before that is used.
func (n network) replaceSocket(kind int) func(string, string, syscall.RawConn) error {
	return func(_, _ string, conn syscall.RawConn) error {
		inside, err := n.socket(kind, 0)
		if err != nil {
			return err
		}
		defer syscall.Close(inside)
		err = syscall.SetsockoptInt(inside, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
		if err != nil {
			return err
		}
		if closed := conn.Control(func(fd uintptr) { err = replace(int(fd), inside) }); closed != nil {
			return closed
		}
		return err
	}
}

func (n network) socket(kind, protocol int) (fd int, err error) {
	_, made, err := n.hub.ask(hub.Request{Operation: hub.Socket, Pod: n.pod, Type: kind, Protocol: protocol})
	if err == nil && len(made) == 0 {
		err = syscall.EMFILE // the kernel drops a descriptor for which this process has no room
	}
	if err != nil {
		return 0, err
	}
	return made[0], nil
}
