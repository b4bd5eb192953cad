package standins

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/suggest"
)

// generated are the labels that differ from one pod of a workload to the next, or from run to run.
var generated = []string{
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel,
	batchv1.ControllerUidLabel, batchv1.JobCompletionIndexAnnotation, "controller-uid", "pod-template-generation",
}

// selectorFor returns a selector for a pod and its like: by the labels that name an application, or else by all that are stable.
func selectorFor(pod *corev1.Pod) string {
	stable := maps.Clone(pod.Labels)
	maps.DeleteFunc(stable, func(key, value string) bool {
		return slices.Contains(generated, key) || strings.Contains(key+value, pod.Namespace) || strings.HasPrefix(key, "topology.kubernetes.io/")
	})
	naming := maps.Clone(stable)
	maps.DeleteFunc(naming, func(key, _ string) bool {
		return !slices.Contains([]string{"app", "k8s-app", "app.kubernetes.io/name", "app.kubernetes.io/component"}, key)
	})
	if len(naming) > 0 {
		return labels.Set(naming).String()
	}
	return labels.Set(stable).String()
}

// advice takes the Go call with %q for the selector, and the field of the YAML entry.
func advice(pod *corev1.Pod, goFormat, yamlField string) []string {
	selector := selectorFor(pod)
	return []string{"in Go:   standin." + fmt.Sprintf(goFormat, selector), fmt.Sprintf("in YAML: - {selector: %q, %s}", selector, yamlField)}
}

func httpInGo(port int) string {
	return fmt.Sprintf("HTTP(%%q, %d, func(pod *corev1.Pod) http.Handler { … })", port)
}

// webPort matches the names of the ports that usually speak HTTP.
var webPort = regexp.MustCompile(`http|web|metrics|health|admin|api|rest`)

func portAdvice(pod *corev1.Pod, port int) []string {
	web := port == 80 || port >= 8000 && port < 8100
	for _, c := range containersOf(pod) {
		web = web || slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return int(p.ContainerPort) == port && webPort.MatchString(p.Name) })
	}
	if web {
		return advice(pod, httpInGo(port), fmt.Sprintf(`http: {port: %d, body: "…"}`, port))
	}
	return advice(pod, fmt.Sprintf("TCP(%%q, %d, func(pod *corev1.Pod, conn net.Conn) { … })", port), fmt.Sprintf("tcp: {port: %d}", port))
}

func requestAdvice(pod *corev1.Pod, port int, r *http.Request) []string {
	return advice(pod, httpInGo(port), fmt.Sprintf(`http: {port: %d, method: %s, path: %q, body: "…"}`, port, r.Method, r.URL.Path))
}

// commandAdvice names only the program, since its arguments may be secret.
func commandAdvice(pod *corev1.Pod, args []string) []string {
	pattern := "*"
	if len(args) > 0 {
		if pattern, _, _ = strings.Cut(args[0], " "); len(args) > 1 || pattern != args[0] {
			pattern += " *"
		}
	}
	return advice(pod, "Exec(%q, func(ctx context.Context, pod *corev1.Pod, cmd standin.Command) error { … })",
		fmt.Sprintf(`exec: {command: %q, stdout: "…"}`, pattern))
}

// Unmatched describes each stand-in that has selected no pod so far. others are pods that the kubelet may not have had.
func (n *Network) Unmatched(others []*corev1.Pod) (lines []string) {
	for _, p := range n.with(nil).pods {
		others = append(others, p.Pod)
	}
	selectors, pairs := sets.New[string](), sets.New[string]()
	for _, pod := range others {
		selectors.Insert(fmt.Sprintf("%q", selectorFor(pod)))
		for key, value := range pod.Labels {
			pairs.Insert(key + "=" + value)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for i := range n.cfg.StandIns {
		s := &n.cfg.StandIns[i]
		if n.matched[s] || slices.ContainsFunc(others, s.selects) {
			continue
		}
		line := fmt.Sprintf("%s selects %q, but the trial has had no such pod", s.Origin, s.Selector)
		if len(others) > 0 {
			line += "; its pods have " + strings.Join(sets.List(selectors), ", ")
		}
		for term := range strings.SplitSeq(s.Selector, ",") {
			if term = strings.TrimSpace(term); !pairs.Has(term) {
				line += suggest.Hint(term, sets.List(pairs))
			}
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// dialled matches what Go's errors say of a connection or a lookup that has failed.
var dialled = regexp.MustCompile(`dial tcp4?(?: ([\d.]+):\d+|: lookup ([\w.-]+))`)

// FailedCall returns the address or the name of the trial's pod or Service that an error says could not be dialled, or "".
func (n *Network) FailedCall(ctx context.Context, failure string) string {
	resolver := n.resolver(ctx)
	for _, match := range dialled.FindAllStringSubmatch(failure, -1) {
		if name := match[2]; name != "" {
			if answer, _ := resolver.search(name); len(answer.Addresses) > 0 {
				return name
			}
		} else if address, err := netip.ParseAddr(match[1]); err == nil {
			v, _ := resolver.view()
			if r := v.route(netip.AddrPortFrom(address, 0)); r.service != nil || r.pod.Pod != nil {
				return match[1]
			}
		}
	}
	return ""
}
