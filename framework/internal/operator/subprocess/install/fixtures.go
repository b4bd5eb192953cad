package install

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// podSuffix has the form of what a ReplicaSet adds to the name of a Deployment.
const podSuffix = "-6c8f7d9b54-x7k2p"

// Pod is the operator's pod as it would run in a namespace. Where its arguments and variables name the
// manifest's namespace as a namespace, they name the given one.
func (m *Manifest) Pod(namespace string) *corev1.Pod {
	template := m.deployment.Spec.Template.DeepCopy()
	name := m.deployment.Name
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name[:min(len(name), 63-len(podSuffix))] + podSuffix, Namespace: namespace,
			Labels: template.Labels, Annotations: template.Annotations,
		},
		Spec: template.Spec,
	}
	pod.Spec.ServiceAccountName = accountName(m.deployment)
	pod.Spec.DeprecatedServiceAccount = pod.Spec.ServiceAccountName
	move := m.moveTo(namespace)
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) { // the copies share their slices
		move.words(c.Command)
		move.words(c.Args)
		for i, variable := range c.Env {
			c.Env[i].Value = move.value(variable.Name, variable.Value)
		}
	}
	return pod
}

// Fixtures are the other namespaced objects, moved to a namespace, with ServiceAccounts first and workloads
// last. The operator's Deployment is not among them, and their bindings give nothing to its account.
func (m *Manifest) Fixtures(namespace string) (fixtures []*unstructured.Unstructured) {
	move := m.moveTo(namespace)
	for _, fixture := range m.fixtures {
		obj := fixture.DeepCopy()
		obj.SetNamespace(namespace)
		switch obj.GetAPIVersion() + " " + obj.GetKind() {
		case "v1 ConfigMap":
			move.entries(obj.Object["data"])
		case "v1 Secret":
			move.entries(obj.Object["stringData"])
		case "v1 Service": // the copies of several trials cannot share a port of the nodes
			for _, port := range mappings(obj, "spec", "ports") {
				delete(port, "nodePort")
			}
		case "rbac.authorization.k8s.io/v1 RoleBinding":
			for _, subject := range mappings(obj, "subjects") {
				if subject["namespace"] == m.Namespace {
					subject["namespace"] = namespace
				}
			}
		}
		fixtures = append(fixtures, obj)
	}
	sortForCreation(fixtures)
	return fixtures
}

// addFixture keeps one object for each kind and name, since all are moved to one namespace.
// The one from the operator's own namespace goes before the others.
func (m *Manifest) addFixture(obj *unstructured.Unstructured, own bool) {
	i := slices.IndexFunc(m.fixtures, func(other *unstructured.Unstructured) bool {
		return obj.GetName() != "" && other.GetName() == obj.GetName() && other.GroupVersionKind().GroupKind() == obj.GroupVersionKind().GroupKind()
	})
	if i < 0 {
		m.fixtures = append(m.fixtures, obj)
		return
	}
	if own {
		obj, m.fixtures[i] = m.fixtures[i], obj
	}
	if obj.GetKind() != "Role" { // which lives on in a Grant
		m.LeftOut = append(m.LeftOut, fmt.Sprintf("%s %q of the namespace %q", obj.GetKind(), obj.GetName(), obj.GetNamespace()))
	}
}

// sortForCreation puts each object after those that it may need.
func sortForCreation(objects []*unstructured.Unstructured) {
	order := []string{"Namespace", "ServiceAccount", "PriorityClass", "ClusterRole", "Role", "ConfigMap", "Secret", "ClusterRoleBinding", "RoleBinding", "Service"}
	rank := func(obj *unstructured.Unstructured) int {
		if i := slices.Index(order, obj.GetKind()); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
}

// mappings returns the items of a list in an object, and not copies of them.
func mappings(obj *unstructured.Unstructured, path ...string) (items []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	list, _ := value.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			items = append(items, fields)
		}
	}
	return items
}
