package hub

import (
	"errors"
	"fmt"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// pod is a network namespace that a veth pair joins to the hub's.
type pod struct {
	network int   // a descriptor of the namespace
	link    int32 // the index of the pair's end in the hub
}

// The indexes of links. The kernel gives out low ones, and is slow to bring up a pair whose ends have the same.
const (
	loopback     = 1
	podLink      = 1000
	firstHubLink = 1001
)

var everywhere = netip.PrefixFrom(netip.IPv4Unspecified(), 0)

// openHub makes every address the hub's own, so that a connection is either answered or refused at once.
func openHub() error {
	// A new namespace inherits these settings from the host.
	for name, value := range map[string]string{"all/forwarding": "1", "all/arp_ignore": "0", "default/arp_ignore": "0"} {
		if err := os.WriteFile("/proc/sys/net/ipv4/conf/"+name, []byte(value), 0); err != nil {
			return err
		}
	}
	return configure(
		linkUp(loopback),
		addAddress(loopback, Gateway),
		addRoute(route{to: everywhere, link: loopback, table: unix.RT_TABLE_LOCAL, kind: unix.RTN_LOCAL, scope: unix.RT_SCOPE_HOST}),
	)
}

func (s *server) addPod(address netip.Addr) error {
	if _, taken := s.pods[address]; taken {
		return fmt.Errorf("the sandbox already has a pod at %s", address)
	}
	p := pod{link: firstHubLink + s.links}
	s.links++
	if err := onOwnThread(func() (err error) {
		if err = unix.Unshare(unix.CLONE_NEWNET); err == nil {
			p.network, err = unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		}
		return err
	}); err != nil {
		return fmt.Errorf("make a network namespace: %w", err)
	}
	s.pods[address] = p

	// The pod's route is in the table of the hub's own addresses, where it wins by being more specific.
	toPod := route{to: netip.PrefixFrom(address, 32), link: p.link, table: unix.RT_TABLE_LOCAL, kind: unix.RTN_UNICAST, scope: unix.RT_SCOPE_LINK}
	if err := configure(addPair(p.link, podLink, p.network), linkUp(p.link), addRoute(toPod)); err != nil {
		return err
	}
	return s.inNetworkOf(address, func() error {
		toHub := route{to: everywhere, via: Gateway, link: podLink, table: unix.RT_TABLE_MAIN, kind: unix.RTN_UNICAST}
		return configure(linkUp(loopback), linkUp(podLink), addAddress(podLink, address), addRoute(toHub))
	})
}

func (s *server) removePod(address netip.Addr) error {
	p, known := s.pods[address]
	if !known {
		return nil
	}
	delete(s.pods, address)
	return errors.Join(configure(removeLink(p.link)), unix.Close(p.network))
}
