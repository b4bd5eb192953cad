package standins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// StandIn is one thing that some pods do. It has one of HTTP, TCP, Exec, Sidecar and Program.
// An error from any of its functions fails the trial. It holds no state, so trials can share it.
type StandIn struct {
	// Origin names it in messages: the call that made it, or its file and line.
	Origin   string
	Selector string
	Port     int // for HTTP and TCP

	// HTTP is called once for each pod.
	HTTP func(*corev1.Pod) Handler
	TCP  func(*corev1.Pod, net.Conn) error
	Exec func(context.Context, *corev1.Pod, Command) (exitCode int, err error)
	// Knows limits Exec to some commands. They have no streams yet. It may be nil.
	Knows   func(*corev1.Pod, Command) bool
	Sidecar func(context.Context, *Sidecar) error
	Program *Program

	selector labels.Selector
}

// Handler serves a request to a pod. It returns [ErrNoReply], having written nothing, for one that it does not know.
type Handler func(http.ResponseWriter, *http.Request, *corev1.Pod) error

// ErrNoReply makes an HTTP request one that nothing has answered.
var ErrNoReply = errors.New("no reply")

// Command has the same fields as standin.Command, which documents them.
type Command struct {
	Container      string
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	TTY            bool
}

// Program is an executable that runs in the place of a container's image.
type Program struct {
	Path string
	// Container may be empty, for the one that runs a program of that name, or else the pod's default.
	Container string
	// Args, if it is not nil, gives the arguments in place of the container's.
	Args func(*corev1.Pod) ([]string, error)
}

// Checked returns the stand-in ready for use, or what is wrong with it.
func (s StandIn) Checked() (_ StandIn, err error) {
	if s.selector, err = labels.Parse(s.Selector); err != nil {
		return s, fmt.Errorf("%q is no label selector, such as app=db: %w", s.Selector, err)
	}
	switch {
	case s.listens() && (s.Port < 1 || s.Port > math.MaxUint16):
		return s, fmt.Errorf("a port is from 1 to %d", math.MaxUint16)
	case s.Program != nil:
		program := *s.Program
		if program.Path, err = exec.LookPath(program.Path); err == nil {
			program.Path, err = filepath.Abs(program.Path)
		}
		s.Program = &program
	case !s.listens() && s.Exec == nil && s.Sidecar == nil:
		return s, errors.New("the function is nil")
	}
	return s, err
}

func (s *StandIn) listens() bool { return s.HTTP != nil || s.TCP != nil }

// Networked reports whether the stand-in is reached by a connection.
func (s StandIn) Networked() bool { return s.listens() || s.Program != nil }

func (s *StandIn) selects(pod *corev1.Pod) bool { return s.selector.Matches(labels.Set(pod.Labels)) }
