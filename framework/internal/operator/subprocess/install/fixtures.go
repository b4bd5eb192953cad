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

// Pod is the operator's pod as it would run in a namespace. Where its arguments and variables name a
// namespace that it replaces, they name the given one.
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
		move.Words(c.Command)
		move.Words(c.Args)
		for i, variable := range c.Env {
			c.Env[i].Value = move.Value(variable.Name, variable.Value)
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
		move.Fields(obj.Object)
		if obj.GetAPIVersion() == "v1" && obj.GetKind() == "Service" { // the copies of several trials cannot share a port of the nodes
			for _, port := range mappings(obj, "spec", "ports") {
				delete(port, "nodePort")
			}
		}
		fixtures = append(fixtures, obj)
	}
	sortForCreation(fixtures)
	return fixtures
}

// InPlace is Fixtures for a cluster that is the operator's alone. Each object is as the manifest has it, in its own
// namespace. First come the Namespaces: the manifest's, and any other that the operator or an object needs.
func (m *Manifest) InPlace() (objects []*unstructured.Unstructured) {
	for _, obj := range m.inPlace {
		objects = append(objects, obj.DeepCopy())
	}
	return withNamespaces(objects, m.Namespace)
}

// withNamespaces adds the Namespaces that the objects lack, and sorts all for creation.
func withNamespaces(objects []*unstructured.Unstructured, needed ...string) []*unstructured.Unstructured {
	present := map[string]bool{"": true}
	for _, obj := range objects {
		if needed = append(needed, obj.GetNamespace()); obj.GetKind() == "Namespace" {
			present[obj.GetName()] = true
		}
	}
	for _, name := range needed {
		if !present[name] {
			present[name] = true
			objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name},
			}})
		}
	}
	sortForCreation(objects)
	return objects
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
		m.Displaced = append(m.Displaced, fmt.Sprintf("%s %q of the namespace %q", obj.GetKind(), obj.GetName(), obj.GetNamespace()))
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
