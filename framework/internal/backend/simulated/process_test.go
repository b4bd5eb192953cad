package simulated_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/gomega/gcustom"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
)

// The short run has only the ends that come early in a start. The tests of package proc have the others, with cheap children.
func TestNothingOutlivesTheProcess(t *testing.T) {
	whenOpen := func(end func(*child)) func(*testing.T, *child, string) {
		return func(t *testing.T, c *child, temp string) {
			c.expect("open")
			if pidOf(temp, binaries.Scheduler) == 0 {
				t.Fatal("the test cannot see the processes that it is to check")
			}
			end(c)
		}
	}
	killAt := func(program string) func(*testing.T, *child, string) {
		return func(t *testing.T, c *child, temp string) {
			until(t, program, func() bool { return pidOf(temp, program) != 0 })
			c.signal(syscall.SIGKILL)
		}
	}
	for name, end := range map[string]func(*testing.T, *child, string){
		"Ctrl-C":                        whenOpen(func(c *child) { c.signal(syscall.SIGINT) }),
		"SIGKILL":                       whenOpen(func(c *child) { c.signal(syscall.SIGKILL) }),
		"panic":                         whenOpen(func(c *child) { c.order("panic"); c.expect("panic: as ordered") }),
		"exit with no Stop":             whenOpen(func(c *child) { c.order("exit") }),
		"SIGKILL during Stop":           whenOpen(func(c *child) { c.order("stop"); c.signal(syscall.SIGKILL) }),
		"SIGKILL as etcd starts":        killAt(binaries.Etcd),
		"SIGKILL as the scheduler does": killAt(binaries.Scheduler),
		"SIGKILL as the controllers do": killAt(binaries.ControllerManager),
		"SIGKILL as the directory comes": func(t *testing.T, c *child, temp string) {
			for len(leftovers(temp)) == 0 && t.Context().Err() == nil {
			}
			c.signal(syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "SIGKILL as etcd starts" && name != "SIGKILL as the directory comes" {
				skipIfShort(t)
			}
			t.Parallel()
			temp := roomyTemp(t)
			end(t, spawn(t, temp, 10*time.Minute), temp)
			awaitClean(t, temp)
		})
	}
	t.Run("test timeout", func(t *testing.T) {
		skipIfShort(t)
		t.Parallel()
		temp := roomyTemp(t)
		spawn(t, temp, 3*time.Second).expect("panic: test timed out")
		awaitClean(t, temp)
	})
}

func TestAKilledFirstRunLeavesNoDownloadBehind(t *testing.T) {
	t.Parallel()
	temp, path := roomyTemp(t), t.TempDir()
	cache := filepath.Join(temp, "k8s")
	endless := "#!/bin/sh\nwhile [ \"$1\" != --prefix ]; do shift; done\n: >\"$2\"\nexec tail -f \"$2\"\n"
	must(t, writeScript(filepath.Join(path, "micromamba"), endless))
	c := spawn(t, t.TempDir(), 10*time.Minute, "SEATRIAL_ASSETS=", "KUBEBUILDER_ASSETS=", "SEATRIAL_CACHE="+temp, "PATH="+path+":/usr/bin:/bin")
	until(t, "the download", func() bool { return len(processes("tail -f "+cache)) > 0 })
	must(t, c.cmd.Process.Kill())
	until(t, "only the lock to be left", func() bool {
		left := leftovers(cache)
		return len(left) == 1 && strings.HasSuffix(left[0], ".lock")
	})
}

// writeScript keeps other tests from forking meanwhile, which would make the file too busy to run.
func writeScript(file, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(file, []byte(text), 0o700)
}

