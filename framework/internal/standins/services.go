package standins

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// service is a Service. The endpoints of one with a selector are worked out here, since Kubernetes' controllers lag.
type service struct {
	*corev1.Service
	// written are the ready endpoints of one without a selector: by address, the ports by their names.
	written map[string]map[string]int32
}

func (n *Network) readServices(ctx context.Context, namespace string) (services []service, err error) {
	list, err := n.cfg.API.CoreV1().Services(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for i := range list.Items {
		s := service{Service: &list.Items[i]}
		if len(s.Spec.Selector) == 0 && s.Spec.Type != corev1.ServiceTypeExternalName {
			if s.written, err = n.readEndpoints(ctx, s.Service); err != nil {
				return nil, err
			}
		}
		services = append(services, s)
	}
	return services, nil
}

func (n *Network) readEndpoints(ctx context.Context, s *corev1.Service) (map[string]map[string]int32, error) {
	written := map[string]map[string]int32{}
	add := func(address, name string, port int32) {
		if written[address] == nil {
			written[address] = map[string]int32{}
		}
		written[address][name] = port
	}
	endpoints, err := n.cfg.API.CoreV1().Endpoints(s.Namespace).Get(ctx, s.Name, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	for _, subset := range endpoints.Subsets {
		for _, address := range subset.Addresses {
			for _, port := range subset.Ports {
				add(address.IP, port.Name, port.Port)
			}
		}
	}
	// The copies of the Endpoints may be out of date.
	own := discoveryv1.LabelServiceName + "=" + s.Name + "," + discoveryv1.LabelManagedBy + "!=endpointslicemirroring-controller.k8s.io"
	list, err := n.cfg.API.DiscoveryV1().EndpointSlices(s.Namespace).List(ctx, metav1.ListOptions{LabelSelector: own})
	if err != nil {
		return nil, err
	}
	for _, slice := range list.Items {
		for _, endpoint := range slice.Endpoints {
			for _, port := range slice.Ports {
				if ptr.Deref(endpoint.Conditions.Ready, true) && len(endpoint.Addresses) > 0 {
					add(endpoint.Addresses[0], ptr.Deref(port.Name, ""), ptr.Deref(port.Port, 0))
				}
			}
		}
	}
	return written, nil
}

// addresses has the cluster IP first. A headless Service has none.
func (s service) addresses() (addresses []netip.Addr) {
	texts := append([]string{s.Spec.ClusterIP}, s.Spec.ExternalIPs...)
	for _, ingress := range s.Status.LoadBalancer.Ingress {
		texts = append(texts, ingress.IP)
	}
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil && address.Is4() {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (s service) headless() bool { return s.Spec.ClusterIP == corev1.ClusterIPNone }

func (s service) selects(p pod) bool {
	if len(s.Spec.Selector) == 0 {
		return !p.gone && s.written[p.Status.PodIP] != nil
	}
	return !p.gone && !workloads.Finished(p.Pod) && p.Namespace == s.Namespace && labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(p.Labels))
}

// hasEndpoint reports whether the Service sends connections to a pod.
func (s service) hasEndpoint(p pod) bool {
	ready := workloads.Ready(p.Pod) && !p.starting && p.DeletionTimestamp == nil
	return s.selects(p) && p.address().IsValid() && (ready || s.Spec.PublishNotReadyAddresses || len(s.Spec.Selector) == 0)
}

// target returns the pod's port behind one of the Service's, or 0 if it has none.
func (s service) target(port corev1.ServicePort, p pod) int {
	if len(s.Spec.Selector) == 0 {
		return int(s.written[p.Status.PodIP][port.Name])
	}
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntValue()
	}
	for _, c := range containersOf(p.Pod) {
		named := func(own corev1.ContainerPort) bool {
			return own.Name == port.TargetPort.StrVal && own.Protocol == port.Protocol
		}
		if i := slices.IndexFunc(c.Ports, named); i >= 0 {
			return int(c.Ports[i].ContainerPort)
		}
	}
	return 0
}
