package standins

import (
	"context"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// pod is a pod at one moment.
type pod struct {
	*corev1.Pod
	cutOff, gone bool
	starting     bool         // a program of it does not listen yet
	host         *sandbox.Pod // nil unless it has programs
	programs     []string     // the containers that have one
	*resident
}

// resident is what a pod keeps for all its life.
type resident struct {
	mu       sync.Mutex
	handlers map[*StandIn]func() Handler
	calls    map[*openCall]bool

	// The kubelet's calls about the pod, which come one at a time, own these.
	sidecars  map[*StandIn]*Sidecar
	processes map[string]*process // by container
}

// openCall is a connection or a command that is under way.
type openCall struct {
	holds func(pod) bool // whether it can go on
	end   context.CancelFunc
}

func (p pod) address() netip.Addr {
	address, _ := netip.ParseAddr(p.Status.PodIP)
	return address
}

func (p pod) status(container string) corev1.ContainerStatus {
	for _, s := range slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses) {
		if s.Name == container {
			return s
		}
	}
	return corev1.ContainerStatus{}
}

// instance names the current run of a container. It is empty if there is none that can be reached.
func (p pod) instance(container string) string {
	if s := p.status(container); !p.gone && !p.cutOff && !workloads.Finished(p.Pod) && s.State.Running != nil {
		return s.ContainerID
	}
	return ""
}

func (p pod) runs() bool {
	return slices.ContainsFunc(containersOf(p.Pod), func(c corev1.Container) bool { return p.instance(c.Name) != "" })
}

// down completes a sentence about a pod whose container has no instance.
func (p pod) down(container string) string {
	switch waiting := p.status(container).State.Waiting; {
	case p.gone:
		return "has been deleted"
	case p.cutOff:
		return "is on a Node that is down"
	case waiting != nil:
		return "does not run its container " + container + ": " + waiting.Reason
	}
	return "does not run its container " + container + " any more"
}

func containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

// defaultContainer is the one that kubectl would choose.
func defaultContainer(pod *corev1.Pod) string {
	name := pod.Annotations["kubectl.kubernetes.io/default-container"]
	if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }) {
		return name
	}
	return pod.Spec.Containers[0].Name
}

// containerAt returns the container that declares a port, or else the default one.
func containerAt(pod *corev1.Pod, port int) string {
	for _, c := range containersOf(pod) {
		if slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool {
			return int(p.ContainerPort) == port && p.Protocol == corev1.ProtocolTCP
		}) {
			return c.Name
		}
	}
	return defaultContainer(pod)
}

// change updates what is known of a pod, and ends the calls that cannot go on.
func (n *Network) change(uid types.UID, update func(*pod)) pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	p, known := n.pods[uid]
	if !known {
		p.resident = &resident{
			handlers: map[*StandIn]func() Handler{}, calls: map[*openCall]bool{}, sidecars: map[*StandIn]*Sidecar{}, processes: map[string]*process{},
		}
	}
	if update(&p); p.Pod == nil {
		return p
	}
	n.pods[uid] = p
	for _, s := range n.selecting(p.Pod) {
		n.matched[s] = true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for call := range p.calls {
		if !call.holds(p) {
			call.end()
		}
	}
	return p
}

// during returns a context that ends with the current run of a container, or once holds, which may be nil, is false.
func (n *Network) during(p pod, container string, holds func(pod) bool) (context.Context, func()) {
	ctx, end := context.WithCancel(n.ctx)
	instance := p.instance(container)
	call := &openCall{end: end, holds: func(now pod) bool { return now.instance(container) == instance && (holds == nil || holds(now)) }}
	p.mu.Lock()
	p.calls[call] = true
	p.mu.Unlock()
	n.change(p.UID, func(*pod) {}) // it may have stopped meanwhile
	return ctx, func() {
		end()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, call)
	}
}

// Run implements [backend.Runtime].
func (n *Network) Run(next *corev1.Pod, cutOff bool) {
	n.apply(next.UID, func(p *pod) { p.Pod, p.cutOff = withNewerMetadata(next, p.Pod), cutOff })
}

// Remove implements [backend.Runtime].
func (n *Network) Remove(uid types.UID) { n.apply(uid, func(p *pod) { p.gone = true }) }

// apply changes a pod, and starts and stops what runs in it.
func (n *Network) apply(uid types.UID, update func(*pod)) {
	if !n.enter() {
		return
	}
	defer n.busy.Done()
	n.noteRefused() // while the reasons still hold
	p := n.change(uid, func(p *pod) {
		if update(p); p.Pod != nil {
			p.starting = len(n.programsDue(*p)) > 0
		}
	})
	if p.Pod == nil {
		return
	}
	if !p.runs() {
		n.stopSidecars(p)
	}
	standIns := n.selecting(p.Pod)
	for _, s := range standIns {
		if s.HTTP != nil && n.listener(p, s.Port) == s && p.instance(containerAt(p.Pod, s.Port)) != "" {
			n.handler(p, s)
		}
	}
	n.fail(n.runPrograms(p))
	n.syncListeners(false)
}

// Stored implements [backend.Runtime].
func (n *Network) Stored(stored *corev1.Pod) {
	n.mu.Lock()
	p, known := n.pods[stored.UID]
	n.mu.Unlock()
	if known && p.runs() {
		n.runSidecars(p, stored)
	}
}
