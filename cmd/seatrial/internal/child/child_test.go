package child

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestASignalReachesEveryDescendant(t *testing.T) {
	const nested = `sh -c 'echo ready; exec sleep 60'; :`
	stop := func(cancel func()) error { cancel(); return nil }
	send := func(signal syscall.Signal) func(func()) error {
		return func(func()) error { return syscall.Kill(os.Getpid(), signal) }
	}
	for name, c := range map[string]struct {
		script     string
		atTerminal bool
		end        func(cancel func()) error
		status     int
	}{
		"a stop at a terminal":         {nested, true, stop, 143},
		"SIGTERM at a terminal":        {nested, true, send(syscall.SIGTERM), 143},
		"SIGINT at a terminal":         {nested, true, send(syscall.SIGINT), 130},
		"a child that ignores SIGTERM": {`sh -c 'trap "" TERM; echo ready; exec sleep 60'; :`, true, stop, 143},
		"a child with its own group":   {`bash -c 'set -m; sleep 60 & echo ready; wait'; :`, false, stop, 143},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			output, input, err := os.Pipe()
			g.Expect(err).NotTo(HaveOccurred())
			defer output.Close()
			g.Expect(output.SetReadDeadline(time.Now().Add(30 * time.Second))).To(Succeed())
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			command, status := exec.Command("sh", "-c", c.script), make(chan int, 1)
			command.Stdout = input
			go func() {
				defer input.Close()
				code, _ := run(ctx, command, c.atTerminal, nil) // after an error the status is wrong too
				status <- code
			}()
			reader := bufio.NewReader(output)
			g.Expect(reader.ReadString('\n')).To(Equal("ready\n"))
			g.Expect(c.end(cancel)).To(Succeed())
			g.Expect(io.ReadAll(reader)).To(BeEmpty(), "the output ends with the last process that holds it")
			g.Expect(<-status).To(Equal(c.status))
		})
	}
}

func TestTheWitnessTellsOfEachSignalOnce(t *testing.T) {
	g := NewWithT(t)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT) // as run does, or a shell would inherit an ignored SIGINT
	defer signal.Stop(signals)
	var w witness
	w.start()
	defer w.stop()
	g.Expect(w.wasSignalled()).To(BeFalse())
	g.Expect(w.shell.Process.Signal(syscall.SIGINT)).To(Succeed())
	g.Expect(w.wasSignalled()).To(BeTrue())
	g.Expect(w.wasSignalled()).To(BeFalse())
}
