package container

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// downward returns a value of the downward API.
func (s sources) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector) (string, error) {
	switch {
	case field != nil:
		return podField(s.pod, field.FieldPath)
	case amount != nil:
		c, err := find(s.pod, cmp.Or(amount.ContainerName, s.container.Name))
		if err != nil {
			return "", err
		}
		return resourceField(c.Resources, amount)
	}
	return "", errors.New("it names no source for its value")
}

var subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

func podField(pod *corev1.Pod, path string) (string, error) {
	if match := subscript.FindStringSubmatch(path); match != nil {
		if match[1] == "labels" {
			return pod.Labels[match[2]], nil
		}
		return pod.Annotations[match[2]], nil
	}
	var podIPs, hostIPs []string
	for _, address := range pod.Status.PodIPs {
		podIPs = append(podIPs, address.IP)
	}
	for _, address := range pod.Status.HostIPs {
		hostIPs = append(hostIPs, address.IP)
	}
	value, ok := map[string]string{
		"metadata.name":           pod.Name,
		"metadata.namespace":      pod.Namespace,
		"metadata.uid":            string(pod.UID),
		"metadata.labels":         quotedLines(pod.Labels),
		"metadata.annotations":    quotedLines(pod.Annotations),
		"spec.nodeName":           pod.Spec.NodeName,
		"spec.serviceAccountName": cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default"),
		"status.podIP":            pod.Status.PodIP,
		"status.podIPs":           cmp.Or(strings.Join(podIPs, ","), pod.Status.PodIP),
		"status.hostIP":           pod.Status.HostIP,
		"status.hostIPs":          cmp.Or(strings.Join(hostIPs, ","), pod.Status.HostIP),
	}[path]
	if !ok {
		return "", fmt.Errorf("the downward API has no field %q", path)
	}
	return value, nil
}

func quotedLines(entries map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, entries[key]))
	}
	return strings.Join(lines, "\n")
}

// unlimited stands for the node's capacity, which a kubelet gives in place of a missing limit.
// Programs size themselves by these values, as with GOMEMLIMIT, so zero would not do.
var unlimited = corev1.ResourceList{
	corev1.ResourceCPU:              *resource.NewQuantity(int64(runtime.NumCPU()), resource.DecimalSI),
	corev1.ResourceMemory:           resource.MustParse("16Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
}

func resourceField(resources corev1.ResourceRequirements, selector *corev1.ResourceFieldSelector) (string, error) {
	side, text, _ := strings.Cut(selector.Resource, ".")
	name := corev1.ResourceName(text)
	if _, known := unlimited[name]; side != "limits" && side != "requests" || !known && !strings.HasPrefix(text, corev1.ResourceHugePagesPrefix) {
		return "", fmt.Errorf("the downward API has no resource %q", selector.Resource)
	}
	amount := resources.Limits[name] // which is also the request, where none is given
	if request, ok := resources.Requests[name]; ok && side == "requests" {
		amount = request
	} else if side == "limits" && amount.IsZero() {
		amount = unlimited[name]
	}
	divisor := selector.Divisor
	if divisor.Sign() <= 0 {
		divisor = resource.MustParse("1")
	}
	value, unit := amount.Value(), divisor.Value()
	if name == corev1.ResourceCPU {
		value, unit = amount.MilliValue(), divisor.MilliValue()
	}
	unit = max(unit, 1) // a huge divisor overflows
	return strconv.FormatInt((value+unit-1)/unit, 10), nil
}
