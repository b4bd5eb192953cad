package sandbox

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"slices"
	"sync"
	"syscall"
)

// mostRepeats is the length of the list from which on only a new address is added.
const mostRepeats = 1000

// refusals notes the resets with which connections from Pods are refused. It reads them from a raw socket in each Pod.
type refusals struct {
	mu      sync.Mutex
	taps    []tap
	refused []netip.AddrPort
}

type tap struct {
	file *os.File
	conn syscall.RawConn
	pod  netip.Addr
}

// follow takes over a raw TCP socket.
func (r *refusals) follow(fd int, pod netip.Addr) (err error) {
	t := tap{file: os.NewFile(uintptr(fd), "refusals"), pod: pod}
	if t.conn, err = t.file.SyscallConn(); err == nil {
		err = passOnlyRefusals(fd)
	}
	if err != nil {
		return errors.Join(err, t.file.Close())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.taps = append(r.taps, t)
	go t.conn.Read(func(fd uintptr) bool { //nolint:errcheck // it ends when the file is closed
		r.drain(fd, pod)
		return false
	})
	return nil
}

func (r *refusals) drain(fd uintptr, pod netip.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var packet [64]byte // an IPv4 header with all its options, and the source port
	for {
		if n, err := syscall.Read(int(fd), packet[:]); err != nil || n <= 0 {
			return
		}
		from := netip.AddrPortFrom(netip.AddrFrom4([4]byte(packet[12:16])), binary.BigEndian.Uint16(packet[packet[0]&0xf*4:]))
		if !from.Addr().IsLoopback() && from.Addr() != pod && (len(r.refused) < mostRepeats || !slices.Contains(r.refused, from)) {
			r.refused = append(r.refused, from)
		}
	}
}

func (r *refusals) allTaps() []tap {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.taps
}

func (r *refusals) list() []netip.AddrPort {
	for _, t := range r.allTaps() {
		_ = t.conn.Control(func(fd uintptr) { r.drain(fd, t.pod) }) // a closed one has no more to tell
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.refused)
}

func (r *refusals) close() {
	r.list()
	for _, t := range r.allTaps() {
		_ = t.file.Close()
	}
}
