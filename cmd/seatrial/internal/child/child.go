// Package child runs a person's command as a shell would: with this process's streams and signals.
// The command and the processes that it has started end with this process, also after SIGKILL.
//
// Away from a terminal, the command gets a process group of its own. At a terminal it has to stay in this process's
// group to read the keyboard, and Ctrl-C reaches it directly. Any other signal is passed on to it and its descendants.
package child

import (
	"cmp"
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

// guardScript reads the id of a process, which is negated if it leads a group. When its input ends, it kills that with its
// descendants and its group. The kernel closes the pipe however this process ends. A second line says that the process has ended.
const guardScript = `
tree() { kill -s STOP "$1"; for pid in $(pgrep -P "$1"); do tree "$pid"; done; kill -s KILL "$1"; }
read -r target || exit
read -r _ || tree "${target#-}"
case $target in -*) kill -s KILL -- "$target" ;; esac`

// Run runs a command that has not been started, and returns its exit status as a shell reports it. The command keeps the outputs that it has.
// When ctx ends, the command gets SIGTERM, and a little later SIGKILL.
func Run(ctx context.Context, command *exec.Cmd) (status int, err error) {
	return run(ctx, attached(command), atTerminal(), nil)
}

// RunInterrupting is [Run] for a command that tidies up only after SIGINT, as go test does. It gets that in place of SIGTERM and SIGHUP.
func RunInterrupting(ctx context.Context, command *exec.Cmd) (status int, err error) {
	return run(ctx, attached(command), atTerminal(), map[syscall.Signal]syscall.Signal{syscall.SIGTERM: syscall.SIGINT, syscall.SIGHUP: syscall.SIGINT})
}

func attached(command *exec.Cmd) *exec.Cmd {
	command.Stdin = os.Stdin
	command.Stdout, command.Stderr = cmp.Or(command.Stdout, io.Writer(os.Stdout)), cmp.Or(command.Stderr, io.Writer(os.Stderr))
	return command
}

func atTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
}

func run(ctx context.Context, command *exec.Cmd, atTerminal bool, instead map[syscall.Signal]syscall.Signal) (status int, err error) {
	guard, orders, err := startGuard()
	if err != nil {
		return 0, fmt.Errorf("start the shell that guards the command: %w", err)
	}
	defer func() { _, _ = orders.Close(), guard.Wait() }() // it fails if there is nothing left to kill

	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: !atTerminal}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	var keyboard witness
	if atTerminal {
		keyboard.start()
		defer keyboard.stop()
	}
	gate, err := startAtGate(command)
	if err != nil {
		return 0, err
	}
	family := family{top: command.Process.Pid, grouped: !atTerminal}
	defer family.killTerminated()
	fmt.Fprintln(orders, family.target())
	defer fmt.Fprintln(orders, "ended")
	if err := gate.open(); err != nil {
		return 0, err
	}

	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	stop, overdue := ctx.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case err := <-ended:
			return statusOf(err)
		case received := <-signals:
			if fromKeyboard := (received == syscall.SIGINT || received == syscall.SIGQUIT) && keyboard.wasSignalled(); !fromKeyboard {
				family.signal(cmp.Or(instead[received.(syscall.Signal)], received.(syscall.Signal)))
			}
		case <-stop:
			stop, overdue = nil, time.After(grace)
			family.signal(syscall.SIGTERM)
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
