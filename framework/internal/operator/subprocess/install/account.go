package install

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// placeholders are what scaffolds write for a namespace that kustomize or an installer is to fill in.
var placeholders = []string{"", "system", "placeholder", "REPLACE_NAMESPACE"}

// account is the ServiceAccount of a Deployment.
type account struct{ name, namespace string }

func (b *Bundle) accountOf(d *appsv1.Deployment) account {
	a := account{name: accountName(d), namespace: d.Namespace}
	// With `helm template --namespace`, many charts name the namespace only in the subjects of bindings.
	for _, o := range b.objects {
		for _, s := range bindingOf(o).Subjects {
			if a.namespace == "" && o.GetNamespace() == "" && s.Kind == rbacv1.ServiceAccountKind && s.Name == a.name && !a.livesIn(s.Namespace) {
				a.namespace = s.Namespace
			}
		}
	}
	a.namespace = cmp.Or(a.namespace, "default")
	return a
}

func accountName(d *appsv1.Deployment) string {
	return cmp.Or(d.Spec.Template.Spec.ServiceAccountName, d.Spec.Template.Spec.DeprecatedServiceAccount, "default")
}

// livesIn reports whether a namespace, as the manifest spells it, is the account's.
func (a account) livesIn(namespace string) bool {
	return namespace == a.namespace || slices.Contains(placeholders, namespace)
}

// isSubject reports whether a subject of a binding in some namespace takes in the account.
func (a account) isSubject(s rbacv1.Subject, namespace string) bool {
	switch s.Kind {
	case rbacv1.ServiceAccountKind:
		return s.Name == a.name && a.livesIn(cmp.Or(s.Namespace, namespace))
	case rbacv1.UserKind:
		return s.Name == "system:serviceaccount:"+a.namespace+":"+a.name
	case rbacv1.GroupKind:
		return slices.Contains([]string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + a.namespace}, s.Name)
	}
	return false
}

// bindingOf returns either kind of binding as a RoleBinding, and an empty one for any other object.
func bindingOf(o *object) rbacv1.RoleBinding {
	switch binding := o.typed.(type) {
	case *rbacv1.RoleBinding:
		return *binding
	case *rbacv1.ClusterRoleBinding:
		return rbacv1.RoleBinding{Subjects: binding.Subjects, RoleRef: binding.RoleRef}
	}
	return rbacv1.RoleBinding{}
}

// unbind returns a binding without the subjects that take in the account, or nil if no other is left.
// It returns any other object as it is.
func (a account) unbind(o *object) *unstructured.Unstructured {
	subjects := bindingOf(o).Subjects
	if len(subjects) == 0 {
		return o.Unstructured
	}
	obj := o.DeepCopy()
	var others []any
	for i, subject := range obj.Object["subjects"].([]any) {
		if !a.isSubject(subjects[i], o.GetNamespace()) {
			others = append(others, subject)
		}
	}
	if len(others) == 0 {
		return nil
	}
	obj.Object["subjects"] = others
	a.fillSubjects(obj)
	return obj
}

// fillSubjects replaces the placeholders in a binding's subjects with the account's namespace.
func (a account) fillSubjects(binding *unstructured.Unstructured) {
	subjects, _ := binding.Object["subjects"].([]any)
	for _, subject := range subjects {
		fields, _ := subject.(map[string]any)
		if namespace, _ := fields["namespace"].(string); fields["kind"] == rbacv1.ServiceAccountKind && a.livesIn(cmp.Or(namespace, binding.GetNamespace())) {
			fields["namespace"] = a.namespace
		}
	}
}
