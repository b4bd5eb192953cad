package standins

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/internal/standins/nameserver"
	"github.com/seatrial/seatrial/internal/suggest"
)

const (
	serviceZone = ".svc." + nameserver.Domain
	podZone     = ".pod." + nameserver.Domain
	// foreign is why most of the names on a search path do not exist.
	foreign = "no Service or pod of the trial has that name, and a trial reaches nothing else"
	// mostAliases is how many Services of type ExternalName a name may lead through.
	mostAliases = 8
)

// resolver answers as cluster DNS does. It takes a view only for a name that may be the trial's, and only one.
type resolver struct {
	*Network
	view func() (view, error)
}

func (n *Network) resolver(ctx context.Context) resolver {
	return resolver{n, sync.OnceValues(func() (view, error) { return n.look(ctx) })}
}

// search resolves a name as a pod of the operator's namespace would. If it does not exist, the answer has the most telling reason.
func (r resolver) search(name string) (nameserver.Answer, error) {
	name, rooted := strings.CutSuffix(strings.ToLower(name), ".")
	names := []string{name}
	if !rooted {
		names = nameserver.SearchPath(name, r.cfg.Home)
	}
	missing := nameserver.Answer{Missing: foreign}
	for _, name := range names {
		answer, err := r.resolve(name, 0)
		if err != nil || answer.Missing == "" {
			return answer, err
		}
		if answer.Missing != foreign {
			missing = answer
		}
	}
	return missing, nil
}

// resolve takes a full name in lower case, without the final dot.
func (r resolver) resolve(name string, aliases int) (nameserver.Answer, error) {
	if name == "kubernetes.default"+serviceZone {
		return nameserver.Answer{Addresses: []netip.Addr{sandbox.Gateway}}, nil
	}
	if rest, ok := strings.CutSuffix(name, podZone); ok {
		dashed, namespace, _ := strings.Cut(rest, ".")
		if address, err := netip.ParseAddr(strings.ReplaceAll(dashed, "-", ".")); err == nil && r.covers(namespace) {
			return nameserver.Answer{Addresses: []netip.Addr{address}}, nil
		}
	}
	rest, ok := strings.CutSuffix(name, serviceZone)
	labels := strings.Split(rest, ".")
	if !ok || len(labels) < 2 || !r.covers(labels[len(labels)-1]) {
		return nameserver.Answer{Missing: foreign}, nil
	}
	front, serviceName, namespace := labels[:len(labels)-2], labels[len(labels)-2], labels[len(labels)-1]
	srv := len(front) == 2 && strings.HasPrefix(front[0], "_")
	if len(front) > 1 && !srv {
		return nameserver.Answer{Missing: foreign}, nil
	}
	v, err := r.view()
	if err != nil {
		return nameserver.Answer{}, err
	}
	var others []string
	for _, s := range v.services {
		switch {
		case s.Namespace != namespace:
		case s.Name != serviceName:
			others = append(others, s.Name)
		case s.Spec.Type == corev1.ServiceTypeExternalName && len(front) == 0 && aliases < mostAliases:
			return r.resolve(strings.TrimSuffix(strings.ToLower(s.Spec.ExternalName), "."), aliases+1)
		case len(front) == 1:
			return v.member(s, front[0]), nil
		default:
			return v.records(s, front), nil
		}
	}
	hint := suggest.Hint(serviceName, others)
	expected := slices.ContainsFunc(v.pods, func(p pod) bool { return p.Namespace == namespace && p.Spec.Subdomain == serviceName })
	if len(front) > 0 && hint == "" && !expected { // such as example.com, on the search path
		return nameserver.Answer{Missing: foreign}, nil
	}
	return nameserver.Answer{Missing: fmt.Sprintf("there is no Service %q%s", r.nameOf(namespace, serviceName), hint)}, nil
}

func (n *Network) covers(namespace string) bool {
	namespaces := n.cfg.Namespaces()
	return slices.Contains(namespaces, namespace) || slices.Contains(namespaces, "")
}

// records answers for a Service, or with the labels "_port" and "_protocol" in front for one of its ports.
func (v view) records(s service, front []string) (answer nameserver.Answer) {
	full := s.Name + "." + s.Namespace + serviceZone
	ports := slices.DeleteFunc(slices.Clone(s.Spec.Ports), func(p corev1.ServicePort) bool {
		return len(front) > 0 && (front[0] != "_"+p.Name || front[1] != "_"+strings.ToLower(string(p.Protocol)))
	})
	if len(front) > 0 && len(ports) == 0 {
		return nameserver.Answer{Missing: fmt.Sprintf("Service %s has no port that goes by %s", v.nameOf(s.Namespace, s.Name), strings.Join(front, "."))}
	}
	if addresses := s.addresses(); !s.headless() && len(addresses) > 0 {
		answer.Addresses = addresses[:1]
		for _, port := range ports {
			answer.Targets = append(answer.Targets, nameserver.Target{Name: full, Port: uint16(port.Port)})
		}
	} else {
		for _, p := range v.endpoints(s) {
			answer.Addresses = append(answer.Addresses, p.address())
			for _, port := range ports {
				if number := s.target(port, p); number != 0 {
					answer.Targets = append(answer.Targets, nameserver.Target{Name: hostnameIn(s, p) + "." + full, Port: uint16(number)})
				}
			}
		}
	}
	if len(answer.Addresses) == 0 {
		answer.Missing = v.withoutEndpoints(s)
	} else if len(front) > 0 {
		answer.Addresses = nil
	}
	return answer
}

// member answers for one endpoint of a Service.
func (v view) member(s service, hostname string) nameserver.Answer {
	name := "Service " + v.nameOf(s.Namespace, s.Name)
	why := fmt.Sprintf("%s has no endpoint with the host name %s", name, hostname)
	for _, p := range v.pods {
		named := hostnameIn(s, p) == hostname
		switch {
		case named && s.hasEndpoint(p):
			return nameserver.Answer{Addresses: []netip.Addr{p.address()}}
		case named && s.selects(p):
			why = fmt.Sprintf("pod %s is not ready, and %s does not set publishNotReadyAddresses", p.Name, name)
			if s.Spec.PublishNotReadyAddresses {
				why = fmt.Sprintf("pod %s has no address yet", p.Name)
			}
		case s.selects(p) && cmp.Or(p.Spec.Hostname, p.Name) == hostname:
			why = fmt.Sprintf("pod %s has no name in %s, as its subdomain is %q", p.Name, name, p.Spec.Subdomain)
		}
	}
	return nameserver.Answer{Missing: why}
}

// hostnameIn returns the label under which a Service lists a pod.
func hostnameIn(s service, p pod) string {
	if p.Spec.Hostname != "" && p.Spec.Subdomain == s.Name {
		return p.Spec.Hostname
	}
	return strings.ReplaceAll(p.Status.PodIP, ".", "-")
}
