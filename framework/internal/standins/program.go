package standins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
)

// process is one run of a program.
type process struct {
	name     string // in the group
	instance string // of the container
	stop     context.CancelFunc
	ended    context.Context
}

// containerFor returns the container in whose place a program runs.
func (program *Program) containerFor(pod *corev1.Pod) string {
	if program.Container != "" {
		return program.Container
	}
	for _, c := range pod.Spec.Containers {
		words := strings.Fields(strings.Join(slices.Concat(c.Command, c.Args), " "))
		if slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == filepath.Base(program.Path) }) {
			return c.Name
		}
	}
	return defaultContainer(pod)
}

// programsDue returns, by container, the programs that have to be started.
func (n *Network) programsDue(p pod) map[string]*StandIn {
	due := map[string]*StandIn{}
	for _, s := range n.selecting(p.Pod) {
		if s.Program == nil {
			continue
		}
		container := s.Program.containerFor(p.Pod)
		if instance, old := p.instance(container), p.processes[container]; instance != "" && (old == nil || old.instance != instance) {
			due[container] = cmp.Or(due[container], s)
		}
	}
	return due
}

// runPrograms stops the programs whose containers have stopped, starts those that are due, and returns when they listen.
func (n *Network) runPrograms(p pod) error {
	for _, s := range n.selecting(p.Pod) {
		has := func(c corev1.Container) bool { return c.Name == s.Program.containerFor(p.Pod) }
		if s.Program != nil && !slices.ContainsFunc(containersOf(p.Pod), has) {
			return fmt.Errorf("%s: pod %s has no container %q", s.Origin, p.Name, s.Program.Container)
		}
	}
	for container, old := range p.processes {
		if old.instance != p.instance(container) {
			delete(p.processes, container)
			if err := n.programs.kill(n.ctx, old); err != nil {
				return err
			}
		}
	}
	due := n.programsDue(p)
	if len(due) == 0 && p.host == nil {
		return nil
	}
	p, err := n.rehouse(p, slices.Concat(slices.Collect(maps.Keys(p.processes)), slices.Collect(maps.Keys(due))))
	if err != nil {
		return err
	}
	defer n.change(p.UID, func(p *pod) { p.starting = false })
	// A program may wait for another of its pod, or for a stand-in.
	n.syncListeners(false)
	for _, step := range []func(pod, string, *StandIn) error{n.start, n.awaitListening} {
		for container, s := range due {
			if err := step(p, container, s); err != nil {
				return n.programFailure(s, p, err)
			}
		}
	}
	return nil
}

func (n *Network) programFailure(s *StandIn, p pod, err error) error {
	if n.tampering.goesOn() {
		return nil
	}
	return fmt.Errorf("%s in pod %s: %w", s.Origin, n.nameOf(p.Namespace, p.Name), err)
}

// rehouse gives a pod a network of its own for as long as some of its containers have programs.
func (n *Network) rehouse(p pod, containers []string) (_ pod, err error) {
	n.hub.mu.Lock() // so that no listener is opened where the address no longer is
	defer n.hub.mu.Unlock()
	host := p.host
	if len(containers) == 0 {
		host, err = nil, host.Close()
	} else if host == nil {
		host, err = n.cfg.Box.AddPod(sandbox.PodSpec{Address: p.address(), Hostname: cmp.Or(p.Spec.Hostname, p.Name), Namespace: p.Namespace})
	}
	if err != nil {
		return p, fmt.Errorf("the network of pod %s: %w", p.Name, err)
	}
	return n.change(p.UID, func(p *pod) { p.host, p.programs = host, containers }), nil
}

func (n *Network) start(p pod, container string, s *StandIn) error {
	group, name, err := n.programs.reserve(p.Name + "." + container)
	if err != nil {
		return err
	}
	setup, err := n.prepare(p.Pod, container, group.Dir)
	if err != nil {
		return err
	}
	args := setup.ArgsFor(s.Program.Path)
	if s.Program.Args != nil {
		if args, err = s.Program.Args(p.DeepCopy()); err != nil {
			return err
		}
	}
	env := append([]string{proc.SystemPath()}, setup.Env...) // of two values, the later counts
	if err := group.Start(proc.Program{Name: name, Path: s.Program.Path, Args: args, Env: env, WorkDir: setup.WorkDir, Via: p.host.With(setup.Mounts)}); err != nil {
		return err
	}
	wanted, stop := context.WithCancel(n.ctx)
	ended, end := context.WithCancelCause(wanted)
	p.processes[container] = &process{name: name, instance: p.instance(container), stop: stop, ended: ended}
	n.spawn(func() {
		err := group.Wait(wanted, name)
		if exit, ok := errors.AsType[*proc.ExitError](err); ok {
			exit.Name = filepath.Base(s.Program.Path)
		}
		if wanted.Err() == nil {
			n.fail(n.programFailure(s, p, err))
		}
		end(err)
	})
	return nil
}

// listenPoll paces the wait for a program to listen, which gives no event.
const listenPoll = 10 * time.Millisecond

func (n *Network) awaitListening(p pod, container string, s *StandIn) error {
	containers := containersOf(p.Pod)
	ports := awaitedPorts(containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == container })])
	ports = n.tampering.ports(usual{s, container}, ports)
	if ports = slices.DeleteFunc(ports, func(port int) bool { return n.listener(p, port) != nil }); len(ports) == 0 {
		return nil
	}
	running := p.processes[container]
	err := wait.PollUntilContextTimeout(running.ended, listenPoll, n.cfg.Limit, true, func(ctx context.Context) (bool, error) {
		return slices.ContainsFunc(ports, func(port int) bool {
			conn, err := n.cfg.Box.Dial(ctx, netip.AddrPortFrom(p.address(), uint16(port)))
			return err == nil && conn.Close() == nil
		}), nil
	})
	if err == nil || running.ended.Err() != nil {
		return context.Cause(running.ended)
	}
	return fmt.Errorf("it does not listen on the pod's address and port %s after %s; its log ends:\n  %s",
		strings.ReplaceAll(strings.Trim(fmt.Sprint(ports), "[]"), " ", " or "), n.cfg.Limit, strings.Join(n.programs.lastLines(running.name), "\n  "))
}

// awaitedPorts returns the port that a container's probes try, or else all that it declares.
func awaitedPorts(c corev1.Container) (ports []int) {
	named := map[string]int{}
	for _, port := range c.Ports {
		if port.Protocol == corev1.ProtocolTCP {
			ports, named[port.Name] = append(ports, int(port.ContainerPort)), int(port.ContainerPort)
		}
	}
	number := func(port intstr.IntOrString) []int {
		if found := cmp.Or(port.IntValue(), named[port.StrVal]); found != 0 {
			return []int{found}
		}
		return ports
	}
	for _, probe := range []*corev1.Probe{c.ReadinessProbe, c.StartupProbe, c.LivenessProbe} {
		switch {
		case probe == nil:
		case probe.TCPSocket != nil:
			return number(probe.TCPSocket.Port)
		case probe.HTTPGet != nil:
			return number(probe.HTTPGet.Port)
		case probe.GRPC != nil:
			return []int{int(probe.GRPC.Port)}
		}
	}
	return ports
}
