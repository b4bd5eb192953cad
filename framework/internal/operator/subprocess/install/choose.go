package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/internal/suggest"
)

var operatorName = regexp.MustCompile(`(operator|controller|manager)$`)

// chooseDeployment returns the Deployment of that name, or else the one that is evidently the operator.
func (b *Bundle) chooseDeployment(name string) (*object, error) {
	var found []*object
	var names []string
	for _, o := range b.objects {
		if _, ok := o.typed.(*appsv1.Deployment); ok {
			found, names = append(found, o), append(names, o.GetName())
		}
	}
	if len(found) == 0 {
		return nil, b.errNoDeployment()
	}
	if name != "" {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no Deployment %q, only %s%s", b.source, name, list(found), suggest.Hint(name, names))
		}
		found = narrow(found, func(d *appsv1.Deployment) bool { return d.Name == name })
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has the Deployment in several namespaces: %s; install only one of them", b.source, list(found))
		}
	}
	// The signs are in the order of their weight.
	left := narrow(found, b.watchesOwnKinds)
	left = narrow(left, func(d *appsv1.Deployment) bool { return len(b.grants(b.accountOf(d))) > 0 })
	left = narrow(left, func(d *appsv1.Deployment) bool {
		return d.Spec.Template.Labels["control-plane"] == "controller-manager" || slices.Contains(containerNames(&d.Spec.Template), "manager")
	})
	left = narrow(left, func(d *appsv1.Deployment) bool { return operatorName.MatchString(d.Name) })
	if len(left) > 1 {
		return nil, fmt.Errorf("%s has several Deployments: %s; name the operator's with process.Deployment or --deployment", b.source, list(found))
	}
	return left[0], nil
}

// narrow returns the Deployments that have a sign, or all of them if none has it.
func narrow(deployments []*object, sign func(*appsv1.Deployment) bool) []*object {
	kept := slices.DeleteFunc(slices.Clone(deployments), func(o *object) bool { return !sign(o.typed.(*appsv1.Deployment)) })
	if len(kept) == 0 {
		return deployments
	}
	return kept
}

func (b *Bundle) watchesOwnKinds(d *appsv1.Deployment) bool {
	covers := func(values []string, value string) bool {
		return slices.Contains(values, value) || slices.Contains(values, "*")
	}
	return slices.ContainsFunc(b.grants(b.accountOf(d)), func(grant Grant) bool {
		return grant.Existing == "cluster-admin" || slices.ContainsFunc(grant.Rules, func(rule rbacv1.PolicyRule) bool {
			return slices.ContainsFunc(b.CRDs, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
				return covers(rule.APIGroups, crd.Spec.Group) && covers(rule.Resources, crd.Spec.Names.Plural) &&
					(covers(rule.Verbs, "watch") || covers(rule.Verbs, "list"))
			})
		})
	})
}

func list(objects []*object) string {
	var names []string
	for _, o := range objects {
		names = append(names, fmt.Sprintf("%q (%s)", o.GetName(), o.place))
	}
	return strings.Join(names, ", ")
}

func (b *Bundle) errNoDeployment() error {
	const lacks = "%s has no Deployment, from which the operator's arguments, env and rights are taken"
	var held []string
	if len(b.CRDs) > 0 {
		held = append(held, crdKind.Kind)
	}
	for _, o := range slices.Concat(b.objects, b.omitted) {
		switch kind := o.GetKind(); {
		case kind == "StatefulSet" || kind == "DaemonSet" || kind == "ClusterServiceVersion":
			return fmt.Errorf(lacks+"; if the %s at %s runs the operator, give its pod template as a Deployment", b.source, o, o.place)
		case kind == "Deployment" && o.typed == nil:
			return fmt.Errorf(lacks+"; the %s at %s needs apiVersion: apps/v1", b.source, o, o.place)
		case !slices.Contains(held, kind):
			held = append(held, kind)
		}
	}
	if len(held) == 0 {
		return fmt.Errorf(lacks+"; it holds no objects at all", b.source)
	}
	return fmt.Errorf(lacks+"; it holds only %s", b.source, strings.Join(held, ", "))
}

func chooseContainer(deployment *object, name string) (string, error) {
	template := &deployment.typed.(*appsv1.Deployment).Spec.Template
	names := containerNames(template)
	switch preferred := template.Annotations["kubectl.kubernetes.io/default-container"]; {
	case len(names) == 0:
		return "", fmt.Errorf("%s: %s has no containers under spec.template.spec", deployment.place, deployment)
	case name != "" && !slices.Contains(names, name):
		return "", fmt.Errorf("%s: %s has no container %q, only %s%s", deployment.place, deployment, name, strings.Join(names, ", "), suggest.Hint(name, names))
	case name != "":
		return name, nil
	case len(names) == 1:
		return names[0], nil
	case slices.Contains(names, preferred):
		return preferred, nil
	case slices.Contains(names, "manager"):
		return "manager", nil
	}
	return "", fmt.Errorf("%s: %s has the containers %s; name the operator's with process.Container or --container", deployment.place, deployment, strings.Join(names, ", "))
}

func containerNames(template *corev1.PodTemplateSpec) (names []string) {
	for _, c := range template.Spec.Containers {
		names = append(names, c.Name)
	}
	return names
}
