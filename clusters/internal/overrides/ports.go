package overrides

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/suggest"
)

func portName(p corev1.ContainerPort) string { return p.Name }

func (m *merged) ports(c container) {
	names, base := namesOf(c.given.Ports, portName), namesOf(c.base.Ports, portName)
	for i, port := range c.given.Ports {
		path := entry(c.path+".ports", names, i)
		if port.Name != "" && slices.Contains(base, port.Name) {
			continue
		}
		meant, wrong := slip(port.Name, base, names), validation.IsValidPortName(port.Name)
		switch {
		case port.ContainerPort == 0:
			m.add(Refused, path, hint(port.Name, base, "Give it a `containerPort`."), "gives container %q the new port %q, which has no number", c.given.Name, port.Name)
		case port.Name != "" && len(wrong) > 0:
			m.add(Refused, path, hint(port.Name, base, "Give it another name."), "gives container %q the port %q, whose name %s", c.given.Name, port.Name, wrong[0])
		case meant == "":
		case slices.Contains(namesOf(c.result.Ports, portName), meant):
			m.nearMiss(path, "port", port.Name, base, names)
		default:
			m.add(NearMiss, path, "Did you mean "+meant+"?", "renames the port %q to %q, as they have one number", meant, port.Name)
		}
	}
}

// handler is a probe or a lifecycle hook, as far as it matters here.
type handler struct {
	field   string
	present bool
	acts    bool                // it says what to do
	port    *intstr.IntOrString // the one that it asks over HTTP or TCP, if any
}

func handlersOf(c corev1.Container) []handler {
	portOf := func(get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) *intstr.IntOrString {
		switch {
		case get != nil:
			return &get.Port
		case socket != nil:
			return &socket.Port
		}
		return nil
	}
	probe := func(field string, p *corev1.Probe) handler {
		if p == nil {
			return handler{field: field}
		}
		return handler{field, true, p.ProbeHandler != corev1.ProbeHandler{}, portOf(p.HTTPGet, p.TCPSocket)}
	}
	hook := func(field string, h *corev1.LifecycleHandler) handler {
		if h == nil {
			return handler{field: field}
		}
		return handler{field, true, *h != corev1.LifecycleHandler{}, portOf(h.HTTPGet, h.TCPSocket)}
	}
	var hooks corev1.Lifecycle
	if c.Lifecycle != nil {
		hooks = *c.Lifecycle
	}
	return []handler{
		probe("startupProbe", c.StartupProbe), probe("livenessProbe", c.LivenessProbe), probe("readinessProbe", c.ReadinessProbe),
		hook("lifecycle.postStart", hooks.PostStart), hook("lifecycle.preStop", hooks.PreStop),
	}
}

// handlers judges probes and hooks. The kubelet looks for the name of a port only in their own container.
func (m *merged) handlers(c container) {
	given, ports := handlersOf(c.given), namesOf(c.result.Ports, portName)
	for i, h := range handlersOf(c.result) {
		switch path := c.path + "." + h.field; {
		case given[i].present && !h.acts:
			m.add(Refused, path, "Give it a handler, such as `httpGet` or `exec`.", "leaves the %s of container %q without a handler", h.field, c.given.Name)
		case h.port == nil:
		case given[i].acts && *h.port == intstr.IntOrString{}:
			m.add(Refused, path, "Give the port too, as a handler replaces the base's whole.", "gives the %s of container %q no port", h.field, c.given.Name)
		case h.port.StrVal == "" || slices.Contains(ports, h.port.StrVal):
		case given[i].acts:
			m.add(Dangling, path, hint(h.port.StrVal, ports, "Give the port's number, or add a port of that name."),
				"points the %s of container %q at the port %q, which that container does not have", h.field, c.given.Name, h.port.StrVal)
		case slices.Contains(namesOf(c.base.Ports, portName), h.port.StrVal):
			m.add(Dangling, c.path+".ports", "Keep the port's name, or change the "+h.field+" too.",
				"renames the port %q, which the %s of container %q asks", h.port.StrVal, h.field, c.given.Name)
		}
	}
}

// services judges the Services of the config that select the pods and name a port.
func (m *merged) services() {
	portsOf := func(pod *corev1.PodSpec) (names []string) {
		for _, c := range containersOf(pod) {
			names = append(names, namesOf(c.Ports, portName)...)
		}
		return names
	}
	base, result := portsOf(m.base), portsOf(m.result)
	added := without(result, append(base, ""))
	for _, service := range m.Neighbours.Services {
		if len(service.Spec.Selector) == 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(m.With.Spec.Template.Labels)) {
			continue
		}
		for _, port := range service.Spec.Ports {
			// A Service may select other pods too, which have ports that these never had.
			switch target := port.TargetPort.StrVal; {
			case target == "" || slices.Contains(result, target):
			case slices.Contains(base, target):
				m.add(Dangling, m.podPath+".containers", "Keep the port's name, or change the Service too.",
					"renames the port %q, which is a target of Service %q", target, service.Name)
			default:
				if near := suggest.Typo(target, added); near != "" {
					m.add(Dangling, m.podPath+".containers", "Use one name in both places.",
						"adds the port %q, and the target of Service %q is %q, which the pod does not have", near, service.Name, target)
				}
			}
		}
	}
}
