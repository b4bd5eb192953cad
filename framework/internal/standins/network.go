package standins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/internal/standins/nameserver"
)

// Config says which trial a Network is for.
type Config struct {
	// StandIns have been through [StandIn.Checked]. Of two for one port or command, the later answers.
	StandIns []StandIn
	// Namespace is the trial's first, and Home the operator's. Namespaces returns all of the trial's, or just "" if the whole cluster is.
	Namespace, Home string
	Namespaces      func() []string
	API             kubernetes.Interface
	// Client and REST are what a sidecar gets.
	Client client.Client
	REST   *rest.Config
	// Kubelet is nil where pods are not simulated. Unreachable then says why no call is answered.
	Kubelet     backend.Kubelet
	Unreachable string
	// Box is nil if the trial has no sandbox.
	Box *sandbox.Box
	// Writes returns how many writes the operator has made.
	Writes func() int
	// Limit is how long a program may take to listen.
	Limit time.Duration
	// Fatal is told when a stand-in has failed.
	Fatal func(error)
}

// Network connects a trial's callers to its stand-ins. Its methods may be called from many goroutines.
type Network struct {
	cfg       Config
	getsExecs bool // the API server passes them on to this process
	ctx       context.Context
	cancel    context.CancelFunc
	busy      sync.WaitGroup

	journal   journal
	misses    nameserver.Misses
	hub       hub
	sidecars  sidecars
	rested    atomic.Int64 // the sidecars' progress when they were last at rest
	programs  programs
	tampering tampering

	mu      sync.Mutex
	pods    map[types.UID]pod // those that have gone too
	matched map[*StandIn]bool
}

// New starts a Network. The caller closes it, also after an error.
func New(cfg Config) (*Network, error) {
	n := &Network{cfg: cfg, pods: map[types.UID]pod{}, matched: map[*StandIn]bool{}}
	n.hub.open, n.tampering.usuals = map[socket]func(){}, map[usual][]int{}
	n.ctx, n.cancel = context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	if cfg.Kubelet != nil {
		n.getsExecs = cfg.Kubelet.Use(n)
	}
	if cfg.Box == nil {
		return n, nil
	}
	return n, n.openHub()
}

// closeLimit is how long a stand-in may take to notice that the trial is over.
const closeLimit = 10 * time.Second

// Close returns when all stand-ins have ended.
func (n *Network) Close() error {
	n.mu.Lock()
	n.cancel()
	n.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		n.busy.Wait()
		close(ended)
	}()
	var err error
	select {
	case <-ended:
	case <-time.After(closeLimit):
		err = fmt.Errorf("a stand-in has not returned %s after its context ended or its connection was closed", closeLimit)
	}
	return errors.Join(err, n.programs.close())
}

// enter keeps Close waiting until n.busy.Done is called. It reports false if it is too late for that.
func (n *Network) enter() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil {
		return false
	}
	n.busy.Add(1)
	return true
}

// spawn runs a task in the background, unless the Network is closed.
func (n *Network) spawn(task func()) bool {
	if !n.enter() {
		return false
	}
	go func() {
		defer n.busy.Done()
		task()
	}()
	return true
}

// closeWith closes something when a context ends, or when the returned function is called.
func closeWith(ctx context.Context, closer io.Closer) func() {
	stop := context.AfterFunc(ctx, func() { _ = closer.Close() })
	return func() {
		stop()
		_ = closer.Close()
	}
}

func (n *Network) fail(err error) {
	if err != nil && n.ctx.Err() == nil {
		n.cfg.Fatal(err)
	}
}

// guard runs a stand-in's code, and fails the trial unless that returns nil.
// The code gets a goroutine of its own, as a failed assertion panics or ends its goroutine.
func (n *Network) guard(s *StandIn, pod *corev1.Pod, code func() error) (ok bool) {
	done := make(chan error)
	go func() {
		err := errors.New("it ended its goroutine without returning")
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
			}
			done <- err
		}()
		err = code()
	}()
	err := <-done
	if err != nil {
		n.fail(fmt.Errorf("%s has failed for pod %s: %w", s.Origin, n.nameOf(pod.Namespace, pod.Name), err))
	}
	return err == nil
}

// selecting returns the stand-ins of a pod, the latest first.
func (n *Network) selecting(pod *corev1.Pod) (found []*StandIn) {
	for i := range slices.Backward(n.cfg.StandIns) {
		if s := &n.cfg.StandIns[i]; s.selects(pod) {
			found = append(found, s)
		}
	}
	return found
}

// nameOf leaves out the trial's first namespace.
func (n *Network) nameOf(namespace, name string) string {
	if namespace == n.cfg.Namespace {
		return name
	}
	return namespace + "/" + name
}
