package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// start runs the command line, and kills it if it is still there when a test would be thought to hang.
func start(t *testing.T, env []string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	command, stderr := exec.CommandContext(ctx, "seatrial", args...), new(bytes.Buffer)
	command.Stderr, command.Env = stderr, append(os.Environ(), env...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return command, stderr
}

func TestASignalEndsACommandThatReads(t *testing.T) {
	for _, args := range [][]string{{"check"}, {"render"}, {"run"}, {"report", t.TempDir(), "--jobs"}} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			t.Run(args[0]+"/"+signal.String(), func(t *testing.T) {
				g := NewWithT(t)
				fifo := filepath.Join(t.TempDir(), "endless")
				g.Expect(syscall.Mkfifo(fifo, 0o600)).To(Succeed())
				command, stderr := start(t, nil, append(args, fifo)...)
				writer, err := os.OpenFile(fifo, os.O_WRONLY, 0) // returns once the command has opened its end
				g.Expect(err).NotTo(HaveOccurred())
				defer writer.Close()

				g.Expect(command.Process.Signal(signal)).To(Succeed())
				g.Expect(command.Wait()).To(HaveOccurred())
				g.Expect(command.ProcessState.ExitCode()).To(Equal(128 + int(signal)))
				g.Expect(stderr.String()).To(ContainSubstring("stopped by a signal"))
			})
		}
	}
}

func TestRunCleansUpBeforeASignalEndsIt(t *testing.T) {
	g := NewWithT(t)
	tmp, err := os.MkdirTemp("", "tmp") //nolint:usetesting // t.TempDir is too long for a socket
	g.Expect(err).NotTo(HaveOccurred())
	defer os.RemoveAll(tmp)
	command, stderr := start(t, []string{"TMPDIR=" + tmp, "SEATRIAL_BACKEND=envtest", "SEATRIAL_WARM=false"}, "run", "starter/cluster.yaml")
	g.Eventually(filepath.Glob, time.Minute).WithArguments(filepath.Join(tmp, "*", "etcd.log")).ShouldNot(BeEmpty())

	g.Expect(command.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Expect(command.Wait()).To(MatchError("exit status 143"))
	g.Expect(stderr.String()).To(HaveSuffix("stopped by a signal (terminated)\n"))
	g.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestNightlyLetsTheTestsTidyUpAndReports(t *testing.T) {
	const test = `package m

import (
	"os"
	"os/signal"
	"testing"
)

func TestWaits(*testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	os.WriteFile("began", nil, 0o600)
	<-signals
	os.WriteFile("tidied", nil, 0o600)
}`
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	g.Expect([]error{os.WriteFile("go.mod", []byte("module m"), 0o600), os.WriteFile("m_test.go", []byte(test), 0o600)}).To(HaveEach(Succeed()))
	command, _ := start(t, nil, "nightly", "--k8s", "1.33,1.34", "--out", "out")
	g.Eventually("began", time.Minute).Should(BeAnExistingFile())
	g.Expect(os.ReadFile("out/results.json")).To(ContainSubstring(`"status": "fail"`), "a run that is killed must not leave an earlier pass")

	g.Expect(command.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Expect(command.Wait()).To(MatchError("exit status 143"))
	g.Expect("tidied").To(BeAnExistingFile())
	g.Expect(os.ReadFile("out/summary.md")).To(ContainSubstring("The job was interrupted."))
	g.Expect("out/default-1.34/output.log").NotTo(BeAnExistingFile())
}

func TestVerifyReportsWhatItHasFoundWhenASignalEndsIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the checks on the sample operator")
	}
	g := NewWithT(t)
	step := filepath.Join(t.TempDir(), "step.yaml")
	g.Expect(os.WriteFile(step, []byte("{apiVersion: cache.example.com/v1, kind: Memcached, metadata: {name: sample}, spec: {size: 1}}"), 0o600)).To(Succeed())
	command := exec.CommandContext(t.Context(), "seatrial", "verify", "--install", "../../suites/operator/dist/install.yaml", "--operator", "../../suites/operator/cmd",
		"--env", "PLANTED_BUG=finalizer-cleans-nothing", "--check", "LeavesNothing,SelfHealing,CrashSafe", step)
	stdout, stderr := new(bytes.Buffer), gbytes.NewBuffer()
	command.Stdout, command.Stderr = stdout, stderr
	g.Expect(command.Start()).To(Succeed())
	g.Eventually(stderr, 5*time.Minute).Should(gbytes.Say("LeavesNothing has found"))

	g.Expect(command.Process.Signal(syscall.SIGINT)).To(Succeed())
	g.Expect(command.Wait()).To(MatchError("exit status 130"))
	g.Expect(stdout.String()).To(And(ContainSubstring("[LeavesNothing leavesnothing-"), ContainSubstring("CrashSafe could not tell: it was not run: the command was interrupted")))
}
