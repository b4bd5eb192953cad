package hub

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// change is one request to the kernel's routing code, as the ip command would send it.
type change struct {
	what  string
	kind  uint16
	flags uint16
	body  []byte
}

const (
	creating = unix.NLM_F_CREATE | unix.NLM_F_EXCL
	vethPeer = 1 // VETH_INFO_PEER
)

func linkUp(index int32) change {
	return change{"bring a link up", unix.RTM_NEWLINK, 0, encode(unix.IfInfomsg{Index: index, Flags: unix.IFF_UP, Change: unix.IFF_UP})}
}

func removeLink(index int32) change {
	return change{"remove a link", unix.RTM_DELLINK, 0, encode(unix.IfInfomsg{Index: index})}
}

// addPair makes a veth pair whose other end is eth0 in another network namespace.
func addPair(index, peerIndex int32, peerNetwork int) change {
	peer := attribute(vethPeer, encode(unix.IfInfomsg{Index: peerIndex}),
		attribute(unix.IFLA_IFNAME, []byte("eth0\x00")), attribute(unix.IFLA_NET_NS_FD, encode(int32(peerNetwork))))
	return change{"make a veth pair", unix.RTM_NEWLINK, creating, slices.Concat(
		encode(unix.IfInfomsg{Index: index}),
		attribute(unix.IFLA_LINKINFO, attribute(unix.IFLA_INFO_KIND, []byte("veth")), attribute(unix.IFLA_INFO_DATA, peer)),
	)}
}

func addAddress(link uint32, address netip.Addr) change {
	return change{"add the address " + address.String(), unix.RTM_NEWADDR, creating, slices.Concat(
		encode(unix.IfAddrmsg{Family: unix.AF_INET, Prefixlen: 32, Index: link}), attribute(unix.IFA_LOCAL, address.AsSlice()),
	)}
}

type route struct {
	to                 netip.Prefix
	via                netip.Addr // may be zero
	link               int32
	table, kind, scope uint8
}

func addRoute(r route) change {
	header := unix.RtMsg{Family: unix.AF_INET, Dst_len: uint8(r.to.Bits()), Table: r.table, Protocol: unix.RTPROT_STATIC, Scope: r.scope, Type: r.kind}
	attributes := slices.Concat(attribute(unix.RTA_DST, r.to.Addr().AsSlice()), attribute(unix.RTA_OIF, encode(r.link)))
	if r.via.IsValid() {
		header.Flags, attributes = unix.RTNH_F_ONLINK, append(attributes, attribute(unix.RTA_GATEWAY, r.via.AsSlice())...)
	}
	return change{"add a route to " + r.to.String(), unix.RTM_NEWROUTE, creating, append(encode(header), attributes...)}
}

func attribute(kind uint16, parts ...[]byte) []byte {
	value := slices.Concat(parts...)
	padding := make([]byte, -len(value)&(unix.RTA_ALIGNTO-1))
	return slices.Concat(encode(unix.RtAttr{Len: uint16(unix.SizeofRtAttr + len(value)), Type: kind}), value, padding)
}

func encode[T unix.NlMsghdr | unix.IfInfomsg | unix.IfAddrmsg | unix.RtMsg | unix.RtAttr | int32](value T) []byte {
	encoded, _ := binary.Append(nil, binary.NativeEndian, value) // each of the types has a fixed size
	return encoded
}

// configure makes changes, in order, to the network namespace of the calling thread.
func configure(changes ...change) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return fmt.Errorf("open a netlink socket: %w", err)
	}
	defer unix.Close(fd)
	answer := make([]byte, 4096)
	for _, c := range changes {
		header := unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + len(c.body)), Type: c.kind, Flags: c.flags | unix.NLM_F_REQUEST | unix.NLM_F_ACK}
		if _, err = unix.Write(fd, append(encode(header), c.body...)); err == nil {
			_, err = unix.Read(fd, answer)
		}
		if code := -int32(binary.NativeEndian.Uint32(answer[unix.SizeofNlMsghdr:])); err == nil && code != 0 {
			err = unix.Errno(code)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.what, err)
		}
	}
	return nil
}
