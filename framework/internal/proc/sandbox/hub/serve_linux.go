package hub

import (
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		serve(&Wire{FD: 3})
		unix.Exit(0)
	}
}

// server is the hub's state. The main thread stays in the hub's own namespaces.
type server struct {
	pods  map[netip.Addr]pod
	links int32 // how many veth pairs there have been
}

func serve(wire *Wire) {
	unix.CloseOnExec(wire.FD)
	go reap()
	s := server{pods: map[netip.Addr]pod{}}
	for {
		var request Request
		given, err := wire.Receive(&request)
		if err != nil {
			return
		}
		var reply Reply
		made, err := s.do(request, given, &reply)
		if err != nil {
			reply.Error = err.Error()
		}
		err = wire.Send(reply, made...)
		for _, fd := range append(given, made...) {
			_ = unix.Close(fd)
		}
		if err != nil {
			return
		}
	}
}

func (s *server) do(r Request, given []int, reply *Reply) (made []int, err error) {
	switch r.Operation {
	case Open:
		return nil, openHub()
	case AddPod:
		return nil, s.addPod(r.Pod)
	case RemovePod:
		return nil, s.removePod(r.Pod)
	case Socket:
		err = s.inNetworkOf(r.Pod, func() error {
			fd, err := unix.Socket(unix.AF_INET, r.Type|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, r.Protocol)
			if err == nil {
				made = []int{fd}
			}
			return err
		})
		return made, err
	case Launch:
		return nil, s.inNetworkOf(r.Pod, func() (err error) {
			reply.PID, err = launch(r.Program, given)
			return err
		})
	}
	return nil, fmt.Errorf("there is no operation %q", r.Operation)
}

func (s *server) inNetworkOf(address netip.Addr, do func() error) error {
	p, known := s.pods[address]
	if address.IsValid() && !known {
		return fmt.Errorf("the sandbox has no pod at %s", address)
	}
	return onOwnThread(func() error {
		if known {
			if err := unix.Setns(p.network, unix.CLONE_NEWNET); err != nil {
				return fmt.Errorf("enter the network of %s: %w", address, err)
			}
		}
		return do()
	})
}

// onOwnThread runs a function that changes its thread's namespaces. The thread ends with it.
func onOwnThread(do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- do()
	}()
	return <-done
}

// reap does the duty of a namespace's first process. The supervisors of package proc record the exit statuses.
func reap() {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	for range ended {
		for pid := 1; pid > 0; {
			pid, _ = unix.Wait4(-1, nil, unix.WNOHANG, nil)
		}
	}
}
