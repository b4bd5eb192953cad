package standins

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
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
		pair := key + "=" + value
		return slices.Contains(generated, key) || trialname.Strip(pair) != pair || strings.HasPrefix(key, "topology.kubernetes.io/")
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
