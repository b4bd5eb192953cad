package install

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Grant is a role that is bound to the operator's account.
type Grant struct {
	// Role is for messages, as in `ClusterRole "manager-role"`.
	Role string
	// Rules has aggregation resolved within the manifest.
	Rules []rbacv1.PolicyRule
	// Existing stands in place of Rules. It names a role that the manifest lacks, such as system:auth-delegator.
	Existing string
	// ExistingKind is "ClusterRole" or "Role".
	ExistingKind string
	// Namespace is that of the RoleBinding, and "" for a ClusterRoleBinding.
	Namespace string
}

func (b *Bundle) grants(a account) (grants []Grant) {
	for _, o := range b.objects {
		binding := bindingOf(o)
		if !slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return a.isSubject(s, binding.Namespace) }) {
			continue
		}
		role := binding.RoleRef
		grant := Grant{Role: fmt.Sprintf("%s %q", role.Kind, role.Name), Namespace: binding.Namespace}
		if o.namespaced && a.livesIn(binding.Namespace) {
			grant.Namespace = a.namespace
		}
		var found bool
		if grant.Rules, found = b.rules(role, grant.Namespace, a); !found {
			grant.Existing, grant.ExistingKind = role.Name, role.Kind
		}
		if !slices.ContainsFunc(grants, func(g Grant) bool { return g.Role == grant.Role && g.Namespace == grant.Namespace }) {
			grants = append(grants, grant)
		}
	}
	return grants
}

func (b *Bundle) rules(ref rbacv1.RoleRef, namespace string, a account) (rules []rbacv1.PolicyRule, found bool) {
	for _, role := range all[*rbacv1.Role](b) {
		if ref.Kind == "Role" && role.Name == ref.Name && (role.Namespace == namespace || namespace == a.namespace && a.livesIn(role.Namespace)) {
			return role.Rules, true
		}
	}
	roles := all[*rbacv1.ClusterRole](b)
	for _, role := range roles {
		if ref.Kind == "ClusterRole" && role.Name == ref.Name {
			return aggregate(role, roles, map[string]bool{}), true
		}
	}
	return nil, false
}

// aggregate returns the rules that Kubernetes would give a role. Those of an aggregated role are replaced.
func aggregate(role *rbacv1.ClusterRole, roles []*rbacv1.ClusterRole, seen map[string]bool) (rules []rbacv1.PolicyRule) {
	seen[role.Name] = true
	if role.AggregationRule == nil {
		return role.Rules
	}
	for _, term := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&term)
		if err != nil {
			continue // the API server will refuse the role, and say why
		}
		for _, other := range roles {
			if !seen[other.Name] && selector.Matches(labels.Set(other.Labels)) {
				rules = append(rules, aggregate(other, roles, seen)...)
			}
		}
	}
	return rules
}
