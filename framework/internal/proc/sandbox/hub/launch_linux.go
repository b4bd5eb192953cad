package hub

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// launch starts a program with files and a host name of its own. It spends the calling thread.
func launch(p Program, descriptors []int) (pid int, err error) {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWUTS); err != nil {
		return 0, fmt.Errorf("make a mount namespace: %w", err)
	}
	if err := unix.Sethostname([]byte(p.Hostname)); err != nil {
		return 0, fmt.Errorf("set the host name: %w", err)
	}
	if err := enterRoot(p); err != nil {
		return 0, err
	}
	// Of the hub's capabilities the program keeps the one that a container has for listening on a low port.
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("drop capabilities: %w", err)
	}
	attributes := &syscall.ProcAttr{Dir: p.Dir, Env: p.Env, Sys: &syscall.SysProcAttr{Setsid: true, AmbientCaps: []uintptr{unix.CAP_NET_BIND_SERVICE}}}
	for _, fd := range descriptors {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	if _, err := syscall.ForkExec(p.Path, p.Args, attributes); err != nil {
		return 0, fmt.Errorf("run %s in %s: %w", p.Path, p.Dir, err)
	}
	// The host's /proc counts in the owner's PID namespace. This thread has one child.
	child, _ := os.ReadFile(hostRoot + "/proc/thread-self/children")
	pid, _ = strconv.Atoi(strings.TrimSpace(string(child)))
	return pid, nil
}
