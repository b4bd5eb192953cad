package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox/hub"
)

// hubProcess is the owner's hold on a hub.
type hubProcess struct {
	cmd *exec.Cmd

	mu   sync.Mutex
	wire *hub.Wire // nil once it is stopped
}

func startHub() (*hubProcess, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "hub")
	defer theirs.Close()
	// The user keeps their id, since some servers refuse to run as root. Only ambient capabilities then outlast the exec.
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{hub.Name}, ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET,
		UidMappings: same(os.Geteuid()), GidMappings: same(os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE},
	}}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("make a user namespace: %w", err), unix.Close(ends[0]))
	}
	return &hubProcess{cmd: cmd, wire: &hub.Wire{FD: ends[0]}}, nil
}

func (h *hubProcess) ask(request hub.Request, descriptors ...int) (reply hub.Reply, made []int, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.wire == nil {
		return reply, nil, errClosed
	}
	if err = h.wire.Send(request, descriptors...); err == nil {
		made, err = h.wire.Receive(&reply)
	}
	switch {
	case err != nil:
		return reply, nil, fmt.Errorf("ask the sandbox's process to %s: %w", request.Operation, err)
	case reply.Error != "":
		return reply, nil, errors.New(reply.Error)
	}
	return reply, made, nil
}

// stop returns once all processes of the hub's PID namespace have ended.
func (h *hubProcess) stop() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.wire == nil {
		return nil
	}
	err := unix.Close(h.wire.FD)
	h.wire = nil
	_ = h.cmd.Process.Kill() // it may have gone by itself
	_ = h.cmd.Wait()
	return err
}

func replace(fd, with int) error { return unix.Dup3(with, fd, unix.O_CLOEXEC) }

// passOnlyRefusals filters a raw TCP socket. The answer to a SYN that nobody listens for has RST and ACK, and the sequence number 0.
func passOnlyRefusals(fd int) error {
	const sequence, flags, resetAndAck, keep = 4, 13, 0x14, 64
	filter := []unix.SockFilter{
		{Code: unix.BPF_LDX | unix.BPF_B | unix.BPF_MSH}, // the length of the IP header
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_IND, K: flags},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: resetAndAck, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_IND, K: sequence},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: 0, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: keep},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})
}
