package standins

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"syscall"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/internal/socketpair"
)

// DialFunc is the type of [net.Dialer.DialContext].
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// HTTPClient returns a client that makes a connection for each request, and knows no proxy.
func HTTPClient(dial DialFunc) *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
}

// Dial connects the operator to a pod or a Service. Its errors are those that it would get in a cluster.
func (n *Network) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, _, err := n.dial(ctx, network, address, n.record)
	return conn, err
}

// DialForTest is Dial with no record, and with the reason in its error.
func (n *Network) DialForTest(ctx context.Context, network, address string) (net.Conn, error) {
	conn, why, err := n.dial(ctx, network, address, func(e entry) *entry { return &e })
	if why != "" {
		err = fmt.Errorf("%w (%s)", err, why)
	}
	return conn, err
}

// recorder puts a call on record. The entry may then be changed through [journal.amend].
type recorder func(entry) *entry

func (n *Network) dial(ctx context.Context, network, address string, record recorder) (_ net.Conn, why string, _ error) {
	failed := func(to net.Addr, err error) error { return &net.OpError{Op: "dial", Net: network, Addr: to, Err: err} }
	if network != "tcp" && network != "tcp4" {
		return nil, "", failed(nil, errors.New("stand-ins answer only TCP over IPv4"))
	}
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, "", failed(nil, err)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, "", failed(nil, &net.AddrError{Err: "invalid port", Addr: portText})
	}
	resolver := n.resolver(ctx)
	var addresses []netip.Addr
	if literal, err := netip.ParseAddr(host); err == nil {
		addresses = append(addresses, literal.Unmap())
	} else if answer, err := resolver.search(host); err != nil {
		return nil, "", failed(nil, err)
	} else if addresses = answer.Addresses; len(addresses) == 0 {
		record(entry{Call: Call{Kind: DNS, Address: host, Unanswered: answer.Missing}})
		return nil, answer.Missing, failed(nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true})
	}
	v, err := resolver.view()
	if err != nil {
		return nil, "", failed(nil, err)
	}
	var routes []route
	for _, ip := range addresses {
		routes = append(routes, v.route(netip.AddrPortFrom(ip, uint16(port))))
	}
	r := best(routes, route{})
	to := net.TCPAddrFromAddrPort(r.address)
	near, far, err := connectedPair(to)
	if err != nil {
		return nil, "", failed(to, err)
	}
	serve, why := n.accept(ctx, r, address, record)
	if serve == nil || !n.spawn(func() { serve(far) }) {
		_, _ = near.Close(), far.Close()
		return nil, why, failed(to, os.NewSyscallError("connect", syscall.ECONNREFUSED))
	}
	return near, "", nil
}

// pairedConn is one end of a connection that passes through no network.
type pairedConn struct {
	*net.UnixConn
	local, remote net.Addr
}

func (c pairedConn) LocalAddr() net.Addr  { return c.local }
func (c pairedConn) RemoteAddr() net.Addr { return c.remote }

// connectedPair makes sockets. Unlike a [net.Pipe] they have buffers, so both ends can write first, and each can be half closed.
func connectedPair(server net.Addr) (near, far net.Conn, err error) {
	first, second, err := socketpair.New()
	if err != nil {
		return nil, nil, err
	}
	defer first.Close()
	defer second.Close()
	if near, err = net.FileConn(first); err != nil {
		return nil, nil, err
	}
	if far, err = net.FileConn(second); err != nil {
		return nil, nil, errors.Join(err, near.Close())
	}
	caller := net.TCPAddrFromAddrPort(netip.AddrPortFrom(sandbox.OperatorAddress, callerPort))
	return pairedConn{near.(*net.UnixConn), caller, server}, pairedConn{far.(*net.UnixConn), server, caller}, nil
}

// callerPort is the first of Linux's ephemeral ports.
const callerPort = 32768
