// Package envrefs lists the ConfigMaps and Secrets from which a container takes variables,
// and the variables to which a value refers.
package envrefs

import corev1 "k8s.io/api/core/v1"

// Ref is one use of a ConfigMap or a Secret.
type Ref struct {
	Kind, Name string
	// Keys is empty if the whole object is taken.
	Keys     []string
	Optional *bool
}

// Of returns the references of envFrom, and then those of env.
func Of(container corev1.Container) (refs []Ref) {
	for _, from := range container.EnvFrom {
		if c := from.ConfigMapRef; c != nil {
			refs = append(refs, Ref{"ConfigMap", c.Name, nil, c.Optional})
		}
		if s := from.SecretRef; s != nil {
			refs = append(refs, Ref{"Secret", s.Name, nil, s.Optional})
		}
	}
	for _, env := range container.Env {
		if env.ValueFrom == nil {
			continue
		}
		if c := env.ValueFrom.ConfigMapKeyRef; c != nil {
			refs = append(refs, Ref{"ConfigMap", c.Name, []string{c.Key}, c.Optional})
		}
		if s := env.ValueFrom.SecretKeyRef; s != nil {
			refs = append(refs, Ref{"Secret", s.Name, []string{s.Key}, s.Optional})
		}
	}
	return refs
}
