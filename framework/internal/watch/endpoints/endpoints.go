// Package endpoints tells whether Kubernetes' controllers have brought the Endpoints and the EndpointSlices
// of a namespace in line with its Services and pods. Those objects carry no generation to go by,
// so it works out what they should list, and compares.
package endpoints

import (
	"bytes"
	"fmt"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// The managers of the slices that Kubernetes makes.
const (
	sliceController  = "endpointslice-controller.k8s.io"
	mirrorController = "endpointslicemirroring-controller.k8s.io"
)

// Endpoints is deprecated, but operators still read it.
type Endpoints = corev1.Endpoints //nolint:staticcheck // see above

// State is the objects of one namespace.
type State struct {
	Services  []*corev1.Service
	Pods      []*corev1.Pod
	Endpoints []*Endpoints
	Slices    []*discoveryv1.EndpointSlice
}

// entry is one port of one address. It has no port if the Service has none that the pod serves.
type entry struct {
	target   string // the UID of a pod, or an address that somebody has listed by hand
	ready    bool
	stopping bool
	portName string
	port     int32
}

// Lagging names a Service whose endpoints are still to change, or returns "".
func (s State) Lagging() string {
	for _, service := range s.Services {
		if service.Spec.Type != corev1.ServiceTypeExternalName && service.DeletionTimestamp == nil && !s.current(service) {
			return service.Name
		}
	}
	for _, slice := range s.Slices {
		owner := metav1.GetControllerOf(slice)
		owns := func(service *corev1.Service) bool { return service.UID == owner.UID }
		if slice.Labels[discoveryv1.LabelManagedBy] == sliceController && owner != nil && len(slice.Finalizers) == 0 && !slices.ContainsFunc(s.Services, owns) {
			return owner.Name
		}
	}
	return ""
}

func (s State) current(service *corev1.Service) bool {
	var listed *Endpoints
	if i := slices.IndexFunc(s.Endpoints, func(e *Endpoints) bool { return e.Name == service.Name }); i >= 0 {
		listed = s.Endpoints[i]
	}
	if len(service.Spec.Selector) == 0 {
		mirrored, _ := s.inSlices(service, mirrorController)
		return listed == nil || listed.Labels[discoveryv1.LabelSkipMirror] == "true" || mirrored.Equal(inEndpoints(listed, false))
	}
	inSlices, hasSlice := s.inSlices(service, sliceController)
	if !hasSlice || listed == nil {
		return false
	}
	forSlices, forEndpoints := s.wanted(service)
	_, cutShort := listed.Annotations[corev1.EndpointsOverCapacity]
	// The controller does not notice a write of somebody else's, until the pods next change.
	overwritten := slices.ContainsFunc(listed.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != "kube-controller-manager" && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:subsets"`))
	})
	return inSlices.Equal(forSlices) && (cutShort || overwritten || inEndpoints(listed, true).Equal(forEndpoints))
}

// wanted returns what the slices and the Endpoints of a Service should list. Only slices have pods that are stopping or serve no port.
func (s State) wanted(service *corev1.Service) (forSlices, forEndpoints sets.Set[entry]) {
	forSlices, forEndpoints = sets.New[entry](), sets.New[entry]()
	selector, always := labels.SelectorFromSet(service.Spec.Selector), service.Spec.PublishNotReadyAddresses
	for _, pod := range s.Pods {
		if !selector.Matches(labels.Set(pod.Labels)) || pod.Status.PodIP == "" || workloads.Finished(pod) {
			continue
		}
		stopping := pod.DeletionTimestamp != nil
		ports := portsOf(service, pod)
		for _, e := range entries(entry{target: string(pod.UID), ready: always || workloads.Ready(pod) && !stopping}, ports) {
			if (always || !stopping) && (len(ports) > 0 || len(service.Spec.Ports) == 0) {
				forEndpoints.Insert(e)
			}
			e.stopping = stopping
			forSlices.Insert(e)
		}
	}
	return forSlices, forEndpoints
}

func portsOf(service *corev1.Service, pod *corev1.Pod) map[string]int32 {
	serving := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool {
		return ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
	})
	var declared []corev1.ContainerPort
	for _, c := range slices.Concat(pod.Spec.Containers, serving) {
		declared = append(declared, c.Ports...)
	}
	ports := map[string]int32{}
	for _, port := range service.Spec.Ports {
		if port.TargetPort.Type == intstr.Int {
			ports[port.Name] = port.TargetPort.IntVal
		} else if i := slices.IndexFunc(declared, func(p corev1.ContainerPort) bool {
			return p.Name == port.TargetPort.StrVal && p.Protocol == port.Protocol
		}); i >= 0 {
			ports[port.Name] = declared[i].ContainerPort
		}
	}
	return ports
}

func entries(address entry, ports map[string]int32) (all []entry) {
	if len(ports) == 0 {
		return []entry{address}
	}
	for address.portName, address.port = range ports {
		all = append(all, address)
	}
	return all
}

func (s State) inSlices(service *corev1.Service, manager string) (found sets.Set[entry], hasSlice bool) {
	found = sets.New[entry]()
	for _, slice := range s.Slices {
		if slice.Labels[discoveryv1.LabelServiceName] != service.Name || slice.Labels[discoveryv1.LabelManagedBy] != manager || slice.DeletionTimestamp != nil {
			continue
		}
		hasSlice = true
		ports := map[string]int32{}
		for _, port := range slice.Ports {
			ports[ptr.Deref(port.Name, "")] = ptr.Deref(port.Port, 0)
		}
		for _, e := range slice.Endpoints {
			found.Insert(entries(entry{
				target: target(e.Addresses[0], e.TargetRef, manager == sliceController),
				ready:  ptr.Deref(e.Conditions.Ready, true), stopping: ptr.Deref(e.Conditions.Terminating, false),
			}, ports)...)
		}
	}
	return found, hasSlice
}

func inEndpoints(listed *Endpoints, byPod bool) sets.Set[entry] {
	found := sets.New[entry]()
	for _, subset := range listed.Subsets {
		ports := map[string]int32{}
		for _, port := range subset.Ports {
			ports[port.Name] = port.Port
		}
		for i, a := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			found.Insert(entries(entry{target: target(a.IP, a.TargetRef, byPod), ready: i < len(subset.Addresses)}, ports)...)
		}
	}
	return found
}

func target(address string, ref *corev1.ObjectReference, byPod bool) string {
	if byPod && ref != nil {
		return string(ref.UID)
	}
	return fmt.Sprint(net.ParseIP(address)) // a mirrored slice spells it in the usual way
}
