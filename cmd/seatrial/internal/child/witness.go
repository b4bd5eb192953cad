package child

import (
	"io"
	"os/exec"
)

// witness is an idle shell in this process's group. It tells a signal from the keyboard, which the whole
// group gets, from one that was sent to this process alone. Until it is started, it has seen none.
type witness struct {
	shell *exec.Cmd
	input io.Closer
}

func (w *witness) start() {
	shell := exec.Command("/bin/sh", "-c", `trap 'exit 1' INT QUIT; read -r _; exit 0`)
	if input, err := shell.StdinPipe(); err == nil && shell.Start() == nil {
		w.shell, w.input = shell, input
	}
}

// stop reports whether the shell has had SIGINT or SIGQUIT.
func (w *witness) stop() (signalled bool) {
	if w.shell == nil {
		return false
	}
	_ = w.input.Close()
	signalled, w.shell = w.shell.Wait() != nil, nil
	return signalled
}

// wasSignalled reports whether the group has had SIGINT or SIGQUIT since the last call.
func (w *witness) wasSignalled() bool {
	if w.shell == nil {
		return false
	}
	defer w.start()
	return w.stop()
}
