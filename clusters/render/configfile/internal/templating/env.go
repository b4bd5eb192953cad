package templating

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/suggest"
)

// maxReferences is how many variables may lead one to the next, as in KubeBlocks. It also ends a cycle.
const maxReferences = 10

// lookupCost is charged for each variable and each source that a search passes.
const lookupCost = 128

var reference = regexp.MustCompile(`\$\(\w+\)`)

// placeholders are the values that KubeBlocks puts in for $(NAME), whatever the container has.
var placeholders = []string{"KB_CLUSTER_NAME", "KB_COMP_NAME", "KB_CLUSTER_COMP_NAME"}

// environment tells the variables of a container, as far as that can be done before its pod runs.
type environment struct {
	*Engine
	values    map[string]any
	container corev1.Container
}

// variable returns the value of a container's variable, or absent if it has none of that name.
func (e *Engine) variable(values, container map[string]any, name string) (any, error) {
	if container == nil {
		return nil, errNoContainer
	}
	typed, err := as[corev1.Container](container)
	if err != nil {
		return nil, err
	}
	value, set, err := environment{e, values, typed}.lookUp(name, 0)
	if set || err != nil {
		return value, err
	}
	if own, known := values[name].(string); known && slices.Contains(placeholders, name) {
		return own, nil
	}
	_, others := entry(container["env"], name)
	e.miss = fmt.Sprintf("there is no value for the variable %q%s", name, suggest.Hint(name, others))
	return absent(""), nil
}

func (e environment) lookUp(name string, depth int) (value string, set bool, err error) {
	if depth > maxReferences {
		return "", false, fmt.Errorf("variable %q is in a cycle of references, or in a chain of more than %d", name, maxReferences)
	}
	if err := e.templates.Charge(lookupCost * (1 + len(e.container.Env) + len(e.container.EnvFrom))); err != nil {
		return "", false, err
	}
	i := slices.IndexFunc(e.container.Env, func(v corev1.EnvVar) bool { return v.Name == name })
	if i < 0 {
		return e.fromSources(name, depth)
	}
	switch from := e.container.Env[i].ValueFrom; {
	case from == nil:
		value, err = e.expand(e.container.Env[i].Value, depth)
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		value, set, err = e.fromConfigMap(name, ref.Name, ref.Key, ref.Optional, depth)
		if err == nil && !set && !ptr.Deref(ref.Optional, false) {
			err = fmt.Errorf("variable %q comes from the key %q, which ConfigMap %q lacks", name, ref.Key, ref.Name)
		}
		return value, set, err
	case from.ResourceFieldRef != nil:
		value, err = e.fromResources(name, from.ResourceFieldRef)
	case from.SecretKeyRef != nil:
		err = fmt.Errorf("variable %q comes from Secret %q, which templates cannot read", name, from.SecretKeyRef.Name)
	default:
		err = fmt.Errorf("variable %q has no value until the pod runs", name)
	}
	return value, true, err
}

// expand puts in the variables that a text refers to. Any other $(NAME) stays, as it does in the pod.
func (e environment) expand(text string, depth int) (string, error) {
	err := e.templates.Charge(len(text))
	expanded := reference.ReplaceAllStringFunc(text, func(written string) string {
		if err != nil {
			return ""
		}
		name := written[len("$(") : len(written)-len(")")]
		value, set := e.values[name].(string)
		if !set || !slices.Contains(placeholders, name) {
			value, set, err = e.lookUp(name, depth+1)
		}
		if err = cmp.Or(err, e.templates.Charge(len(value))); !set {
			return written
		}
		return value
	})
	return expanded, err
}

// fromSources searches envFrom. The first source with a value decides, as in KubeBlocks.
func (e environment) fromSources(name string, depth int) (value string, set bool, err error) {
	for _, source := range e.container.EnvFrom {
		switch key, fits := strings.CutPrefix(name, source.Prefix); {
		case !fits:
		case source.SecretRef != nil:
			return "", false, fmt.Errorf("variable %q may come from Secret %q, which templates cannot read", name, source.SecretRef.Name)
		case source.ConfigMapRef != nil:
			var has bool
			if value, has, err = e.fromConfigMap(name, source.ConfigMapRef.Name, key, source.ConfigMapRef.Optional, depth); err != nil {
				return "", false, err
			}
			set = set || has
			if value != "" {
				value, err = e.expand(value, depth)
				return value, true, err
			}
		}
	}
	return "", set, nil
}

func (e environment) fromConfigMap(variable, name, key string, optional *bool, depth int) (value string, set bool, err error) {
	if name, err = e.expand(name, depth); err != nil {
		return "", false, err
	}
	if source := e.configMap(name); source != nil {
		value, set = source.Data[key]
	} else if !ptr.Deref(optional, false) {
		err = fmt.Errorf("variable %q needs ConfigMap %q, which does not exist", variable, name)
	}
	return value, set, err
}

// fromResources gives a limit or a request in units of the divisor, rounded up.
func (e environment) fromResources(variable string, ref *corev1.ResourceFieldSelector) (string, error) {
	resources := e.container.Resources
	if ref.ContainerName != "" && ref.ContainerName != e.container.Name {
		pod, err := as[corev1.PodSpec](e.values["podSpec"])
		if err = cmp.Or(err, e.templates.Charge(pod.Size()*lookupCost/8)); err != nil {
			return "", err
		}
		all := slices.Concat(pod.Containers, pod.InitContainers)
		i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == ref.ContainerName })
		if i < 0 {
			return "", fmt.Errorf("variable %q comes from container %q, which the pod lacks", variable, ref.ContainerName)
		}
		resources = all[i].Resources
	}
	list, name, _ := strings.Cut(ref.Resource, ".")
	amount, stated := map[string]corev1.ResourceList{"limits": resources.Limits, "requests": resources.Requests}[list][corev1.ResourceName(name)]
	if !stated {
		return "", fmt.Errorf("variable %q has no value until the pod runs, as the container states no %s", variable, ref.Resource)
	}
	units, divisor := amount.Value(), max(ref.Divisor.Value(), 1)
	if name == string(corev1.ResourceCPU) {
		units, divisor = amount.MilliValue(), cmp.Or(max(ref.Divisor.MilliValue(), 0), 1000)
	}
	return strconv.FormatInt((units+divisor-1)/divisor, 10), nil
}
