package install

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/relocate"
)

// IsStandard reports whether every cluster has a namespace. Such a one holds more than what a manifest puts there.
func IsStandard(namespace string) bool {
	return namespace == metav1.NamespaceDefault || strings.HasPrefix(namespace, "kube-")
}

// Replaced returns the namespaces for which a trial's stands in: the manifest's own, and those in which it
// gives the operator rights, unless every cluster has them.
func (m *Manifest) Replaced() []string {
	replaced := []string{m.Namespace}
	for _, g := range m.Grants {
		if g.Namespace != "" && !IsStandard(g.Namespace) && !slices.Contains(replaced, g.Namespace) {
			replaced = append(replaced, g.Namespace)
		}
	}
	return replaced
}

// moveTo changes nothing if the namespace is the manifest's own, as it is on a whole cluster.
func (m *Manifest) moveTo(namespace string) relocate.Move {
	if namespace == m.Namespace {
		return relocate.Move{To: namespace}
	}
	objects := map[string]bool{}
	for _, obj := range m.fixtures {
		objects[obj.GetName()] = true
	}
	for _, secret := range m.Certificates {
		objects[secret] = true
	}
	return relocate.Move{From: m.Replaced(), To: namespace, Objects: objects}
}
