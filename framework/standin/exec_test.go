package standin_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
)

const spdy, webSocket = "SPDY", "WebSocket"

func execIn(ctx context.Context, config *rest.Config, protocol string, pod *corev1.Pod, stdin string, command ...string) (stdout, stderr string, err error) {
	options := &corev1.PodExecOptions{Container: "main", Command: command, Stdin: stdin != "", Stdout: true, Stderr: true}
	url := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient().Post().
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").VersionedParams(options, scheme.ParameterCodec).URL()
	executor, err := remotecommand.NewSPDYExecutor(config, http.MethodPost, url)
	if protocol == webSocket {
		executor, err = remotecommand.NewWebSocketExecutor(config, http.MethodGet, url.String())
	}
	if err != nil {
		return "", "", err
	}
	var out, errOut strings.Builder
	streams := remotecommand.StreamOptions{Stdout: &out, Stderr: &errOut}
	if options.Stdin {
		streams.Stdin = strings.NewReader(stdin)
	}
	if err = executor.StreamWithContext(ctx, streams); ctx.Err() != nil {
		return "", "", err // the streams may still be written to
	}
	return out.String(), errOut.String(), err
}

var shell = standin.Exec("app=db", func(_ context.Context, pod *corev1.Pod, cmd standin.Command) (err error) {
	switch cmd.Args[0] {
	case "cat":
		_, err = io.Copy(cmd.Stdout, cmd.Stdin)
	case "hostname":
		fmt.Fprint(cmd.Stdout, pod.Name, "/", cmd.Container)
	case "exit":
		fmt.Fprint(cmd.Stderr, "leaving")
		err = fmt.Errorf("wrapped: %w", standin.ExitCode(42))
	default:
		err = errors.New(cmd.Args[0] + ": not found")
	}
	return err
})

func TestExecSpeaksBothProtocols(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, shell, framework.SteerPods(framework.Exit(1), "db-1"))
	framework.Apply(trial, database(2))
	pod, crashing := podOf(t, trial, "db-0"), podOf(t, trial, "db-1")
	large := strings.Repeat("0123456789abcdef", 1<<16)
	for _, protocol := range []string{spdy, webSocket} {
		t.Run(protocol, func(t *testing.T) {
			g := NewWithT(t)
			for _, c := range []struct {
				command, stdin, stdout, stderr string
				code                           int
			}{
				{command: "hostname", stdout: "db-0/main"},
				{command: "hostname", stdin: "nobody reads this", stdout: "db-0/main"},
				{command: "cat", stdin: large, stdout: large},
				{command: "exit", stderr: "leaving", code: 42},
				{command: "vi", stderr: "vi: not found\n", code: 1},
			} {
				stdout, stderr, err := execIn(t.Context(), trial.RESTConfig(), protocol, pod, c.stdin, c.command)
				exit, exited := errors.AsType[exec.CodeExitError](err)
				if stdout != c.stdout || stderr != c.stderr || exit.Code != c.code || err != nil && !exited {
					t.Errorf("%s: got %.40q, %q and %v", c.command, stdout, stderr, err)
				}
				calls := trial.Calls()
				g.Expect(calls[len(calls)-1]).To(Equal(framework.Call{Kind: "exec", Pod: "db-0", Container: "main", Command: []string{c.command}, ExitCode: c.code}))
			}
			_, _, err := execIn(t.Context(), trial.RESTConfig(), protocol, crashing, "", "hostname")
			g.Expect(err).To(MatchError(ContainSubstring("pod db-1 does not run its container main: CrashLoopBackOff")))
		})
	}
}

func TestAReconcilerExecs(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, shell, asking(func(ctx context.Context, mgr ctrl.Manager, pod *corev1.Pod) (string, error) {
		first, _, err := execIn(ctx, mgr.GetConfig(), spdy, pod, "", "hostname")
		second, _, again := execIn(ctx, mgr.GetConfig(), webSocket, pod, "!", "cat")
		return first + second, errors.Join(err, again)
	}))
	framework.Apply(trial, database(1))
	NewWithT(t).Expect(podOf(t, trial, "db-0").Annotations).To(HaveKeyWithValue("answer", "db-0/main!"))
}

func TestACommandEndsWithItsCallerOrItsContainer(t *testing.T) {
	t.Parallel()
	began, ended := make(chan bool), make(chan bool)
	trial := env.Trial(t, standin.Exec("app=db", func(ctx context.Context, _ *corev1.Pod, _ standin.Command) error {
		began <- true
		<-ctx.Done()
		ended <- true
		return nil
	}))
	framework.Apply(trial, database(1))
	pod, config := podOf(t, trial, "db-0"), trial.RESTConfig()
	for _, protocol := range []string{spdy, webSocket} {
		ctx, hangUp := context.WithCancel(t.Context())
		for _, c := range []struct {
			ctx context.Context
			end func()
		}{{ctx, hangUp}, {t.Context(), func() { trial.FailPods() }}} {
			result := make(chan error)
			go func() {
				_, _, err := execIn(c.ctx, config, protocol, pod, "", "wait")
				result <- err
			}()
			<-began
			c.end()
			<-ended
			if err := <-result; err == nil {
				t.Errorf("%s: a command that was cut short has succeeded", protocol)
			}
		}
		trial.ReleasePods()
	}
}
