package etcdflags

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/envrefs"
)

// Sources finds the objects from which a pod gets variables. Each method returns nil if it knows of none.
type Sources interface {
	ConfigMap(name string) *corev1.ConfigMap
	Secret(name string) *corev1.Secret
	Service(name string) *corev1.Service
}

// Variable is one variable of a container.
type Variable struct {
	Name string
	// Value may be a secret. It is valid only if Known is true.
	Value string
	Known bool
	// From says, for a message, what sets the variable.
	From string
	// Field is the container's field that sets it: env, envFrom, command, args, or "" for a link to a Service.
	Field string
}

func (v Variable) String() string { return v.Name + " from " + v.From }

// variablesOf follows the kubelet: env wins over envFrom, and that over the links to Services.
func variablesOf(pod *corev1.PodSpec, c corev1.Container, sources Sources) map[string]Variable {
	all := serviceLinks(pod, sources)
	for _, from := range c.EnvFrom {
		for _, ref := range envrefs.Of(corev1.Container{EnvFrom: []corev1.EnvFromSource{from}}) {
			data, _ := dataOf(ref, sources)
			for key, value := range data {
				name := from.Prefix + key
				all[name] = Variable{name, value, true, fmt.Sprintf("%s %q", ref.Kind, ref.Name), "envFrom"}
			}
		}
	}
	for _, env := range c.Env {
		v, set := Variable{Name: env.Name, From: "the container's env", Field: "env"}, true
		if env.ValueFrom == nil {
			v.Value, v.Known = expand(env.Value, all)
		}
		for _, ref := range envrefs.Of(corev1.Container{Env: []corev1.EnvVar{env}}) {
			data, found := dataOf(ref, sources)
			v.Value, v.Known = data[ref.Keys[0]]
			set = v.Known || !found || !ptr.Deref(ref.Optional, false) // an object that is not at hand may well have the key
		}
		if set {
			all[v.Name] = v
		}
	}
	return all
}

// serviceLinks returns those links to Services that etcd takes for a flag. A link's name ends in
// _PORT, _HOST, _PROTO, _ADDR, a protocol or a port's name after _SERVICE_PORT_. Of these, only the first ends a flag's name.
func serviceLinks(pod *corev1.PodSpec, sources Sources) map[string]Variable {
	links := map[string]Variable{}
	for flag := range definitions() {
		stem, ok := strings.CutSuffix(flag, "-port")
		if !ok || !ptr.Deref(pod.EnableServiceLinks, true) {
			continue
		}
		if s := sources.Service("etcd-" + stem); s != nil && s.Spec.ClusterIP != corev1.ClusterIPNone && s.Spec.Type != corev1.ServiceTypeExternalName {
			name := VariableOf(flag)
			links[name] = Variable{Name: name, Value: "tcp://", Known: true, From: fmt.Sprintf("Kubernetes' link to Service %q", s.Name)}
		}
	}
	return links
}

func dataOf(ref envrefs.Ref, sources Sources) (data map[string]string, found bool) {
	if ref.Kind == "ConfigMap" {
		if configMap := sources.ConfigMap(ref.Name); configMap != nil {
			return configMap.Data, true
		}
		return nil, false
	}
	secret := sources.Secret(ref.Name)
	if secret == nil {
		return nil, false
	}
	data = map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	for key, value := range secret.StringData {
		data[key] = value
	}
	return data, true
}

// expand returns the value of a text that is either literal or just a reference to a variable.
// A number is seldom put together from parts, so any other text with a reference counts as not known.
func expand(text string, variables map[string]Variable) (value string, known bool) {
	names := envrefs.Mentioned(text)
	if len(names) == 1 && text == "$("+names[0]+")" {
		return variables[names[0]].Value, variables[names[0]].Known
	}
	return text, len(names) == 0
}
