// Package proc removes a directory once nobody uses it, even if this process is killed.
package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// Warden is a shell that waits for the end of a pipe, and then removes its directory.
type Warden struct {
	// Pipe is open for as long as the directory is in use. A child that inherits it keeps the directory too.
	Pipe *os.File
	// Done is closed when the shell has ended.
	Done <-chan struct{}
}

// Mkdir makes a private directory, whose path is absolute and random. The warden starts
// first, so there is no moment at which a kill leaves the directory behind.
func Mkdir(dir string) (*Warden, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	shell := exec.Command("/bin/sh", "-c", `while read -r _; do :; done; rm -rf "$1"`, "seatrial-warden", dir)
	shell.Stdin, shell.Dir, shell.Env = r, "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := shell.Start(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		// Whatever has that name is not ours to remove.
		_ = shell.Process.Kill()
		_ = shell.Wait()
		return nil, errors.Join(err, w.Close())
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = shell.Wait() // what counts is whether the directory is gone
	}()
	return &Warden{Pipe: w, Done: done}, nil
}
