package etcd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/etcdpod"
)

const (
	// maxNameLength leaves room in a 63-character label for the hash that names a StatefulSet's revision.
	maxNameLength = 52
	// maxReplicas is far above what etcd can serve, and keeps the member list within a ConfigMap.
	maxReplicas = 1000
)

// reservedOptions are set by the rendering, as flags or through the ConfigMap. etcd exits when it
// is given both a flag and its variable.
var reservedOptions = []string{
	"name", "data-dir", "listen-peer-urls", "listen-client-urls", "listen-metrics-urls",
	"initial-advertise-peer-urls", "advertise-client-urls", "auto-tls", "peer-auto-tls",
	"initial-cluster", "initial-cluster-state", "initial-cluster-token",
}

// problems returns all that is wrong with the description, each with its field.
func (d description) problems() (problems []string) {
	add := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	spec := d.Spec

	if d.replicas < 1 || d.replicas > maxReplicas {
		add("replicas: %d is outside 1 to %d", d.replicas, maxReplicas)
	}
	if len(d.Name) > maxNameLength {
		add("name: it has %d characters, and the limit is %d", len(d.Name), maxNameLength)
	} else if len(validation.IsDNS1123Label(d.Name)) > 0 {
		add("name: %q cannot begin a pod's hostname; use lower-case letters, digits and dashes", d.Name)
	}
	for _, service := range [][2]string{{"headlessServiceName", spec.HeadlessServiceName}, {"clientServiceName", spec.ClientServiceName}} {
		if len(validation.IsDNS1035Label(service[1])) > 0 {
			add("%s: %q is no DNS-1035 label: up to 63 lower-case letters, digits and dashes, from a letter to a letter or digit", service[0], service[1])
		}
	}
	if spec.HeadlessServiceName == spec.ClientServiceName {
		add("clientServiceName: %q is also the name of the headless Service", spec.ClientServiceName)
	}

	selector := etcdpod.SelectorLabels(d.Name)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if value, ok := spec.PodLabels[key]; ok && value != selector[key] {
			add("podLabels: %s selects the members, and must stay %q", key, selector[key])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Options)) {
		switch {
		case name == "" || strings.Trim(name, "-") != name || strings.ContainsAny(name, "= \t\r\n"):
			add("options: %q is no flag name; write it without outer dashes, spaces or a value", name)
		case slices.Contains(reservedOptions, name):
			add("options: %s is set by the rendering and cannot be given", name)
		}
	}

	if spec.Storage.VolumeClaim != nil && spec.Storage.EmptyDir != nil {
		add("storage: volumeClaim and emptyDir are both set; choose one")
	}
	if (spec.TLS.PeerSecret == "") != (spec.TLS.PeerCASecret == "") {
		add("tls: peerSecret and peerCASecret go together")
	}
	if spec.TLS.ClientCASecret != "" && spec.TLS.ServerSecret == "" {
		add("tls: clientCASecret needs serverSecret")
	}
	return problems
}
