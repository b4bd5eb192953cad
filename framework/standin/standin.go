// Package standin makes simulated pods answer the operator's calls. Each function returns an option of a trial:
//
//	trial := env.Trial(t,
//		standin.HTTP("app=db", 8080, func(pod *corev1.Pod) http.Handler { return status(pod.Name) }),
//		standin.Program("app=cache", "/usr/bin/redis-server"))
//
// The first argument is a label selector, as kubectl takes it. One that selects no pod in the whole trial fails the test,
// and so does a panic in a stand-in. Of two stand-ins for one port, or two [Exec] stand-ins of one pod, the later answers.
//
// A stand-in answers only while its pod runs, and through a Service only while the pod is an endpoint.
// A call that nothing answers is refused at once, and a failure report lists it. [framework.Trial.Calls] has all calls.
//
// An operator that runs as a program in the sandbox dials addresses and cluster DNS names as it would in a cluster.
// Give a reconciler in the test process a [Dialer] or an [HTTPClient]. Where pods are not simulated, the test is skipped.
package standin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/framework/internal/standins/yamlfile"
)

func option(all ...standins.StandIn) framework.Option {
	return func(o *engine.Options) { o.StandIns = append(o.StandIns, all...) }
}

// HTTP serves a port of the selected pods, with HTTP/1 and HTTP/2. It calls handler once for each pod of each
// trial, so keep a pod's state in what that returns. The state outlasts a restart of the pod's containers.
// A client that speaks TLS gets the certificate of a Secret that the pod mounts, or else one that nobody trusts.
func HTTP(selector string, port int, handler func(pod *corev1.Pod) http.Handler) framework.Option {
	s := standins.StandIn{Origin: fmt.Sprintf("standin.HTTP(%q, %d)", selector, port), Selector: selector, Port: port}
	if handler == nil {
		return option(s)
	}
	s.HTTP = func(pod *corev1.Pod) standins.Handler {
		made := handler(pod)
		if made == nil {
			return nil
		}
		return func(w http.ResponseWriter, r *http.Request, _ *corev1.Pod) error {
			made.ServeHTTP(w, r)
			return nil
		}
	}
	return option(s)
}

// TCP calls serve for each connection to a port of the selected pods, on a goroutine of its own.
// The connection is closed when serve returns or the pod stops.
func TCP(selector string, port int, serve func(pod *corev1.Pod, conn net.Conn)) framework.Option {
	s := standins.StandIn{Origin: fmt.Sprintf("standin.TCP(%q, %d)", selector, port), Selector: selector, Port: port}
	if serve != nil {
		s.TCP = func(pod *corev1.Pod, conn net.Conn) error {
			serve(pod, conn)
			return nil
		}
	}
	return option(s)
}

// Command is what an exec asks a pod to run.
type Command struct {
	Container string
	// Args has the program first.
	Args []string
	// No stream is nil. One that the caller has not asked for is empty, or discards what is written.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// TTY says that the caller has asked for a terminal. Stderr is then Stdout.
	TTY bool
}

// ExitCode is an error with which an [Exec] stand-in ends its command.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Exec runs the commands that reach the selected pods through the API server, as from kubectl exec.
// The command succeeds if run returns nil. After an [ExitCode] it ends with that, and after any other error
// with 1 and the error's text on Stderr. The context ends when the caller hangs up or the container stops.
func Exec(selector string, run func(ctx context.Context, pod *corev1.Pod, cmd Command) error) framework.Option {
	s := standins.StandIn{Origin: fmt.Sprintf("standin.Exec(%q)", selector), Selector: selector}
	if run == nil {
		return option(s)
	}
	s.Exec = func(ctx context.Context, pod *corev1.Pod, cmd standins.Command) (int, error) {
		err := run(ctx, pod, Command(cmd))
		code, isCode := errors.AsType[ExitCode](err)
		switch {
		case code < 0 || code > 255:
			return 0, fmt.Errorf("it has returned ExitCode(%d), but an exit code is from 0 to 255", int(code))
		case err != nil && !isCode:
			_, _ = fmt.Fprintln(cmd.Stderr, err)
			return 1, nil
		}
		return int(code), nil
	}
	return option(s)
}

// Program runs an executable of this machine in each selected pod, with the arguments, the env and the mounted files of
// the container that names it, or else of the default container. The pod starts once the program listens on its probed
// or declared port. A program that exits fails the test. Without the sandbox, the test is skipped.
func Program(selector, path string) framework.Option {
	return option(standins.StandIn{Origin: fmt.Sprintf("standin.Program(%q, %q)", selector, path), Selector: selector, Program: &standins.Program{Path: path}})
}

// FromFile reads stand-ins from a YAML file:
//
//	standIns:
//	- selector: app=db
//	  http: {port: 8080, path: /status, body: '{"name": "{{ .metadata.name }}"}'}
//	- selector: app=db
//	  exec: {command: "redis-cli ping", stdout: "PONG\n"}
//
// Its error has the file and the line of each problem.
func FromFile(path string) (framework.Option, error) {
	all, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return option(all...), nil
}
