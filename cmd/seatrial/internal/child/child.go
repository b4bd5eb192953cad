// Package child runs a person's command as a shell would: with this process's streams and signals.
// The command and the processes that it has started end with this process, also after SIGKILL.
//
// Away from a terminal, the command gets a process group of its own, and every signal is passed on to that.
// At a terminal it has to stay in this process's group to read the keyboard, and Ctrl-C reaches it directly.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
)

// grace is how long a command has to end after it was asked to.
const grace = 5 * time.Second

// guardScript reads the id of a process, or the negated id of a group, and kills that when its input ends.
// The kernel closes the pipe however this process ends. A second line says that there is nothing left to kill.
const guardScript = `
tree() { kill -s STOP "$1"; for pid in $(pgrep -P "$1"); do tree "$pid"; done; kill -s KILL "$1"; }
read -r target || exit
read -r _ && exit
case $target in -*) kill -s KILL -- "$target" ;; *) tree "$target" ;; esac`

// Run runs a command that has not been started, and returns its exit status as a shell reports it.
// When ctx ends, the command gets SIGTERM, and a little later SIGKILL.
func Run(ctx context.Context, command *exec.Cmd) (status int, err error) {
	guard, orders, err := startGuard()
	if err != nil {
		return 0, fmt.Errorf("start the shell that guards the command: %w", err)
	}
	defer func() { _, _ = orders.Close(), guard.Wait() }() // it fails if there is nothing left to kill

	atTerminal := term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: !atTerminal}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return 0, err
	}
	target := -command.Process.Pid
	if atTerminal {
		target = command.Process.Pid
		defer fmt.Fprintln(orders, "ended")
	}
	fmt.Fprintln(orders, target)

	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	stop, overdue := ctx.Done(), (<-chan time.Time)(nil)
	for {
		select { // an error from Kill says that the command has just ended
		case err := <-ended:
			return statusOf(err)
		case received := <-signals:
			if fromKeyboard := atTerminal && (received == syscall.SIGINT || received == syscall.SIGQUIT); !fromKeyboard {
				_ = syscall.Kill(target, received.(syscall.Signal))
			}
		case <-stop:
			stop, overdue = nil, time.After(grace)
			_ = syscall.Kill(target, syscall.SIGTERM)
		case <-overdue:
			_ = orders.Close()
		}
	}
}

func startGuard() (*exec.Cmd, io.WriteCloser, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of what kills this process's group
	orders, err := guard.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	return guard, orders, guard.Start()
}

func statusOf(err error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
