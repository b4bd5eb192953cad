package install

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/served"
)

// defaultPort is where controller-runtime serves webhooks.
const defaultPort = 9443

func (m *Manifest) takeWebhooks(b *Bundle, operator account) {
	foreign := func(name string, config admissionv1.WebhookClientConfig) bool {
		if ref := config.Service; ref != nil && operator.livesIn(ref.Namespace) && m.isBehind(ref.Name) {
			return false
		}
		m.LeftOut = append(m.LeftOut, fmt.Sprintf("webhook %q", name))
		return true
	}
	for _, c := range all[*admissionv1.MutatingWebhookConfiguration](b) {
		c.Webhooks = slices.DeleteFunc(c.Webhooks, func(w admissionv1.MutatingWebhook) bool { return foreign(w.Name, w.ClientConfig) })
		if len(c.Webhooks) > 0 {
			m.Mutating = append(m.Mutating, *c)
		}
	}
	for _, c := range all[*admissionv1.ValidatingWebhookConfiguration](b) {
		c.Webhooks = slices.DeleteFunc(c.Webhooks, func(w admissionv1.ValidatingWebhook) bool { return foreign(w.Name, w.ClientConfig) })
		if len(c.Webhooks) > 0 {
			m.Validating = append(m.Validating, *c)
		}
	}
}

// isBehind reports whether a Service leads to the operator's pod. One that the manifest lacks is taken
// to, since nothing else in the operator's namespace could be meant.
func (m *Manifest) isBehind(name string) bool {
	service := m.service(name)
	return service == nil || len(service.Spec.Selector) > 0 &&
		labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(m.deployment.Spec.Template.Labels))
}

func (m *Manifest) service(name string) *corev1.Service {
	if i := slices.IndexFunc(m.services, func(s *corev1.Service) bool { return s.Name == name }); i >= 0 {
		return m.services[i]
	}
	return nil
}

func (m *Manifest) servesWebhooks() bool {
	return len(m.Mutating)+len(m.Validating) > 0 || slices.ContainsFunc(m.CRDs, served.ConvertsByWebhook)
}

// Port is the container's port behind the Service reference of a webhook or a conversion.
// It is 9443 if the manifest has no such Service.
func (m *Manifest) Port(service string, port *int32) int32 {
	s := m.service(service)
	if s == nil {
		return defaultPort
	}
	i := slices.IndexFunc(s.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == ptr.Deref(port, 443) })
	if i < 0 {
		return defaultPort
	}
	target := s.Spec.Ports[i].TargetPort
	for _, c := range m.deployment.Spec.Template.Spec.Containers {
		for _, p := range c.Ports {
			if p.Name != "" && p.Name == target.StrVal {
				return p.ContainerPort
			}
		}
	}
	switch {
	case target.IntValue() > 0:
		return int32(target.IntValue())
	case target.StrVal != "":
		return defaultPort
	}
	return s.Spec.Ports[i].Port
}
