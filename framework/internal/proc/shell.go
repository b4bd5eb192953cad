package proc

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

//go:embed supervisor.sh
var script string

// SystemPath returns an entry for an environment, with which the system's own commands are found whatever PATH holds.
func SystemPath() string { return "PATH=/usr/bin:/bin:" + os.Getenv("PATH") }

// shell returns a command that calls a function of the script. It runs in a session of
// its own, so that a Ctrl-C, which ends the owner, does not end those who clean up after it.
func shell(call ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-s"}, call...)...)
	cmd.Dir, cmd.Env = "/", []string{SystemPath()}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// withScript starts a shell, and feeds the script through a pipe, which keeps it out of the process list. The script fits
// in the pipe's buffer and is written first, so a shell gets all of it even if this process is killed.
func withScript(cmd *exec.Cmd, start func() error) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = w.WriteString(script)
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	cmd.Stdin = r
	return start()
}
