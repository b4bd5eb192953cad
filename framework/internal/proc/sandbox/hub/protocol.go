// Package hub is the process that holds a sandbox's namespaces, and does what can be done only from inside them.
//
// It is the running executable, started again under the name [Name]. This package's init function then serves
// requests and never returns. The package imports next to nothing, so that it comes before most other init functions.
//
// The hub is the first process of a PID namespace. It exits when its owner's end of the socket closes,
// however the owner ends, and the kernel then kills all that runs in the sandbox.
package hub

import "net/netip"

// Name is the first argument of a hub. Its descriptor 3 is a socket that carries one JSON value in each packet.
const Name = "seatrial-sandbox"

// Gateway is the hub's own address. It is from a block that is reserved for documentation (RFC 5737).
var Gateway = netip.AddrFrom4([4]byte{192, 0, 2, 1})

// Operation is what a [Request] asks for.
type Operation string

// The operations.
const (
	Open      Operation = "open"   // set up the hub's network
	AddPod    Operation = "add"    // make a pod's network
	RemovePod Operation = "remove" // give its address back to the hub
	Socket    Operation = "socket" // make an IPv4 socket, whose descriptor comes with the reply
	Launch    Operation = "launch" // start a program, whose first descriptors come with the request
)

// Request is one order to the hub.
type Request struct {
	Operation Operation
	// Pod says in whose network to act. The zero value is the hub's.
	Pod netip.Addr
	// Type and Protocol are those of a socket.
	Type, Protocol int
	Program        Program
}

// Program is a process with its view of the files.
type Program struct {
	Path, Dir, Hostname string
	Args, Env           []string
	// Mounts has the host's file or directory for each path, and Files the text of each file that is only the sandbox's.
	Mounts, Files map[string]string
}

// Reply answers a [Request].
type Reply struct {
	Error string
	// PID is that of a launched program as the owner sees it, or 0 if the kernel does not tell.
	PID int
}
