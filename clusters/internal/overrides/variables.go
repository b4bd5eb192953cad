package overrides

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/envrefs"
	"github.com/seatrial/seatrial/internal/suggest"
)

func variableName(v corev1.EnvVar) string { return v.Name }

// variables judges those that an override gives to the container c, which is the result.
func (f *faults) variables(path string, base, given []corev1.EnvVar, c corev1.Container) {
	names, old, all := namesOf(given, variableName), namesOf(base, variableName), namesOf(c.Env, variableName)
	used := envrefs.Mentioned(strings.Join(slices.Concat(c.Command, c.Args, namesOf(c.Env, func(v corev1.EnvVar) string { return v.Value })), "\n"))
	for i, v := range given {
		at := entry(path, names, i)
		if v.Name == "" {
			f.add(Refused, at, "Give it a `name`.", "gives container %q a variable without a name", c.Name)
			continue
		}
		if v.Value != "" && v.ValueFrom != nil {
			f.add(Refused, at, "Remove one of them.", "gives the variable %q both a value and a valueFrom", v.Name)
		}
		if !slices.Contains(used, v.Name) {
			f.nearMiss(at, "variable", v.Name, old, names)
		}
		for _, name := range envrefs.Mentioned(v.Value) {
			if len(c.EnvFrom) > 0 && slices.Contains(all, name) {
				continue // it may have an earlier value from there
			}
			if slices.Index(all, name) > slices.Index(all, v.Name) {
				f.add(NoEffect, at, "Write out the value.", "refers to $(%s) in %q to no effect, as Kubernetes expands only a variable that comes earlier", name, v.Name)
			} else if meant := suggest.Typo(name, without(all, []string{v.Name})); meant != "" && !slices.Contains(all, name) {
				f.add(NearMiss, at, "Did you mean "+meant+"?", "makes %q refer to a variable that is not in the env of container %q", v.Name, c.Name)
			}
		}
	}
}

// arguments judges the references in a command line, which Kubernetes leaves as they are if there is no such variable.
func (m *merged) arguments(c container) {
	all := namesOf(c.result.Env, variableName)
	for field, words := range map[string][]string{"command": c.given.Command, "args": c.given.Args} {
		for _, name := range without(envrefs.Mentioned(strings.Join(words, "\n")), all) {
			// In a script, $(hostname) runs a command, and is no misspelling of HOSTNAME.
			if meant := suggest.Typo(name, all); meant != "" && name != strings.ToLower(name) {
				m.add(NearMiss, c.path+"."+field, "Did you mean "+meant+"?", "refers to $(%s), which is not in the env of container %q", name, c.given.Name)
			}
		}
	}
}
