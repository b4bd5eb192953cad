// Package install reads an operator's install manifest, and sorts its objects by what a trial does with
// them. It talks to no cluster. Each object is either in some part of the [Manifest], or named as left out.
package install

import (
	"io"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Choice names the operator's Deployment and container, where the manifest leaves them in doubt.
type Choice struct{ Deployment, Container string }

// Manifest is an install manifest that has been read. Its methods return copies.
type Manifest struct {
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Namespace is that of the Deployment. If it has none, it is the one in which the bindings
	// expect its ServiceAccount, or else "default".
	Namespace string
	Container string
	// Grants are all that the Deployment's ServiceAccount is bound to, also through its groups.
	Grants []Grant
	// Mutating and Validating have only the webhooks that call a Service of the operator's pod.
	Mutating   []admissionv1.MutatingWebhookConfiguration
	Validating []admissionv1.ValidatingWebhookConfiguration
	// Certificates names the Secrets from which the pod would mount a serving certificate. Only those
	// that the manifest has itself are fixtures too.
	Certificates []string
	// Shared has the other cluster-scoped objects, with all ClusterRoles. It has no Namespace, and
	// its bindings give nothing to the operator's account.
	Shared []*unstructured.Unstructured
	// LeftOut names the objects that are not installed, as in `Certificate "serving-cert"`.
	LeftOut []string
	// Displaced names those that are no fixtures because another namespace has one of their kind and name.
	Displaced []string

	deployment *appsv1.Deployment
	services   []*corev1.Service
	fixtures   []*unstructured.Unstructured
	inPlace    []*unstructured.Unstructured
}

// Read reads files, folders at any depth, and stdin for the path "-".
func Read(paths []string, stdin io.Reader, choice Choice) (*Manifest, error) {
	b, err := ReadBundle(paths, stdin)
	if err != nil {
		return nil, err
	}
	deployment, err := b.chooseDeployment(choice.Deployment)
	if err != nil {
		return nil, err
	}
	m := &Manifest{CRDs: b.CRDs, LeftOut: b.LeftOut, deployment: deployment.typed.(*appsv1.Deployment)}
	if m.Container, err = chooseContainer(deployment, choice.Container); err != nil {
		return nil, err
	}
	account := b.accountOf(m.deployment)
	m.Namespace, m.Grants = account.namespace, b.grants(account)
	m.services = slices.DeleteFunc(all[*corev1.Service](b), func(s *corev1.Service) bool { return !account.livesIn(s.Namespace) })
	m.takeWebhooks(b, account)
	m.Certificates = m.certificates(b)
	for _, o := range b.objects {
		if o != deployment {
			m.place(o, account)
		}
	}
	return m, nil
}

// place makes an object a fixture or a shared one, unless another part of the Manifest stands for it.
func (m *Manifest) place(o *object, operator account) {
	switch o.typed.(type) {
	case *admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration:
		return
	case *corev1.Namespace:
		m.inPlace = append(m.inPlace, o.Unstructured)
		return
	}
	if o.namespaced {
		written := o.DeepCopy()
		if operator.livesIn(o.GetNamespace()) {
			written.SetNamespace(operator.namespace)
		}
		if len(bindingOf(o).Subjects) > 0 {
			operator.fillSubjects(written)
		}
		m.inPlace = append(m.inPlace, written)
	}
	obj := operator.unbind(o)
	switch {
	case obj == nil:
	case !o.namespaced:
		m.Shared = append(m.Shared, obj)
	default:
		m.addFixture(obj, operator.livesIn(obj.GetNamespace()))
	}
}
