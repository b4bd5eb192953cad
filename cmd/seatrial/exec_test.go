package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// startExec runs a script under seatrial exec, and returns once that has printed a line.
// The rest of the output ends when the last process that holds it has.
func startExec(t *testing.T, script string) (seatrial *exec.Cmd, line string, rest io.Reader) {
	t.Helper()
	g := NewWithT(t)
	output, input, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { output.Close() })
	g.Expect(output.SetReadDeadline(time.Now().Add(5 * time.Minute))).To(Succeed())
	seatrial = exec.CommandContext(t.Context(), "seatrial", "exec", "--", "sh", "-c", script)
	seatrial.Stdout, seatrial.Stderr = input, t.Output()
	g.Expect(seatrial.Start()).To(Succeed())
	input.Close()
	reader := bufio.NewReader(output)
	line, err = reader.ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	return seatrial, strings.TrimSpace(line), reader
}

func TestNothingOfExecSurvivesSIGKILL(t *testing.T) {
	g := NewWithT(t)
	seatrial, kubeconfig, rest := startExec(t, `sleep 600 & echo "$KUBECONFIG"; wait`)
	g.Expect(kubeconfig).To(BeARegularFile())
	g.Expect(seatrial.Process.Kill()).To(Succeed())
	g.Expect(io.ReadAll(rest)).To(BeEmpty())
	g.Expect(seatrial.Wait()).To(MatchError("signal: killed"))
	g.Eventually(kubeconfig, time.Minute).ShouldNot(BeAnExistingFile(), "the directory goes after the last program of the control plane")
}

func TestExecPassesSignalsOn(t *testing.T) {
	if testing.Short() {
		t.Skip("each case starts a control plane")
	}
	for _, c := range []struct {
		signal syscall.Signal
		trap   string
		status int
	}{
		{syscall.SIGTERM, `trap 'kube has v1 Namespace default status.phase Active && exit 0' TERM`, 0}, // the cluster is still there
		{syscall.SIGINT, `trap 'exit 5' INT`, 5},
		{syscall.SIGHUP, ":", 129},
	} {
		g := NewWithT(t)
		seatrial, kubeconfig, rest := startExec(t, c.trap+`; sleep 600 & echo "$KUBECONFIG"; wait`)
		g.Expect(seatrial.Process.Signal(c.signal)).To(Succeed())
		g.Expect(io.ReadAll(rest)).To(BeEmpty())
		_ = seatrial.Wait() // the status says it all
		g.Expect(seatrial.ProcessState.ExitCode()).To(Equal(c.status), c.signal.String())
		g.Expect(kubeconfig).NotTo(BeAnExistingFile())
	}
}