func TestAControlPlaneIsPrivateIgnoresItsSurroundingsAndStopsWhole(t *testing.T) {
	t.Parallel()
	temp, nowhere := roomyTemp(t), filepath.Join(t.TempDir(), "absent")
	c := spawn(t, temp, 10*time.Minute,
		"SEATRIAL_ASSETS="+linkBinaries(t, binaries.Etcd, binaries.APIServer, binaries.ControllerManager, binaries.Scheduler),
		"USE_EXISTING_CLUSTER=true", "KUBECONFIG="+nowhere, "KUBEBUILDER_ASSETS="+nowhere, "TEST_ASSET_ETCD="+nowhere,
		"TEST_ASSET_KUBE_APISERVER="+nowhere, "KUBEBUILDER_CONTROLPLANE_START_TIMEOUT=1ns", "ETCD_DATA_DIR="+nowhere, "PATH="+nowhere)
	c.expect("open")

	must(t, filepath.WalkDir(temp, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // etcd's temporary files come and go
		}
		public := entry.Type() == fs.ModeSymlink || strings.HasSuffix(path, ".crt")
		if info, err := entry.Info(); err == nil && !public && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return nil
	}))
	if _, err := os.Stat("/proc/net/tcp"); err == nil {
		for program, want := range map[string]string{binaries.Etcd: "", binaries.APIServer: "0100007F", binaries.ControllerManager: "", binaries.Scheduler: ""} {
			if got := strings.Join(listeners(pidOf(temp, program)), " "); got != want {
				t.Errorf("%s listens on %q, want %q", program, got, want)
			}
		}
	}

	c.order("stop")
	if left := c.expect("stopped"); left != "[]" {
		t.Errorf("after Stop there was still %s", left)
	}
	c.expect("PASS")
}

// listeners returns the TCP addresses that a process listens on, as Linux writes them.
func listeners(pid int) []string {
	sockets := map[string]bool{}
	fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, fd := range fds {
		target, _ := os.Readlink(fd)
		sockets[target] = true
	}
	var addresses []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if f := strings.Fields(line); len(f) > 9 && f[3] == "0A" && sockets["socket:["+f[9]+"]"] {
				addresses = append(addresses, strings.Split(f[1], ":")[0])
			}
		}
	}
	return addresses
}

func TestAClientWithNoCredentialsIsRefused(t *testing.T) {
	tr := open(t)
	_, err := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(tr.Config())).CoreV1().Secrets("").List(tr.ctx, metav1.ListOptions{})
	wantError(t, err, "forbidden")
}

func wantError(tb testing.TB, err error, pattern string) {
	tb.Helper()
	if err == nil || !regexp.MustCompile("(?s)"+pattern).MatchString(err.Error()) {
		tb.Fatalf("got error %v, want one that matches %q", err, pattern)
	}
}

