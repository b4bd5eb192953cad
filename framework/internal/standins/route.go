package standins

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// route is where a connection leads, as far as it gets.
type route struct {
	address netip.AddrPort
	service *service
	pod     pod // its Pod is nil if the connection gets to none
	port    int // of the pod, or else as it was dialled
	// standIn is nil for a program, and if nothing answers.
	standIn *StandIn
	why     string // why nothing answers
	lacking bool   // a stand-in would
}

func (v view) route(to netip.AddrPort) route {
	r := route{address: to, port: int(to.Port()), why: "no pod or Service of the trial has that address"}
	if i := slices.IndexFunc(v.services, func(s service) bool { return slices.Contains(s.addresses(), to.Addr()) }); i >= 0 {
		r = v.throughService(&v.services[i], r)
	} else {
		var candidates []route // pods on their Node's network share an address
		for _, p := range v.pods {
			if p.address() == to.Addr() {
				candidates = append(candidates, v.toPod(p, r.port, r))
			}
		}
		r = best(candidates, r)
	}
	if v.cfg.Kubelet == nil && (r.service != nil || r.pod.Pod != nil) {
		r.why, r.lacking = v.cfg.Unreachable, false
	}
	return r
}

// best returns the first route that is answered, else the first, else the fallback. So every run makes the same choice.
func best(routes []route, fallback route) route {
	if len(routes) == 0 {
		return fallback
	}
	return routes[max(0, slices.IndexFunc(routes, func(r route) bool { return r.why == "" }))]
}

func (v view) throughService(s *service, r route) route {
	r.service = s
	name := "Service " + v.nameOf(s.Namespace, s.Name)
	i := slices.IndexFunc(s.Spec.Ports, func(p corev1.ServicePort) bool { return int(p.Port) == r.port && p.Protocol == corev1.ProtocolTCP })
	if i < 0 {
		r.why = fmt.Sprintf("%s has no TCP port %d", name, r.port)
		return r
	}
	r.why = v.withoutEndpoints(*s)
	var candidates []route
	for _, p := range v.endpoints(*s) {
		if port := s.target(s.Spec.Ports[i], p); port != 0 {
			candidates = append(candidates, v.toPod(p, port, r))
		} else {
			r.why = fmt.Sprintf("no endpoint of %s has a port named %q", name, cmp.Or(s.Spec.Ports[i].TargetPort.StrVal, s.Spec.Ports[i].Name))
		}
	}
	return best(candidates, r)
}

func (v view) endpoints(s service) []pod {
	return slices.DeleteFunc(slices.Clone(v.pods), func(p pod) bool { return !s.hasEndpoint(p) })
}

// withoutEndpoints says why a Service has none.
func (v view) withoutEndpoints(s service) string {
	why := fmt.Sprintf("no pod on a Node has the labels %q", labels.Set(s.Spec.Selector))
	if i := slices.IndexFunc(v.pods, s.selects); i >= 0 {
		why = "its pods, such as " + v.pods[i].Name + ", are not ready"
	} else if len(s.Spec.Selector) == 0 {
		why = "it has no selector, and none of the trial's pods was written into its endpoints"
	}
	return fmt.Sprintf("Service %s has no endpoints: %s", v.nameOf(s.Namespace, s.Name), why)
}

func (n *Network) toPod(p pod, port int, r route) route {
	r.pod, r.port, r.why = p, port, ""
	name, container := "pod "+n.nameOf(p.Namespace, p.Name), containerAt(p.Pod, port)
	if p.instance(container) == "" {
		r.why = name + " " + p.down(container)
	} else if r.standIn = n.listener(p, port); r.standIn == nil && !slices.Contains(p.programs, container) {
		r.why, r.lacking = fmt.Sprintf("%s has no stand-in on port %d", name, port), true
	}
	return r
}

// listener returns a pod's stand-in for a port, or nil.
func (n *Network) listener(p pod, port int) *StandIn {
	for _, s := range n.selecting(p.Pod) {
		if s.listens() && s.Port == port {
			return s
		}
	}
	return nil
}

// notListening is for a route that seemed to be answered, and on which a connection was refused.
func (n *Network) notListening(r route) route {
	if r.why != "" {
		return r
	}
	name := n.nameOf(r.pod.Namespace, r.pod.Name)
	if r.why = fmt.Sprintf("the program of pod %s does not listen on port %d", name, r.port); r.standIn != nil {
		r.why = fmt.Sprintf("pod %s did not answer there yet", name)
	}
	return r
}

// call describes a connection on a route. The address is as the caller gave it.
func (n *Network) call(r route, address string) entry {
	e := entry{Call: Call{Kind: TCP, Address: address, Port: r.port, Unanswered: r.why}}
	if r.service != nil {
		e.Service = n.nameOf(r.service.Namespace, r.service.Name)
	}
	if r.pod.Pod != nil {
		e.Pod = n.nameOf(r.pod.Namespace, r.pod.Name)
	}
	if r.lacking {
		e.advice = portAdvice(r.pod.Pod, r.port)
	}
	return e
}
