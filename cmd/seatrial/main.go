// Command seatrial checks, renders and runs cluster configs without any Go.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/output"
)

// The exit statuses.
const (
	exitOK      = 0
	exitRefused = 1   // the input was read, and is wrong or did not get ready
	exitUsage   = 2   // a wrong call, or a file that cannot be read or written
	exitSignal  = 128 // plus the number of the signal, as shells have it
)

// refusal is an error that ends the command with exitRefused. Any other error ends it with exitUsage.
type refusal struct{ error }

// errReported ends a command with exitRefused when it has already said why.
var errReported = refusal{errors.New("")}

// exitStatus ends a command with the status of a program that it has run.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// version is set for the release archives. With go install, the module's version stands in.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func main() {
	fitAddressLimit()
	os.Exit(execute())
}

func execute() int {
	out := &checkedWriter{Writer: os.Stdout}
	root := &cobra.Command{
		Use:           "seatrial",
		Short:         "Test Kubernetes cluster configs before they go to sea",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newInitCommand(), newCheckCommand(), newRenderCommand(), newRunCommand(), newVerifyCommand(), newExecCommand(),
		newUpCommand(), newStatusCommand(), newDownCommand(), newNightlyCommand(), newReportCommand())
	root.SetOut(out)
	stoppedBy, err := interruptibly(root.ExecuteContext)
	switch {
	case stoppedBy != 0:
		if !errors.Is(err, context.Canceled) {
			complain(err)
		}
		complain(fmt.Errorf("stopped by a signal (%s)", stoppedBy))
		return exitSignal + int(stoppedBy)
	case out.err != nil && !errors.Is(err, out.err):
		complain(err)
		err = out.err
	case err == nil:
		return exitOK
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	complain(err)
	if errors.As(err, new(refusal)) {
		return exitRefused
	}
	return exitUsage
}

func complain(err error) {
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "seatrial:", output.Lines(err.Error()))
	}
}

// checkedWriter remembers a write that failed, so that no command can lose its output and still succeed.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}
