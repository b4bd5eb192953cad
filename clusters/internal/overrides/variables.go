package overrides

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/internal/envrefs"
)

func variableName(v corev1.EnvVar) string  { return v.Name }
func variableValue(v corev1.EnvVar) string { return v.Value }

func mentionedIn(texts ...[]string) []string {
	return envrefs.Mentioned(strings.Join(slices.Concat(texts...), "\n"))
}

// imported returns the variables that envFrom takes from the ConfigMaps and Secrets of the config.
func (f *faults) imported(envFrom ...corev1.EnvFromSource) (names []string) {
	for _, from := range envFrom {
		for _, ref := range envrefs.Of(corev1.Container{EnvFrom: []corev1.EnvFromSource{from}}) {
			names = append(names, namesOf(f.keysIn(ref), func(key string) string { return from.Prefix + key })...)
		}
	}
	return names
}

// variables judges those that an override gives to the container c, which is the result.
func (f *faults) variables(path string, base, given []corev1.EnvVar, c corev1.Container) {
	names, old, all := namesOf(given, variableName), namesOf(base, variableName), namesOf(c.Env, variableName)
	imported, used := f.imported(c.EnvFrom...), mentionedIn(c.Command, c.Args, namesOf(c.Env, variableValue))
	before, after := slices.Concat(old, imported), slices.Concat(all, imported)
	needers := map[string]string{} // for each name, a variable of the base that refers to it
	for _, v := range base {
		for _, name := range envrefs.Mentioned(v.Value) {
			if !slices.Contains(names, v.Name) {
				needers[name] = v.Name
			}
		}
	}
	for i, v := range given {
		at := entry(path, names, i)
		if v.Name == "" {
			f.add(Refused, at, "Give it a `name`.", "gives container %q a variable without a name", c.Name)
			continue
		}
		if v.Value != "" && v.ValueFrom != nil {
			f.add(Refused, at, "Remove one of them.", "gives the variable %q both a value and a valueFrom", v.Name)
		}
		for _, ref := range envrefs.Of(corev1.Container{Env: given[i : i+1]}) {
			f.source(at, ref)
		}
		if !slices.Contains(used, v.Name) {
			f.nearMiss(at, "variable", v.Name, before, names)
		}
		if needer := needers[v.Name]; needer != "" && !slices.Contains(old, v.Name) && slices.Index(all, needer) < slices.Index(all, v.Name) {
			f.add(NoEffect, at, "Put it into the base, before "+needer+".",
				"adds the variable %q after %q, which refers to it but does not get its value, as Kubernetes expands only a variable that comes earlier", v.Name, needer)
		}
		for _, name := range envrefs.Mentioned(v.Value) {
			if len(c.EnvFrom) > 0 && slices.Contains(all, name) {
				continue // it may have an earlier value from there
			}
			if slices.Index(all, name) > slices.Index(all, v.Name) {
				f.add(NoEffect, at, "Write out the value.", "refers to $(%s) in %q to no effect, as Kubernetes expands only a variable that comes earlier", name, v.Name)
			} else if meant := slip(name, after, []string{v.Name}); meant != "" {
				f.add(NearMiss, at, "Did you mean "+meant+"?", "makes %q refer to a variable that is not in the env of container %q", v.Name, c.Name)
			}
		}
	}
}

// envFrom judges the ConfigMaps and Secrets that an override has a container take whole.
func (m *merged) envFrom(c container) {
	// env wins, but a value there may build on the one from envFrom.
	fixed := without(namesOf(c.result.Env, variableName), mentionedIn(namesOf(c.result.Env, variableValue)))
	for i, from := range c.given.EnvFrom {
		path, names := index(c.path+".envFrom", i), m.imported(from)
		repeated := slices.ContainsFunc(c.base.EnvFrom, func(b corev1.EnvFromSource) bool { return equality.Semantic.DeepEqual(b, from) })
		for _, ref := range envrefs.Of(corev1.Container{EnvFrom: c.given.EnvFrom[i : i+1]}) {
			m.source(path, ref)
			if len(names) > 0 && len(without(names, fixed)) == 0 && !repeated {
				m.add(NoEffect, path, "Set them in `env` instead.",
					"takes variables from %s %q to no effect, as the env of container %q sets them all and wins", ref.Kind, ref.Name, c.given.Name)
			}
		}
	}
}

// resourceFields judges the variables that hold a request or a limit of a container.
func (m *merged) resourceFields(c container) {
	names, containers := namesOf(c.given.Env, variableName), namesOf(containersOf(m.result), containerName)
	for i, v := range c.given.Env {
		if v.ValueFrom == nil || v.ValueFrom.ResourceFieldRef == nil {
			continue
		}
		if name := v.ValueFrom.ResourceFieldRef.ContainerName; name != "" && !slices.Contains(containers, name) {
			m.add(Dangling, entry(c.path+".env", names, i), hint(name, containers, "Name a container that is there."),
				"takes %q from the resources of the container %q, which the pod does not have", v.Name, name)
		}
	}
}

// arguments judges the references in a command line, which Kubernetes leaves as they are if there is no such variable.
func (m *merged) arguments(c container) {
	all := slices.Concat(namesOf(c.result.Env, variableName), m.imported(c.result.EnvFrom...))
	for field, words := range map[string][]string{"command": c.given.Command, "args": c.given.Args} {
		for _, name := range mentionedIn(words) {
			// In a script, $(hostname) runs a command, and is no misspelling of HOSTNAME.
			if meant := slip(name, all, nil); meant != "" && name != strings.ToLower(name) {
				m.add(NearMiss, c.path+"."+field, "Did you mean "+meant+"?", "refers to $(%s), which is not in the env of container %q", name, c.given.Name)
			}
		}
	}
}