func TestADeadControlPlaneSaysHowItDied(t *testing.T) {
	for _, program := range []string{binaries.Etcd, binaries.APIServer} {
		t.Run(program, func(t *testing.T) {
			if program == binaries.Etcd {
				skipIfShort(t)
			}
			temp, logs := roomyTemp(t), t.TempDir()
			t.Setenv("TMPDIR", temp)
			started := startBackend(t, options())
			tr := openOn(t, started, backend.Request{})
			must(t, syscall.Kill(pidOf(temp, program), syscall.SIGKILL))
			select {
			case <-tr.Alive().Done():
			case <-tr.ctx.Done():
			}
			want := program + ` ended with exit status 137 \(signal: killed\); its log ends:\n  \S`
			wantError(t, context.Cause(tr.Alive()), want)
			_, err := started.Open(tr.ctx, backend.Request{Namespace: freshName()})
			wantError(t, err, want)

			must(t, tr.SaveLogs(tr.ctx, logs))
			if log, _ := os.ReadFile(filepath.Join(logs, binaries.APIServer+".log")); !strings.Contains(string(log), "Serving securely") {
				t.Errorf("the saved log is %q", log)
			}
			must(t, started.Stop(tr.ctx))
			if left := leftovers(temp); len(left) > 0 {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestAWaitEndsWithTheControlPlane(t *testing.T) {
	for _, program := range []string{binaries.Etcd, binaries.APIServer} {
		t.Run(program, func(t *testing.T) {
			if program == binaries.APIServer {
				skipIfShort(t)
			}
			temp := roomyTemp(t)
			t.Setenv("TMPDIR", temp)
			t.Setenv("SEATRIAL_WARM", "false")
			env := framework.NewEnv(envtest.Bare())
			t.Cleanup(func() { must(t, env.Stop(context.WithoutCancel(t.Context()))) })
			s := framework.Run(t, env, &corev1.ConfigMap{ObjectMeta: named("witness")})

			// The matcher's first call shows that the wait has begun. Nothing but the death can end it.
			kill := sync.OnceValue(func() error { return syscall.Kill(pidOf(temp, program), syscall.SIGKILL) })
			never := gcustom.MakeMatcher(func(*corev1.ConfigMap) (bool, error) { return false, kill() })
			_, err := s.ConfigMap("witness").Within(24*time.Hour).TryShould(t.Context(), never)
			wantError(t, err, program+` ended with exit status 137 \(signal: killed\); its log ends:\n +\S`)
		})
	}
}

func TestAFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	broken := func(program string) func(*testing.T, *backend.Options, context.CancelFunc) {
		return func(t *testing.T, opts *backend.Options, _ context.CancelFunc) {
			opts.Settings.Assets = linkBinaries(t, binaries.Etcd, binaries.APIServer, binaries.ControllerManager, binaries.Scheduler)
			file := filepath.Join(opts.Settings.Assets, program)
			must(t, os.Remove(file))
			must(t, writeScript(file, "#!/bin/sh\necho no luck >&2\nexit 3\n"))
		}
	}
	for name, c := range map[string]struct {
		arrange func(*testing.T, *backend.Options, context.CancelFunc)
		want    string
	}{
		"etcd":        {broken(binaries.Etcd), "etcd ended with exit status 3.*no luck"},
		"API server":  {broken(binaries.APIServer), "kube-apiserver ended with exit status 3.*no luck"},
		"controllers": {broken(binaries.ControllerManager), "kube-controller-manager ended with exit status 3.*no luck"},
		"another version": {func(t *testing.T, opts *backend.Options, _ context.CancelFunc) {
			opts.Settings.Assets, opts.Settings.K8sVersion = installed(t).Dir, "1.3"
		}, `is v1\.3\d.*but Kubernetes 1.3 was asked for; unset SEATRIAL_ASSETS`},
		"an invalid CRD": {func(_ *testing.T, opts *backend.Options, _ context.CancelFunc) {
			opts.CRDs = append(opts.CRDs, crd("Bad"))
			opts.CRDs[0].Spec.Scope = "Galaxy"
		}, "install CRD bads.example.test.*Galaxy"},
		"cancelled": {func(_ *testing.T, _ *backend.Options, cancel context.CancelFunc) {
			time.AfterFunc(300*time.Millisecond, cancel)
		}, "context canceled"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "controllers" || name == "another version" || name == "an invalid CRD" {
				skipIfShort(t) // these fail only once the API server is up
			}
			opts, temp := options(), roomyTemp(t)
			opts.Settings.Assets = installed(t).Dir
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c.arrange(t, &opts, cancel)
			t.Setenv("TMPDIR", temp)
			_, err := simulated.Backend{}.Start(ctx, opts)
			wantError(t, err, c.want)
			if left := leftovers(temp); len(left) > 0 {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestItRunsBareAndSaysSo(t *testing.T) {
	skipIfShort(t)
	opts := options(crd("Widget"))
	var said strings.Builder
	opts.Settings.Assets, opts.Settings.KubebuilderAssets, opts.Progress = "", linkBinaries(t, binaries.Etcd, binaries.APIServer), &said
	// Too long a path for etcd's socket, too.
	deep := filepath.Join(t.TempDir(), strings.Repeat("d", 120))
	must(t, os.Mkdir(deep, 0o700))
	t.Setenv("TMPDIR", deep)

	started := startBackend(t, opts)
	why := started.Lacks(backend.Pods)
	if !strings.Contains(why, "(KUBEBUILDER_ASSETS) has no kube-controller-manager or kube-scheduler") || !strings.Contains(said.String(), why) {
		t.Errorf("it lacks pods because %q, and said %q", why, said.String())
	}
	tr := openOn(t, started, backend.Request{})
	if tr.Kubelet() != nil || started.Lacks(backend.PodControl) == "" {
		t.Error("it offers pod control")
	}
	tr.create(custom("Widget", "w"))
	must(t, tr.Close(tr.ctx))
	tr.awaitGone(custom("Widget", "w"))
	tr.awaitGone(&corev1.Namespace{ObjectMeta: named(tr.namespace)})
}
