package simulated_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/internal/settings"
)

const roleVariable = "SIMULATED_TEST_CHILD"

// TestChild is the test run that other tests start, steer through its input, and kill.
func TestChild(t *testing.T) {
	if os.Getenv(roleVariable) == "" {
		t.Skip("runs only as a child of another test")
	}
	s, err := settings.Load()
	must(t, err)
	ctx, name := t.Context(), freshName()
	started, err := simulated.Backend{}.Start(ctx, backend.Options{Settings: s, Progress: io.Discard})
	must(t, err)
	place, err := started.Open(ctx, backend.Request{Namespace: name})
	must(t, err)
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{trialname.Label: name}}}
	_, err = kubernetes.NewForConfigOrDie(place.Config()).RbacV1().ClusterRoles().Create(ctx, role, metav1.CreateOptions{})
	must(t, err)
	fmt.Println("open", name)

	var order string
	_, _ = fmt.Scanln(&order)
	switch order {
	case "panic":
		panic("as ordered")
	case "exit":
		syscall.Exit(0)
	case "keep":
		kept, err := place.Keep(ctx)
		must(t, err)
		fmt.Printf("kubeconfig %s\nremove %s\n", kept.Kubeconfig, kept.Remove)
		must(t, started.Stop(ctx))
	case "stop":
		must(t, started.Stop(ctx))
		goleak.VerifyNone(t)
		fmt.Println("stopped", leftovers(os.TempDir()))
	}
}

type child struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Scanner
}

// roomyTemp returns a directory whose path a shell would mangle, and which is short enough to hold a socket.
func roomyTemp(tb testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", `it's a $dir, x=*`) //nolint:usetesting // the path of TempDir is too long
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func installed(tb testing.TB) binaries.Set {
	bin, err := binaries.Find(tb.Context(), options().Settings, binaries.Full, io.Discard)
	must(tb, err)
	return bin
}

// linkBinaries returns a directory that has only these programs.
func linkBinaries(tb testing.TB, programs ...string) string {
	dir := filepath.Join(tb.TempDir(), "some bin")
	must(tb, os.Mkdir(dir, 0o700))
	for _, program := range programs {
		must(tb, os.Symlink(installed(tb).Path(program), filepath.Join(dir, program)))
	}
	return dir
}

func spawn(t *testing.T, temp string, timeout time.Duration, env ...string) *child {
	cmd := exec.Command(os.Args[0], "-test.run=^TestChild$", "-test.timeout="+timeout.String())
	cmd.Env = append(os.Environ(), roleVariable+"=1", "TMPDIR="+temp, "SEATRIAL_WARM=", "SEATRIAL_ASSETS="+installed(t).Dir)
	cmd.Env = append(cmd.Env, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return &child{t, cmd, input, bufio.NewScanner(output)}
}

// expect returns the rest of the first line that starts so.
func (c *child) expect(start string) string {
	c.t.Helper()
	var seen []string
	for c.output.Scan() {
		if rest, ok := strings.CutPrefix(c.output.Text(), start); ok {
			return strings.TrimSpace(rest)
		}
		seen = append(seen, c.output.Text())
	}
	c.t.Fatalf("the child never said %q, only:\n%s", start, strings.Join(seen, "\n"))
	return ""
}

func (c *child) order(word string) { fmt.Fprintln(c.input, word) }

// signal reaches the child's whole process group, as a terminal's Ctrl-C does.
func (c *child) signal(s syscall.Signal) { must(c.t, syscall.Kill(-c.cmd.Process.Pid, s)) }

// processes returns the command lines that mention a path, by process id.
func processes(path string) map[int]string {
	found := map[int]string{}
	lines := map[string]string{}
	if files, _ := filepath.Glob("/proc/[0-9]*/cmdline"); len(files) > 0 {
		for _, file := range files {
			text, _ := os.ReadFile(file)
			lines[strings.Split(file, "/")[2]] = strings.ReplaceAll(string(text), "\x00", " ")
		}
	} else {
		out, _ := exec.Command("ps", "-axww", "-o", "pid=,command=").Output()
		for line := range strings.Lines(string(out)) {
			pid, command, _ := strings.Cut(strings.TrimSpace(line), " ")
			lines[pid] = command
		}
	}
	for pid, command := range lines {
		if id, err := strconv.Atoi(pid); err == nil && strings.Contains(command, path) {
			found[id] = command
		}
	}
	return found
}

func leftovers(temp string) []string {
	var left []string
	for _, command := range processes(temp) {
		left = append(left, command)
	}
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	return left
}

// until polls, as processes and files of others give no events.
func until(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	err := wait.PollUntilContextTimeout(tb.Context(), 20*time.Millisecond, patience, true, func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		tb.Fatalf("gave up waiting for %s", what)
	}
}

func awaitClean(t *testing.T, temp string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("left: %q", leftovers(temp))
		}
	}()
	until(t, "everything to go", func() bool { return len(leftovers(temp)) == 0 })
}

// pidOf finds a program of the one control plane that runs in temp, or returns 0.
func pidOf(temp, program string) int {
	for pid, command := range processes(temp) {
		if strings.HasPrefix(command, temp) && strings.Contains(command, "/bin/"+program+" ") {
			return pid
		}
	}
	return 0
}
