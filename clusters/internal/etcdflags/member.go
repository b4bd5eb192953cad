package etcdflags

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/etcdpod"
)

// Member is all that the etcd container of a StatefulSet is told.
type Member struct {
	CommandLine
	Container corev1.Container
	Variables map[string]Variable
	Version   Version
	set       *appsv1.StatefulSet
}

// Read reads the StatefulSet of an etcd cluster.
func Read(set *appsv1.StatefulSet, sources Sources) *Member {
	pod := &set.Spec.Template.Spec
	c := ContainerOf(pod)
	m := &Member{commandLineOf(c), c, variablesOf(pod, c, sources), VersionOf(c.Image), set}
	for _, v := range m.exported {
		m.Variables[v.Name] = v
	}
	maps.DeleteFunc(m.Variables, func(name string, _ Variable) bool { return FlagOf(name) != "" && m.unsets(name) })
	return m
}

// ContainerOf returns the etcd container of a pod, which is empty if there is none.
func ContainerOf(pod *corev1.PodSpec) corev1.Container {
	if i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == etcdpod.ContainerName }); i >= 0 {
		return pod.Containers[i]
	}
	return corev1.Container{}
}

// Variable returns the variable that stands for a flag, even if it is empty.
func (m *Member) Variable(flag string) (Variable, bool) {
	v, ok := m.Variables[VariableOf(flag)]
	return v, ok
}

// Value returns what a flag or else its variable is set to. Like etcd, it takes an empty variable for none.
func (m *Member) Value(name string) (value string, given, known bool) {
	if flag, ok := m.Flag(name); ok {
		value, known = m.Expand(flag)
		return value, true, known
	}
	v, ok := m.Variable(name)
	return v.Value, ok && (v.Value != "" || !v.Known), v.Known || !ok
}

// Expand returns the value of a flag, unless that depends on what only a running pod has.
func (m *Member) Expand(flag Flag) (value string, known bool) {
	value, known = expand(flag.Value, m.Variables)
	return value, known && !flag.Bare && (m.Direct || !strings.ContainsAny(value, "$`"))
}

// HasConfigFile reports whether etcd is given a config file, for which it ignores all other flags and variables.
func (m *Member) HasConfigFile() bool {
	value, given, known := m.Value("config-file")
	return given && (value != "" || !known)
}

// Clash is a flag whose variable is set too. etcd exits on that, even if the variable is empty or agrees with the flag.
type Clash struct {
	Flag     string
	Variable Variable
	// Origin says, for a message, what sets the flag, and Remedy how to do without one of the two.
	Origin, Remedy string
}

func (c Clash) String() string {
	return fmt.Sprintf("etcd exits when it is given both --%s, which %s, and %s; %s", c.Flag, c.Origin, c.Variable, c.Remedy)
}

// Clashes is an error.
type Clashes []Clash

func (clashes Clashes) Error() string {
	texts := make([]string, len(clashes))
	for i, c := range clashes {
		texts[i] = c.String()
	}
	return strings.Join(texts, "; ")
}

// Clashes returns one clash for each flag that has one, without its Origin and Remedy.
func (m *Member) Clashes() (clashes Clashes) {
	if m.HasConfigFile() {
		return nil
	}
	for _, flag := range m.Flags {
		if v, ok := m.Variable(flag.Name); ok && !slices.ContainsFunc(clashes, func(c Clash) bool { return c.Flag == flag.Name }) {
			clashes = append(clashes, Clash{Flag: flag.Name, Variable: v})
		}
	}
	return clashes
}
