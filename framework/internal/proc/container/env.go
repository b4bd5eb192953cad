package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// environment holds a container's variables by name.
type environment map[string]string

func (s sources) environment(ctx context.Context) (environment, error) {
	env := environment{}
	for _, from := range s.container.EnvFrom {
		var ref reference
		switch {
		case from.ConfigMapRef != nil:
			ref = reference{configMap, from.ConfigMapRef.Name, from.ConfigMapRef.Optional}
		case from.SecretRef != nil:
			ref = reference{secret, from.SecretRef.Name, from.SecretRef.Optional}
		default:
			continue
		}
		data, err := ref.data(ctx, s.lookup)
		if err != nil {
			return nil, fmt.Errorf("envFrom: %w", err)
		}
		for key, value := range data {
			if !slices.Contains(value, 0) { // binary data can be a file, but no variable
				env[from.Prefix+key] = string(value)
			}
		}
	}
	for _, variable := range s.container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = env.expand(variable.Value)
			continue
		}
		value, found, err := s.value(ctx, variable.ValueFrom)
		if err == nil && strings.Contains(value, "\x00") {
			err = errors.New("its value has a zero byte, which no variable can hold")
		}
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
		if found {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (s sources) value(ctx context.Context, from *corev1.EnvVarSource) (value string, found bool, err error) {
	var data []byte
	switch c, k := from.ConfigMapKeyRef, from.SecretKeyRef; {
	case c != nil:
		data, found, err = reference{configMap, c.Name, c.Optional}.key(ctx, s.lookup, c.Key)
		return string(data), found, err
	case k != nil:
		data, found, err = reference{secret, k.Name, k.Optional}.key(ctx, s.lookup, k.Key)
		return string(data), found, err
	case from.FileKeyRef != nil:
		if optional := from.FileKeyRef.Optional; optional != nil && *optional {
			return "", false, nil
		}
		return "", false, errors.New("a fileKeyRef needs the init container that writes its file, and that is not run")
	}
	value, err = s.downward(from.FieldRef, from.ResourceFieldRef)
	return value, true, err
}

var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand follows Kubernetes: $$ stands for $, and a reference to an unknown variable stays as it is.
func (e environment) expand(text string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, ok := e[reference[2:len(reference)-1]]; ok {
			return value
		}
		return reference
	})
}

func (e environment) expandAll(words []string) (expanded []string) {
	for _, word := range words {
		expanded = append(expanded, e.expand(word))
	}
	return expanded
}

// list adds HOSTNAME, which the container runtime sets, and which $(HOSTNAME) therefore does not see.
func (e environment) list(pod *corev1.Pod) (list []string) {
	all := environment{"HOSTNAME": cmp.Or(pod.Spec.Hostname, pod.Name)}
	maps.Copy(all, e)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list = append(list, name+"="+all[name])
	}
	return list
}
