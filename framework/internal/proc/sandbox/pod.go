package sandbox

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox/hub"
)

// PodSpec says how the programs of a Pod know it.
type PodSpec struct {
	Address  netip.Addr
	Hostname string
	// Namespace comes first in the search path of the Pod's resolver.
	Namespace string
}

// Pod is a host in a Box. To its Listen and Dial, the loopback address is the Pod's.
type Pod struct {
	network
	spec PodSpec
}

// AddPod takes an address from the hub, and gives it a network namespace.
func (b *Box) AddPod(spec PodSpec) (*Pod, error) {
	if _, _, err := b.hub.ask(hub.Request{Operation: hub.AddPod, Pod: spec.Address}); err != nil {
		return nil, err
	}
	p := &Pod{network{b.hub, spec.Address}, spec}
	fd, err := p.socket(syscall.SOCK_RAW, syscall.IPPROTO_TCP)
	if err == nil {
		err = b.refusals.follow(fd, spec.Address)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("watch for refused connections: %w", err), p.Close())
	}
	return p, nil
}

// Close cuts the Pod off, and gives its address back to the hub. It does not end the Pod's programs.
func (p *Pod) Close() error {
	_, _, err := p.hub.ask(hub.Request{Operation: hub.RemovePod, Pod: p.pod})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// With returns the way to run a program in the Pod, with these mounts.
func (p *Pod) With(mounts []proc.Mount) proc.Launcher { return launcher{p, mounts} }

type launcher struct {
	pod    *Pod
	mounts []proc.Mount
}

func (l launcher) Launch(cmd *exec.Cmd) (int, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()
	orNull := func(stream any) *os.File {
		if file, ok := stream.(*os.File); ok {
			return file
		}
		return null
	}
	program := hub.Program{Path: cmd.Path, Args: cmd.Args, Env: cmd.Env, Dir: cmd.Dir, Mounts: map[string]string{}}
	for _, m := range l.mounts {
		program.Mounts[m.Target] = m.Source
	}
	return l.pod.launch(program, append([]*os.File{orNull(cmd.Stdin), orNull(cmd.Stdout), orNull(cmd.Stderr)}, cmd.ExtraFiles...)...)
}

func (p *Pod) launch(program hub.Program, files ...*os.File) (pid int, err error) {
	const longestHostname = 63
	program.Hostname = p.spec.Hostname[:min(len(p.spec.Hostname), longestHostname)]
	program.Files = map[string]string{
		"/etc/resolv.conf":   fmt.Sprintf("search %s.svc.cluster.local svc.cluster.local cluster.local\nnameserver %s\noptions ndots:5\n", p.spec.Namespace, Gateway),
		"/etc/hosts":         fmt.Sprintf("127.0.0.1 localhost\n%s %s\n", p.spec.Address, program.Hostname),
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n", // the host's may name a resolver that is reached through a file
	}
	defer runtime.KeepAlive(files)
	var descriptors []int
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	reply, _, err := p.hub.ask(hub.Request{Operation: hub.Launch, Pod: p.pod, Program: program}, descriptors...)
	return reply.PID, err
}

var errClosed = errors.New("the sandbox is closed")
